import type { LayoutAnalysis, TargetAnalysis } from "../analysis/analyse-run.ts";
import type { Ranked } from "../analysis/ranking.ts";
import { formatBytes, formatCount, formatDuration, formatList } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { formatInterval, formatRatio } from "./figures.ts";
import { sentenceOn } from "./run-text.ts";

function headline(leaders: Ranked[], ranked: number, baseline: LayoutAnalysis | undefined): string {
  const names = formatList(leaders.map(({ name }) => name));
  if (ranked === 1) return `Only ${names} could be ranked, so there is nothing to compare.`;
  if (leaders.length === ranked) return `No layout was shown to be faster than another: ${names} are tied.`;
  if (leaders.length > 1) return `${names} are tied for fastest.`;
  return `${names}${names === baseline?.name ? ", the baseline," : ""} is fastest.`;
}

function margin({ name, overBaseline }: Ranked, baseline: string, queries: number): string[] {
  if (!overBaseline) return [];
  const { ratio, interval, verdict } = overBaseline;
  const scope = queries > 1 ? `Over the ${queries} queries, ` : "";
  const range = interval ? ` (95% interval ${formatInterval(interval)})` : "";
  const qualifier = {
    faster: "",
    slower: "",
    same: ", which is the same within 5%",
    inconclusive: ", which is not a proven gain",
  }[verdict];
  return [`${scope}${name} takes ${formatRatio(ratio)} the time of ${baseline}${range}${qualifier}.`];
}

function costs(layout: LayoutAnalysis, baseline: LayoutAnalysis): string[] {
  const against = (
    verb: string,
    figure: "shuffleBytes" | "coordinatorRows" | "loadMs" | "storedBytes",
    format: (value: number) => string,
  ) => {
    const [ours, theirs] = [layout[figure], baseline[figure]];
    return ours === null || theirs === null || ours + theirs === 0
      ? []
      : [`${verb} ${ours === 0 ? "nothing" : format(ours)} against ${format(theirs)}`];
  };
  const parts = [
    ...against("shuffles", "shuffleBytes", formatBytes),
    ...against("sends the coordinator", "coordinatorRows", (rows) => `${formatCount(rows)} rows`),
    ...against("loads in", "loadMs", formatDuration),
    ...against("stores", "storedBytes", formatBytes),
  ];
  return parts.length > 0 ? [`It ${formatList(parts)}.`] : [];
}

function standings({ layouts, ranking, timed }: TargetAnalysis): string[] {
  if (!timed) return ["Not timed: this run has answers, plans and bytes, and says nothing about speed."];
  const [leader] = ranking;
  if (!leader) return ["No layout could be ranked: none was timed with a right answer on every query."];
  const baseline = layouts.find(({ isBaseline }) => isBaseline);
  const sentences = [
    headline(
      ranking.filter(({ leads }) => leads),
      ranking.length,
      baseline,
    ),
  ];

  // When the baseline leads, the question is what the best other layout would have given.
  const challenger = ranking.find(({ name }) => name !== baseline?.name && !baseline?.identicalTo.includes(name));
  const challengerLayout = layouts.find(({ name }) => name === challenger?.name);
  if (baseline && challenger?.overBaseline && challengerLayout) {
    sentences.push(
      ...margin(challenger, baseline.name, challengerLayout.cells.length),
      ...costs(challengerLayout, baseline),
    );
  }

  const unranked = layouts.flatMap(({ name, cells }) => {
    const failed = cells.find(({ status }) => status !== "ok");
    return failed ? [`${name} (${failed.status})`] : [];
  });
  return unranked.length > 0 ? [...sentences, `Unranked: ${formatList(unranked)}.`] : sentences;
}

function uncheckedAnswers({ layouts }: TargetAnalysis): string[] {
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
export function leaderSkew({ layouts, ranking }: TargetAnalysis): string[] {
  const leaders = layouts.filter((layout) => ranking.some(({ name, leads }) => leads && name === layout.name));
  return leaders.flatMap((layout) => {
    const skew = notableSkew(layout);
    if (!skew) return [];
    return `But ${layout.name} is skewed: its fullest bucket holds ${skew} the mean, which can overload one node.`;
  });
}

/** What one engine's results come to, in a few sentences: the best layout, by how much, and at what cost. */
export const conclusion = (analysis: TargetAnalysis): string[] => [
  ...standings(analysis),
  ...leaderSkew(analysis),
  ...uncheckedAnswers(analysis),
];
