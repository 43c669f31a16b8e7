import { formatList, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { unique } from "../common/lists.ts";
import { passed } from "../record/measurement.ts";
import { formatMedian, formatRatio, UNKNOWN } from "../report/figures.ts";
import { knownIn, metricText } from "../report/metrics.ts";
import { sayOnce } from "../report/run-text.ts";
import { ratioText, type Table, tabulate } from "../report/tables.ts";
import { type Allowance, allowanceText, percent } from "./calibrate.ts";
import type { CellComparison, EngineComparison, Measured, RunComparison } from "./compare-runs.ts";
import { changeText } from "./conditions.ts";
import { UNDECIDED_RATIO } from "./judge-change.ts";
import { KINDS } from "./kinds/index.ts";
import { cellName, type RunKind, type SetUp } from "./run-kind.ts";

/** A version may change hundreds of defaults, and a pull request's comment has a size limit. */
const MOST_DEFAULTS = 20;

export const fromTo = (before: string, after: string): string => (before === after ? before : `${before} → ${after}`);
const safeRule = (threshold: number): string =>
  `Any other ratio of ${formatRatio(Math.max(UNDECIDED_RATIO, 1 + threshold))} or more is undecided. Safe means that the whole interval is under ${+(1 + threshold).toFixed(3)}.`;

export const cellsIn = ({ engines }: RunComparison): CellComparison[] => engines.flatMap(({ cells }) => cells);

export function headline(comparison: RunComparison): string {
  const { outcome, failures, threshold } = comparison;
  const nouns = KINDS[comparison.kind].words;
  const cells = cellsIn(comparison);
  const count = (wanted: CellComparison["outcome"]) => cells.filter((cell) => cell.outcome === wanted).length;
  const undecided = count("undecided") > 0 ? ` ${count("undecided")} undecided,` : "";
  const tally = `Of ${plural(cells.length, "comparison")} (each of one ${nouns.variant} on one ${nouns.task}): ${count("regression")} regressed,${undecided} ${count("not shown safe")} not shown safe, ${count("safe")} safe.`;
  if (outcome === "regression") return `Regression. ${tally}`;
  if (outcome === "undecided")
    return `Undecided: a ${nouns.call} looks much slower, but noise could explain it. ${tally}`;
  if (outcome === "safe") return `Safe: no ${nouns.call} is ${percent(threshold)} slower. ${tally}`;
  return `${failures.length > 0 ? "Not shown safe: the new run has failures." : "No regression found, but not shown safe."} ${tally}`;
}

export function verdictText({ outcome, regressions, time, highestRatio }: CellComparison): string {
  if (outcome === "undecided") {
    const isHigher = highestRatio && time && formatRatio(highestRatio) !== formatRatio(time.ratio);
    return isHigher ? `undecided (up to ${formatRatio(highestRatio)})` : outcome;
  }
  if (outcome === "regression") return `${outcome} (${regressions.join(", ")})`;
  return time && time.verdict !== "inconclusive" ? `${outcome} (${time.verdict})` : outcome;
}

const joinsOf = ({ joins }: Measured): string => (joins ? joins.toSorted().join(", ") || "none" : UNKNOWN);

/** One table per task, as in a run's own report. A figure that is the same in both runs stands once. */
export function cellTables({ cells, shuffles }: EngineComparison, { words, metrics }: RunKind): Table[] {
  const both = (text: (side: Measured) => string) => (cell: CellComparison) => fromTo(text(cell.old), text(cell.new));
  const valuesOf = (side: Measured) => ({ ...side, ...side.work });
  const applicable = metrics.filter(({ needsExchanges }) => shuffles || !needsExchanges);
  const known = knownIn(
    applicable,
    cells.flatMap((cell) => [valuesOf(cell.old), valuesOf(cell.new)]),
  );
  const median = ({ medianMs, status }: Measured) => {
    if (status === "unchecked") return `${formatMedian(medianMs)}, unchecked`;
    return status === "ok" ? formatMedian(medianMs) : status;
  };
  return [...groupBy(cells, ({ task }) => task)].map(([task, own]) =>
    tabulate<CellComparison>(task, own, [
      { heading: words.variant.replace(/^./, (first) => first.toUpperCase()), text: ({ variant }) => variant },
      { heading: "Median", numeric: true, text: both(median) },
      { heading: "Rounds", numeric: true, text: both(({ rounds }) => String(rounds)) },
      { heading: "New ÷ old (95% CI)", numeric: true, text: ({ time }) => ratioText(time) },
      { heading: "Verdict", text: verdictText },
      ...known.map((metric) => ({
        heading: metric.heading,
        numeric: true,
        text: both((side) => metricText(metric, valuesOf(side)) || UNKNOWN),
      })),
    ]),
  );
}

function exchangeSentences({ plan }: CellComparison): string[] {
  const named = (verb: string, exchanges: string[] = []) =>
    exchanges.length > 0 ? [`${verb}: ${exchanges.join("; ")}.`] : [];
  return [...named("Appeared", plan?.exchangesAppeared), ...named("Disappeared", plan?.exchangesWent)];
}

/** Per cell, what the table has no room for: why it is not timed or checked, and what became of its joins and exchanges. */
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
  const own = ({ definition, settings }: SetUp["layouts"][number]) => [...definition, ...settings].map(changeText);
  const shown = new Set(layouts.flatMap(own));
  const otherDefaults = defaults.map(changeText).filter((text) => !shown.has(text));
  const hidden = otherDefaults.length - MOST_DEFAULTS;
  return [
    ...changes.map(changeText),
    ...sayOnce(layouts, own, (text, some) => `${text} (in ${formatList(some.map(({ name }) => name))})`),
    ...otherDefaults.slice(0, MOST_DEFAULTS).map((text) => `default of ${text}`),
    ...(hidden > 0 ? [`${plural(hidden, "more default")}, which --json lists.`] : []),
  ];
}

