import { type LayoutAnalysis, leadersOf, type TargetAnalysis } from "../analysis/analyse-run.ts";
import { formatBytes, formatCount, formatDuration, formatList } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { shellCommand } from "../common/shell.ts";
import { formatInterval, formatRatio } from "./figures.ts";
import { sentenceOn } from "./run-text.ts";

/** Who leads, in one sentence. `where` qualifies a lead. */
export function headline(analysis: TargetAnalysis, where = "", leaders = leadersOf(analysis)): string {
  const { layouts, ranking, timed } = analysis;
  if (!timed) return "Not timed: this run has answers, plans and bytes, and says nothing about speed.";
  if (ranking.length === 0) return "No layout could be ranked: none was timed with a right answer on every query.";
  const names = formatList(leaders);
  if (ranking.length === 1) return `Only ${names} could be ranked, so there is nothing to compare.`;
  if (leaders.length === ranking.length) return `${names} are tied, as no layout was shown to be faster than another.`;
  if (leaders.length > 1) return `${names} are tied for fastest${where}.`;
  const isBaseline = layouts.some(({ name, isBaseline }) => isBaseline && name === names);
  return `${names}${isBaseline ? ", the baseline," : ""} is fastest${where}.`;
}

/** The best layout beside the baseline. When the baseline leads, the question is what that would have given. */
function challengerOf({ layouts, ranking }: TargetAnalysis) {
  const baseline = layouts.find(({ isBaseline }) => isBaseline);
  const ranked = ranking.find(({ name }) => name !== baseline?.name && !baseline?.identicalTo.includes(name));
  const layout = layouts.find(({ name }) => name === ranked?.name);
  return baseline && layout && ranked?.overBaseline && { baseline, layout, comparison: ranked.overBaseline };
}

export function margin(analysis: TargetAnalysis, where = ""): string[] {
  const challenger = challengerOf(analysis);
  if (!challenger) return [];
  const { baseline, layout, comparison } = challenger;
  const { ratio, interval, verdict } = comparison;
  const scope = layout.cells.length > 1 ? `Over the ${layout.cells.length} queries, ` : "";
  const range = interval ? ` (95% interval ${formatInterval(interval)})` : "";
  const qualifier = {
    faster: "",
    slower: "",
    same: ", which is the same within 5%",
    inconclusive: ", but the verdict is inconclusive",
  }[verdict];
  return [
    `${scope}${layout.name} takes ${formatRatio(ratio)} the time of ${baseline.name}${where}${range}${qualifier}.`,
  ];
}

function costs(analysis: TargetAnalysis): string[] {
  const challenger = challengerOf(analysis);
  if (!challenger) return [];
  const { layout, baseline } = challenger;
  const against = (
    verb: string,
    figure: "shuffleBytes" | "coordinatorRows" | "loadMs" | "storedBytes",
    format: (value: number) => string,
  ) => {
    const [ours, theirs] = [layout[figure], baseline[figure]];
    return ours === null || theirs === null || ours + theirs === 0
      ? []
      : [`${verb} ${format(ours)} instead of ${format(theirs)}`];
  };
  const parts = [
    ...against("shuffles", "shuffleBytes", formatBytes),
    ...against("sends the coordinator", "coordinatorRows", (rows) => `${formatCount(rows)} rows`),
    ...against("loads in", "loadMs", formatDuration),
    ...against("stores", "storedBytes", formatBytes),
  ];
  return parts.length > 0 ? [`It ${formatList(parts)}.`] : [];
}

export function unranked({ layouts, ranking }: TargetAnalysis): string[] {
  const failures = layouts.flatMap(({ name, cells }) => {
    const failed = cells.find(({ status }) => status !== "ok");
    return failed ? [`${name} (${failed.status})`] : [];
  });
  return ranking.length > 0 ? sentenceOn(failures, (list) => `Not ranked: ${list}.`) : [];
}

export function uncheckedAnswers({ layouts }: TargetAnalysis): string[] {
  const unchecked = layouts.flatMap(({ cells }) => cells).filter((cell) => cell.unchecked !== undefined);
  const queries = [...groupBy(unchecked, ({ query }) => query)].map(([query, cells]) =>
    cells.length === layouts.length ? query : `${query} (${cells.map(({ layout }) => layout).join(", ")})`,
  );
  return sentenceOn(queries, (list) => `The answers to ${list} could not be checked in full.`);
}

/** A fullest bucket of this many times the mean is named in the conclusion. */
const NOTABLE_SKEW = 2;

/** The fullest bucket over the mean, if it is enough to change a decision. */
export function notableSkew({ cells }: LayoutAnalysis): string | undefined {
  const skew = Math.max(0, ...cells.map(({ maxOverMean }) => maxOverMean ?? 0));
  return skew >= NOTABLE_SKEW ? formatRatio(skew) : undefined;
}

/** A leading layout may be fast here and still overload one node of a cluster. */
export function leaderSkew(analysis: TargetAnalysis): string[] {
  const leaders = analysis.layouts.filter(({ name }) => leadersOf(analysis).includes(name));
  return leaders.flatMap((layout) => {
    const skew = notableSkew(layout);
    if (!skew) return [];
    return `But ${layout.name} is skewed: its fullest bucket holds ${skew} the mean, which can overload one node.`;
  });
}

export function cannotDecide({ tooSmall }: TargetAnalysis, size = "This size"): string[] {
  if (!tooSmall) return [];
  const percent = Math.min(90, 10 * Math.round(10 * tooSmall.fixedShare));
  return [
    `${size} cannot decide which layout suits larger tables: fixed costs, such as planning and scheduling, are about ${percent}% of the baseline's time.`,
  ];
}

export function sweepAdvice({ tooSmall }: TargetAnalysis): string[] {
  if (!tooSmall?.sweep.length) return [];
  return [`To see how the verdict changes with size, run \`${shellCommand(["layoutbench", ...tooSmall.sweep])}\`.`];
}

/** Who leads, after the warning that this may not hold. */
export const verdict = (analysis: TargetAnalysis): string[] => [
  ...cannotDecide(analysis),
  headline(analysis, analysis.tooSmall && " at this size"),
];

/** What one engine's results come to, in a few sentences: the best layout, by how much, and at what cost. */
export const conclusion = (analysis: TargetAnalysis): string[] =>
  [verdict, margin, costs, unranked, leaderSkew, uncheckedAnswers, sweepAdvice].flatMap((part) => part(analysis));
