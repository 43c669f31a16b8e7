import { join } from "node:path";
import { fileName } from "../record/run-folder.ts";

/** Git ignores the dated folders in it. */
export const RESULTS_FOLDER = "results";

export function datedFolder(name: string): string {
  const now = new Date()
    .toISOString()
    .replace(/[:.]|Z/g, "")
    .replace("T", "-");
  return join(RESULTS_FOLDER, `${now}-${fileName(name)}`);
}
