import { ALPHA } from "../analysis/statistics.ts";
import { permitsVerdict } from "../analysis/unpaired.ts";
import { fewestRounds, MAX_ROUNDS, THRESHOLD } from "../analysis/verdict.ts";
import { formatList } from "../common/format.ts";
import { shellCommand, withOption, withoutOption } from "../common/shell.ts";
import type { RunComparison } from "./compare-runs.ts";
import type { OpenRun } from "./open-runs.ts";
import { type EnginePicks, pairEngines } from "./pair-engines.ts";
import type { AnyRun, AnySide } from "./run-kind.ts";
import { cellsIn } from "./wording.ts";

const LEAST_ROUNDS = 12;
/** One to be judged and four to calibrate on, which widens the allowance by only 1.6 times. */
const REPEATS = 5;
/** A record holds these in place of values that may name a host or a path. */
const PLACEHOLDER = /^([\w@.:-]+=)?(URL|DIR|GROUP|IMAGE)$/;

const layoutbench = (...words: string[]): string => shellCommand(["layoutbench", ...words]);

const withRounds = (command: readonly string[], rounds: number): string[] =>
  withOption(command, "--rounds", String(Math.min(rounds, MAX_ROUNDS)));

export function gateFlags(threshold = THRESHOLD): string[] {
  const given = threshold === THRESHOLD ? [] : ["--threshold", String(+(100 * threshold).toFixed(6))];
  return ["--fail-on-regression", ...given];
}

function advice(how: string, command: readonly string[], line: string): string {
  const placeholders = new Set(command.flatMap((word) => word.match(PLACEHOLDER)?.[2] ?? []));
  const fillIn = placeholders.size > 0 ? `, with your own ${formatList([...placeholders])}` : "";
  return `Undecided. To settle it, ${how}${fillIn}:\n  ${line}`;
}

/** For engines that one run can hold. `command` starts that run, and `rounds` left the gate undecided. */
export function settleInOneRun(gates: readonly RunComparison[], command: readonly string[], rounds: number): string {
  const cells = gates.flatMap(cellsIn);
  const estimated = cells.map(({ outcome, time }) => (outcome === "undecided" ? (time?.roundsNeeded ?? 0) : 0));
  const enough = Math.max(2 * rounds, LEAST_ROUNDS, fewestRounds(cells.length, ALPHA), ...estimated);
  const line = layoutbench(...withRounds(command, enough), ...gateFlags(gates[0]?.threshold));
  return advice("time the engines in one run, on fresh loads and more rounds", command, line);
}

const optionOf = ({ record: { command } }: AnySide, flag: string): string | undefined =>
  command.find((_, index) => command[index - 1] === flag);

/** The `--engine` values that put both sides into one run, if they are two engines of ours under the same layouts. */
export function enginesForOneRun(
  gate: RunComparison,
  before: AnyRun,
  after: AnyRun,
  picks: EnginePicks,
): string[] | undefined {
  const [pair, ...others] = pairEngines(before, after, picks).pairs;
  if (gate.kind !== "layouts" || !pair || others.length > 0) return undefined;
  const [a, b] = pair;
  const notOnlyByName = pair.some(
    ({ record }) => record.command.includes("--url") || record.command.includes("--image"),
  );
  const redefined = gate.engines.some(({ layouts }) => layouts.some(({ definition }) => definition.length > 0));
  // One run gives all its engines the same nodes and links.
  const unlike = ["--nodes", "--network"].some((flag) => optionOf(a, flag) !== optionOf(b, flag));
  return a.target.id === b.target.id || notOnlyByName || redefined || unlike ? undefined : [a.target.id, b.target.id];
}

/** What decides an undecided comparison. */
export function settleRuns(gate: RunComparison, before: OpenRun, after: OpenRun, picks: EnginePicks): string {
  const { command, method } = after.record;
  if (gate.allowance.source === "paired") return settleInOneRun([gate], command, method.rounds);
  const engines = enginesForOneRun(gate, before, after, picks);
  if (engines) {
    const together = [...withoutOption(command, "--engine"), ...engines.flatMap((id) => ["--engine", id])];
    return settleInOneRun([gate], together, method.rounds);
  }

  const family = cellsIn(gate).length;
  let rounds = Math.max(method.rounds, LEAST_ROUNDS);
  while (rounds < MAX_ROUNDS && !permitsVerdict(before.record.method.rounds, rounds, family)) rounds++;
  const folder = `${after.path.replace(/\/+$/, "")}-repeat-`;
  const flags = [
    ...(picks.oldEngine === undefined ? [] : ["--old-engine", picks.oldEngine]),
    ...(picks.newEngine === undefined ? [] : ["--new-engine", picks.newEngine]),
    ...gateFlags(gate.threshold),
  ];
  const compare = (repeat: number, ...more: string[]) =>
    layoutbench("compare", before.path, `${folder}${repeat}`, ...flags, ...more);
  const numbers = Array.from({ length: REPEATS }, (_, index) => index + 1);
  const others = numbers.slice(0, -1).map((number) => `${folder}${number}`);
  const repeat = `${layoutbench(...withRounds(command, rounds), "--out", folder)}$n`;
  const line = `for n in ${numbers.join(" ")}; do ${repeat}; done; ${compare(REPEATS, "--calibrate", ...others)}`;
  return advice("repeat the new run where you started it, and measure the noise on the repeats", command, line);
}
