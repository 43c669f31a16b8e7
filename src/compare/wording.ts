import { formatBytes, formatCount, formatList, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { formatMedian, formatRatio, orUnknown, UNKNOWN } from "../report/figures.ts";
import { ratioText, type Table, tabulate } from "../report/tables.ts";
import { allowanceText, percent } from "./calibrate.ts";
import type { CellComparison, EngineComparison, Measured, RunComparison } from "./compare-runs.ts";
import { changeText } from "./conditions.ts";
import type { Gate } from "./gate.ts";
import { UNDECIDED_RATIO } from "./judge-cell.ts";

/** A version may change hundreds of defaults, and a pull request's comment has a size limit. */
const MOST_DEFAULTS = 20;

export const cellName = ({ layout, query }: CellComparison): string => `${layout} on ${query}`;
export const fromTo = (before: string, after: string): string => (before === after ? before : `${before} → ${after}`);
export const safeRule = (threshold: number): string =>
  `Any other cell at ${formatRatio(Math.max(UNDECIDED_RATIO, 1 + threshold))} or more is undecided. Safe needs the whole interval under ${+(1 + threshold).toFixed(3)}.`;

export type Judged = Pick<CellComparison, "outcome" | "regressions" | "time"> & { highestRatio?: number | null };

export const cellsIn = ({ engines }: { engines: { cells: Judged[] }[] }): Judged[] =>
  engines.flatMap(({ cells }) => cells);

export function headline(
  { engines, outcome, failures, threshold }: Gate & { engines: { cells: Judged[] }[] },
  nouns = { cell: "a layout on a query", call: "query" },
): string {
  const cells = cellsIn({ engines });
  const count = (wanted: CellComparison["outcome"]) => cells.filter((cell) => cell.outcome === wanted).length;
  const undecided = count("undecided") > 0 ? ` ${count("undecided")} undecided,` : "";
  const tally = `Of ${plural(cells.length, "cell")} (${nouns.cell}): ${count("regression")} regressed,${undecided} ${count("not shown safe")} not shown safe, ${count("safe")} safe.`;
  if (outcome === "regression") return `Regression. ${tally}`;
  if (outcome === "undecided")
    return `Undecided: a ${nouns.call} looks much slower, but noise could explain it. ${tally}`;
  if (outcome === "safe") return `Safe: no ${nouns.call} is ${percent(threshold)} slower. ${tally}`;
  return `${failures.length > 0 ? "Not shown safe: the new run has failures." : "No regression found, but not shown safe."} ${tally}`;
}

export function verdictText({ outcome, regressions, time, highestRatio }: Judged): string {
  if (outcome === "undecided") {
    const isHigher = highestRatio && time && formatRatio(highestRatio) !== formatRatio(time.ratio);
    return isHigher ? `undecided (up to ${formatRatio(highestRatio)})` : outcome;
  }
  const details = outcome === "regression" ? regressions : time?.verdict === "inconclusive" ? [] : [time?.verdict];
  return details[0] ? `${outcome} (${details.join(", ")})` : outcome;
}

const joinsOf = ({ joins }: Measured): string => (joins ? joins.toSorted().join(", ") || "none" : UNKNOWN);

/** One table per query, as in a run's own report. A figure that is the same in both runs stands once. */
export function cellTables({ cells, shuffles }: EngineComparison): Table[] {
  const both = (text: (side: Measured) => string) => (cell: CellComparison) => fromTo(text(cell.old), text(cell.new));
  const figure = (
    heading: string,
    name: "shuffleBytes" | "coordinatorRows" | "rowsScanned" | "tasks",
    format: typeof formatCount,
  ) => ({
    heading,
    numeric: true,
    text: both((side) => (cells.some(isKnown(name)) ? orUnknown(side[name], format) : "")),
  });
  const isKnown = (name: keyof Measured) => (cell: CellComparison) => (cell.old[name] ?? cell.new[name]) !== null;
  const median = ({ medianMs, status }: Measured) => (status === "ok" ? formatMedian(medianMs) : status);
  return [...groupBy(cells, ({ query }) => query)].map(([query, own]) =>
    tabulate<CellComparison>(query, own, [
      { heading: "Layout", text: ({ layout }) => layout },
      { heading: "Median", numeric: true, text: both(median) },
      { heading: "Rounds", numeric: true, text: both(({ rounds }) => String(rounds)) },
      { heading: "Ratio (95% interval)", numeric: true, text: ({ time }) => ratioText(time) },
      { heading: "Verdict", text: verdictText },
      ...(shuffles ? [figure("Shuffle", "shuffleBytes", formatBytes)] : []),
      figure("Rows to coordinator", "coordinatorRows", formatCount),
      figure("Rows scanned", "rowsScanned", formatCount),
      figure("Tasks", "tasks", formatCount),
    ]),
  );
}

function exchangeSentences({ plan }: CellComparison): string[] {
  const named = (verb: string, exchanges: string[] = []) =>
    exchanges.length > 0 ? [`${verb}: ${exchanges.join("; ")}.`] : [];
  return [...named("Appeared", plan?.exchangesAppeared), ...named("Went", plan?.exchangesWent)];
}

/** Per cell, what the table has no room for: why it is not timed, and what became of its joins and exchanges. */
export function cellChanges({ cells }: EngineComparison): string[] {
  return cells.flatMap((cell) => {
    const [before, after] = [joinsOf(cell.old), joinsOf(cell.new)];
    const sentences = [
      ...(cell.new.status === "ok" ? [] : [`${fromTo(cell.old.status, cell.new.status)}. ${cell.new.reason ?? ""}`]),
      ...(cell.plan && before !== after ? [`Joins: ${fromTo(before, after)}.`] : []),
      ...exchangeSentences(cell),
    ];
    return sentences.length > 0 ? `${cellName(cell)}: ${sentences.join(" ")}` : [];
  });
}

/** The engine, its settings and the layouts' definitions. What holds for every layout is said once. */
export function setUpChanges({ changes, defaults, layouts }: EngineComparison): string[] {
  const perLayout = layouts.map(({ name, definition, settings }) => ({
    name,
    texts: [...definition, ...settings].map(changeText),
  }));
  const shown = new Set(perLayout.flatMap(({ texts }) => texts));
  const otherDefaults = defaults.map(changeText).filter((text) => !shown.has(text));
  const hidden = otherDefaults.length - MOST_DEFAULTS;
  return [
    ...changes.map(changeText),
    ...[...shown].map((text) => {
      const names = perLayout.filter(({ texts }) => texts.includes(text)).map(({ name }) => name);
      return names.length === layouts.length && names.length > 1 ? text : `${text} (in ${formatList(names)})`;
    }),
    ...otherDefaults.slice(0, MOST_DEFAULTS).map((text) => `default of ${text}`),
    ...(hidden > 0 ? [`${plural(hidden, "more default")}, which --json lists.`] : []),
  ];
}

/** Of the cells that ran on both sides, what could not be compared. */
export function unknowns({ cells, shuffles }: EngineComparison): string[] {
  const ran = cells.filter((cell) => cell.old.status === "ok" && cell.new.status === "ok");
  const say = (text: string, unknown: (cell: CellComparison) => boolean) => {
    const names = ran.filter(unknown).map(cellName);
    return names.length > 0 ? [`${text}: ${names.length === cells.length ? "every cell" : names.join("; ")}.`] : [];
  };
  return [
    ...say(
      "Shuffle bytes are unknown on one side or both, so growth may go unseen",
      (cell) =>
        shuffles &&
        (["shuffleBytes", "coordinatorRows"] as const).every(
          (name) => cell.old[name] === null || cell.new[name] === null,
        ),
    ),
    ...say("The plan is unknown on one side or both", ({ plan }) => !plan),
  ];
}

function machineText({ new: name, machineRatio }: EngineComparison): string[] {
  if (machineRatio === null) return [];
  return [
    `Beside ${name}, the control workload took ${formatRatio(machineRatio)} its old time. The ratios are divided by that, and the medians are not.`,
  ];
}

export function method({
  engines,
  allowance,
  leastSlowdownShown,
  threshold,
  shuffleTolerance,
}: RunComparison): string[] {
  return [
    ...engines.flatMap(machineText),
    allowanceText(allowance),
    ...(leastSlowdownShown > threshold
      ? [`Here, a query that alone slows by under ${percent(leastSlowdownShown)} cannot be told from noise.`]
      : []),
    `Ratios are new time over old. A regression is a slowdown beyond noise and ${percent(threshold)}, over ${percent(shuffleTolerance)} more shuffle bytes or rows to a coordinator, or a query that is newly wrong, failing or untimed. ${safeRule(threshold)}`,
  ];
}
