import { accessSync, constants, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { instance } from "@viz-js/viz";
import { InputError, messageOf } from "../../common/errors.ts";
import { writeWhole } from "../../record/run-folder.ts";
import type { Advice } from "./advice.ts";
import { htmlAdvice } from "./advice-page.ts";
import { markdownAdvice } from "./advice-text.ts";
import { graphFile, graphvizGraph } from "./graph-drawing.ts";

const RECORD_FILE = "advice.json";
export const DDL_FILE = "advice.sql";
export const SCENARIO_FILE = "scenario.yaml";
export const RUN_FOLDER = "run";

function refusing(path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw new InputError(
      `Cannot put the advice in ${path}: ${messageOf(error)}. Give --out a new folder that you can write to.`,
    );
  }
}

/** Creates nothing, so that a command that fails later can be repeated as it is. */
export function checkAdviceFolder(path: string): void {
  refusing(path, () => {
    let nearest = resolve(path);
    while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
    if (readdirSync(nearest).length > 0 && nearest === resolve(path)) throw new Error("it is not empty");
    accessSync(nearest, constants.W_OK);
  });
}

export function createAdviceFolder(path: string): void {
  checkAdviceFolder(path);
  refusing(path, () => {
    mkdirSync(path, { recursive: true });
    // Exclusive, so that of two commands given one folder only the first gets it.
    writeFileSync(join(path, RECORD_FILE), "", { flag: "wx" });
  });
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) writeWhole(join(folder, file), text);
}

export async function writeAdvice(folder: string, advice: Advice): Promise<void> {
  writeFiles(folder, {
    [RECORD_FILE]: `${JSON.stringify(advice, null, 1)}\n`,
    "advice.md": markdownAdvice(advice),
    ...(advice.ddl && { [DDL_FILE]: advice.ddl }),
  });
  const graphviz = await instance();
  const drawings = (["before", "after"] as const).map((side) => [
    graphFile(side),
    graphviz.renderString(graphvizGraph(advice, side, { alone: true }), { format: "svg" }),
  ]);
  writeFiles(folder, { "advice.html": htmlAdvice(advice, graphviz), ...Object.fromEntries(drawings) });
}
