import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { isWithin } from "../common/lists.ts";
import { shellCommand } from "../common/shell.ts";
import { gateFlags } from "../compare/rerun-command.ts";
import type { RunRecord } from "../record/record.ts";
import { isExtraction, isSweep, type RunFolder } from "../record/run-folder.ts";
import type { SweepRecord } from "../record/sweep.ts";
import type { RunOptions } from "./plan-run.ts";
import { runOptions } from "./run-options.ts";
import type { Points } from "./sweep-options.ts";

/** The record holds placeholders for these, as they may name a host or a path. */
const NOT_STORED = { url: "--url", resourceGroup: "--resource-group", image: "--image", data: "--data" } as const;

const COMPLETE = "This run is complete. `layoutbench report` rebuilds its reports.";

const notStored = (options: Partial<RunOptions>) =>
  Object.entries(NOT_STORED).flatMap(([name, flag]) =>
    options[name as keyof typeof NOT_STORED] === undefined ? [] : flag,
  );

/** The command that continues a run. A URL is not repeated, as it names a user and a host. */
export function resumeAdvice(scenario: string, folder: string, options: RunOptions): string {
  const flags = notStored(options);
  const again = flags.length > 0 ? ` (and the same ${formatList(flags)})` : "";
  const gate = options.failOnRegression ? gateFlags(options.threshold) : [];
  return `To continue: ${shellCommand(["layoutbench", "run", scenario, "--resume", folder, ...gate])}${again}`;
}

/** What a folder holds that is to be continued. */
export interface Resumed {
  folder: RunFolder;
  record: RunRecord | SweepRecord;
  /** The runs that have begun, by the folder of their point. A single run's is "". */
  runs: Map<string, RunRecord>;
}

export function openResumed(folder: RunFolder): Resumed {
  const record = folder.readRunOrSweep();
  if (isSweep(record)) {
    const begun = record.points.map((point) => point.folder).filter((name) => folder.inner(name).hasRecord);
    return { folder, record, runs: new Map(begun.map((name) => [name, folder.inner(name).readRecord()])) };
  }
  if (isExtraction(record)) {
    throw new InputError(
      `This is a run of extract, which cannot be resumed. \`layoutbench report\` shows the rounds that it has. To start again: ${shellCommand(["layoutbench", ...record.command])}`,
    );
  }
  return { folder, record, runs: new Map([["", record]]) };
}

/** A sweep's list may change, as long as it keeps the points that have begun and has one to measure. */
export function checkPointsKept({ record, runs }: Resumed, { axis, points }: Points): void {
  const folders = points.map(({ folder }) => folder);
  if (axis !== (isSweep(record) ? record.axis : undefined) || !isWithin([...runs.keys()], folders)) {
    const fix = isSweep(record) ? "Keep all values that it has measured in the list." : "For a list, start a new run.";
    throw new InputError(`This run was started as ${shellCommand(["layoutbench", ...record.command])}. ${fix}`);
  }
  if (folders.every((folder) => runs.get(folder)?.state === "complete")) throw new InputError(COMPLETE);
}

/** The scenario and options that a run began with. Options that were typed now override them. */
export function resumeOptions(
  { record, runs }: Resumed,
  names: string[],
  typed: Partial<RunOptions>,
): { names: string[]; options: RunOptions } {
  if (!isSweep(record) && record.state === "complete") throw new InputError(COMPLETE);
  if (typed.out !== undefined || names.length > 1) {
    throw new InputError(
      "--resume continues one run in its own folder. Leave out --out, and name one scenario at most.",
    );
  }
  const parser = runOptions().exitOverride();
  const { operands } = parser.parseOptions(record.command.slice(1));
  const stored = parser.opts<RunOptions>();
  const missing = notStored(stored).find((flag) => !notStored(typed).includes(flag));
  if (missing) throw new InputError(`The run had ${missing}, whose value is not stored. Give it again.`);
  const timeoutMs = [...runs.values()].at(-1)?.method.timeoutMs;
  return {
    names: names.length > 0 ? names : operands,
    options: { ...stored, timeout: timeoutMs ? timeoutMs / 1000 : stored.timeout, ...typed },
  };
}
