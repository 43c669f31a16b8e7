import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { shellCommand } from "../common/shell.ts";
import { gateFlags } from "../compare/settle.ts";
import type { RunRecord } from "../record/record.ts";
import type { RunOptions } from "./plan-run.ts";
import { runOptions } from "./run-options.ts";

/** The record holds placeholders for these, as they may name a host or a path. */
const NOT_STORED = { url: "--url", resourceGroup: "--resource-group", image: "--image", data: "--data" } as const;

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

/** The scenario and options that a run began with. Options that were typed now override them. */
export function resumeOptions(
  record: RunRecord,
  names: string[],
  typed: Partial<RunOptions>,
): { names: string[]; options: RunOptions } {
  if (record.state === "complete")
    throw new InputError("This run is complete. `layoutbench report` rebuilds its reports.");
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
  return {
    names: names.length > 0 ? names : operands,
    options: { ...stored, timeout: record.method.timeoutMs / 1000, ...typed },
  };
}
