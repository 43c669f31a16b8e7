import { InvalidArgumentError, Option } from "commander";
import { InputError } from "../common/errors.ts";
import type { Gate } from "../compare/gate.ts";
import { EXIT } from "./context.ts";
import type { RunOptions } from "./plan-run.ts";

function percentAsShare(text: string): number {
  if (!/^\d{1,6}(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError("Give a percentage, such as 10 or 2.5.");
  return Number.parseFloat(text) / 100;
}

export const thresholdOption = () =>
  new Option("--threshold <PERCENT>", "the slowdown that is tolerated (default: 5)").argParser(percentAsShare);

export function gateExit(gates: readonly Gate[]): number {
  if (gates.some(({ outcome, failures }) => outcome === "regression" || failures.length > 0)) return EXIT.failed;
  return gates.some(({ outcome }) => outcome === "undecided") ? EXIT.undecided : EXIT.ok;
}

/** Refuses a gate that could not fail. */
export function checkGate(
  { failOnRegression, threshold }: Pick<RunOptions, "failOnRegression" | "threshold">,
  engines: number,
): void {
  if (threshold !== undefined && !failOnRegression) {
    throw new InputError(
      "--threshold sets the slowdown that --fail-on-regression tolerates. Add --fail-on-regression, or remove --threshold.",
    );
  }
  if (failOnRegression && engines < 2) {
    throw new InputError(
      "--fail-on-regression judges later engines against the first, and this run has one. Add a second --engine or --url, or use `layoutbench compare` on two runs.",
    );
  }
}
