import { join } from "node:path";
import { instance } from "@viz-js/viz";
import { checkNewFolder, writeNewFile, writeWhole } from "../../common/output.ts";
import { writeDocument } from "../../report/formats.ts";
import type { Advice } from "./advice.ts";
import { adviceDocument } from "./advice-document.ts";
import { graphFile, graphvizGraph } from "./graph-drawing.ts";

const RECORD_FILE = "advice.json";
export const DDL_FILE = "advice.sql";
export const SCENARIO_FILE = "scenario.yaml";
export const RUN_FOLDER = "run";

export function createAdviceFolder(path: string): void {
  checkNewFolder(path);
  writeNewFile(join(path, RECORD_FILE), "");
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) writeWhole(join(folder, file), text);
}

export async function writeAdvice(folder: string, advice: Advice): Promise<void> {
  writeFiles(folder, {
    [RECORD_FILE]: `${JSON.stringify(advice, null, 1)}\n`,
    ...(advice.ddl && { [DDL_FILE]: advice.ddl }),
  });
  await writeDocument("advice", adviceDocument(advice), (file, text) => writeWhole(join(folder, file), text));
  const graphviz = await instance();
  const drawings = (["before", "after"] as const).map((side) => [
    graphFile(side),
    graphviz.renderString(graphvizGraph(advice, side, { alone: true }), { format: "svg" }),
  ]);
  writeFiles(folder, Object.fromEntries(drawings));
}
