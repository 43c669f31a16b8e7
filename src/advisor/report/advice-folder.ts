import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { instance } from "@viz-js/viz";
import type { RunAnalysis } from "../../analysis/analyse-run.ts";
import { InputError } from "../../common/errors.ts";
import { checkNewFolder, writeNewFile, writeWhole } from "../../common/output.ts";
import { writeDocument } from "../../report/formats.ts";
import { compareWithRun } from "../verification/compare-with-run.ts";
import { type Advice, losersOf } from "./advice.ts";
import { adviceDocument } from "./advice-document.ts";
import { graphFile, graphvizGraph } from "./graph-drawing.ts";

const RECORD_FILE = "advice.json";
export const DDL_FILE = "advice.sql";
export const SCENARIO_FILE = "scenario.yaml";
export const RUN_FOLDER = "run";

export const APPLYING_STEPS = [
  `Adapt ${DDL_FILE} and apply it yourself. layoutbench never changes your tables.`,
  "Some days later, see what it saved: layoutbench savings BEFORE AFTER, with audit logs from before and after the change.",
];

/** Advice of version 0.1.0 has no times, and lacks the lists that came with them. */
export function readAdvice(folder: string): Advice {
  const path = join(folder, RECORD_FILE);
  try {
    const stored = JSON.parse(readFileSync(path, "utf8"));
    return {
      ...{ time: null, unreadShare: { runs: 0, time: null }, losers: losersOf(stored.forecasts) },
      ...{ warnings: [], brokenColocations: [], guesses: [], differences: [] },
      ...stored,
      recommendations: stored.recommendations.map((each: object) => ({ onlyToColocateWith: [], ...each })),
    };
  } catch (cause) {
    throw new InputError(`${path} cannot be read as advice, so it was not updated. Run advise again.`, { cause });
  }
}

export function withVerification(advice: Advice, analysis: RunAnalysis): Advice {
  const verification = compareWithRun(advice, analysis);
  const isDone = verification.state !== "interrupted";
  const nextSteps = [
    !isDone &&
      `Finish the verification with layoutbench run --resume on the folder ${RUN_FOLDER}, which updates this advice.`,
    `Read ${RUN_FOLDER}/report.html for the times, the plans and the stored sizes.`,
    ...(verification.state === "complete" || verification.failsTodayToo ? APPLYING_STEPS : []),
  ];
  return { ...advice, verification, nextSteps: nextSteps.filter((step) => step !== false) };
}

/** Brings the advice up to date if this run verifies one, and then returns its folder. */
export async function updateVerifiedAdvice(runFolder: string, analysis: RunAnalysis): Promise<string | undefined> {
  const folder = dirname(resolve(runFolder));
  if (basename(resolve(runFolder)) !== RUN_FOLDER || !existsSync(join(folder, RECORD_FILE))) return undefined;
  await writeAdvice(folder, withVerification(readAdvice(folder), analysis));
  return folder;
}

export function createAdviceFolder(path: string): void {
  checkNewFolder(path);
  writeNewFile(join(path, RECORD_FILE), "");
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) writeWhole(join(folder, file), text);
}

/** Not the DDL, which is written once, as the user may adapt it. */
export async function writeAdvice(folder: string, advice: Advice): Promise<void> {
  writeFiles(folder, { [RECORD_FILE]: `${JSON.stringify(advice, null, 1)}\n` });
  await writeDocument("advice", adviceDocument(advice), (file, text) => writeWhole(join(folder, file), text));
  const graphviz = await instance();
  const drawings = (["before", "after"] as const).map((side) => [
    graphFile(side),
    graphviz.renderString(graphvizGraph(advice, side, { alone: true }), { format: "svg" }),
  ]);
  writeFiles(folder, Object.fromEntries(drawings));
}
