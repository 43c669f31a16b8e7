import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../common/errors.ts";
import { inNumericOrder } from "../common/lists.ts";
import { RECORD_FILE } from "../record/run-folder.ts";

const holdsRun = (folder: string) => existsSync(join(folder, RECORD_FILE));

/**
 * The runs among everything that commands write under `results/`. `advise --verify`, and `run` of several scenarios,
 * keep theirs one folder down. A path that is none of these stays in the list, for `publish` to refuse.
 */
export function findRuns(paths: string[]): { runs: string[]; notices: string[] } {
  const runs: string[] = [];
  const notices: string[] = [];
  for (const path of paths) {
    const lookInside = !holdsRun(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory();
    const entries = lookInside ? readdirSync(path).sort(inNumericOrder) : [];
    const inside = entries.map((entry) => join(path, entry)).filter(holdsRun);
    if (inside.length > 0) runs.push(...inside);
    else if (entries.includes("advice.json")) notices.push(`${path} is left out: it holds advice, and no run.`);
    else runs.push(path);
  }
  if (runs.length === 0) throw new InputError(`${notices.join("\n")}\nGive a run folder, or run advise with --verify.`);
  return { runs, notices };
}