/** Of the cells that ran on both sides, what could not be compared. */
export function unknowns({ cells, shuffles }: EngineComparison): string[] {
  const ran = cells.filter((cell) => passed(cell.old) && passed(cell.new));
  const say = (text: string, unknown: (cell: CellComparison) => boolean) => {
    const names = ran.filter(unknown).map(cellName);
    return names.length > 0
      ? [`${text}: ${names.length === cells.length ? "in every comparison" : names.join("; ")}.`]
      : [];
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
    ...say("The plan is unknown on one side or both", ({ plan, old }) => !plan && old.joins !== undefined),
  ];
}

function machineText({ new: name, point, machineRatio }: EngineComparison): string[] {
  if (machineRatio === null) return [];
  return [
    `In the run of ${name}${point ? ` at ${point}` : ""}, the control workload (a fixed query that measures the machine's speed) took ${formatRatio(machineRatio)} its old time. The ratios are divided by that factor. The medians are as measured.`,
  ];
}

/** The points of a sweep are calibrated one by one, so each may have its own. */
function allowanceTexts(engines: EngineComparison[], overall: Allowance): string[] {
  return sayOnce(
    engines,
    ({ allowance = overall }) => [allowanceText(allowance)],
    (text, some) => `At ${unique(some.map(({ point }) => point)).join(", ")}: ${text}`,
  );
}

export function method({
  kind,
  engines,
  allowance,
  leastSlowdownShown,
  threshold,
  shuffleTolerance,
}: RunComparison): string[] {
  const { call } = KINDS[kind].words;
  const moreShuffle = engines.some(({ shuffles }) => shuffles)
    ? ` over ${percent(shuffleTolerance)} more shuffle bytes or rows to a coordinator,`
    : "";
  return [
    ...engines.flatMap(machineText),
    ...allowanceTexts(engines, allowance),
    ...(leastSlowdownShown > threshold
      ? [
          `In this comparison, a slowdown of a single ${call} by less than ${percent(leastSlowdownShown)} cannot be told from noise.`,
        ]
      : []),
    `A ratio is the new time divided by the old. A regression is a slowdown of over ${percent(threshold)} that noise cannot explain,${moreShuffle} or a ${call} that is newly wrong, failing or untimed. ${safeRule(threshold)}`,
  ];
}
