import { groupBy } from "../common/group-by.ts";
import { geometricMean, sameByDesign } from "./identical-layouts.ts";
import { type Comparison, compareFamily, fewestRounds, type Series, VERDICT_ALPHA } from "./verdict.ts";

export interface Candidate {
  name: string;
  /** One per task. */
  series: Series[];
  /** Candidates that are physically the same share it. */
  physical: string;
}

export interface Ranked {
  name: string;
  /** Over all tasks; undefined for the baseline itself, or when the baseline is unranked. */
  overBaseline: Comparison | undefined;
  /** The leader, and every candidate that no other beats. */
  leads: boolean;
}

/** Candidates that are physically the same, with their times pooled over all tasks. */
interface Design {
  names: string[];
  times: Series;
}

type Pair = readonly [Design, Design];

/** For the comparisons that the ranking adds to those of the cells. With `VERDICT_ALPHA` it makes 3% a run. */
const RANKING_ALPHA = 0.01;

/** The fewest rounds with which every pair of this many designs can be told apart in the ranking. */
export function fewestRoundsToRank(designs: number, tasks: number): number {
  const compared = tasks === 1 ? designs - 1 : designs;
  return fewestRounds((compared * (compared - 1)) / 2, RANKING_ALPHA);
}

function designsOf(candidates: readonly Candidate[]): Design[] {
  const timed = candidates.filter(({ series }) => geometricMean(series).size > 0);
  return [...groupBy(timed, ({ physical }) => physical).values()].map((identical) => ({
    names: identical.map(({ name }) => name),
    times: geometricMean(identical.flatMap(({ series }) => series)),
  }));
}

/** Fastest first. `gap` is the engine's `loadNoise`. */
export function rank(candidates: readonly Candidate[], baseline: string, gap = 0): Ranked[] {
  const designs = designsOf(candidates);
  const reference = designs.find(({ names }) => names.includes(baseline)) ?? designs[0];
  if (!reference) return [];

  // The leader is picked after the fact, so every pair is corrected for.
  const others = designs.filter((design) => design !== reference);
  const withReference = others.map((design): Pair => [design, reference]);
  const amongOthers = others.flatMap((first, index) => others.slice(index + 1).map((second): Pair => [first, second]));
  const pairs = [...withReference, ...amongOthers];
  const judge = (family: Pair[], alpha: number) =>
    compareFamily(
      family.map(([first, second]) => [first.times, second.times, gap]),
      alpha,
    );
  // With one task, the comparisons with the reference are those of its cells, and must come out the same.
  const oneTask = candidates[0]?.series.length === 1;
  const comparisons = oneTask
    ? [...judge(withReference, VERDICT_ALPHA), ...judge(amongOthers, RANKING_ALPHA)]
    : judge(pairs, RANKING_ALPHA);

  const compare = (first: Design, second: Design) =>
    comparisons[pairs.findIndex(([a, b]) => a === first && b === second)];
  const beats = (first: Design, second: Design) =>
    compare(first, second)?.verdict === "faster" || compare(second, first)?.verdict === "slower";
  const overBaseline = (design: Design, name: string) => {
    if (name === baseline || !reference.names.includes(baseline)) return undefined;
    return design === reference ? sameByDesign(reference.times.size) : compare(design, reference);
  };

  const sorted = designs.toSorted((a, b) => (compare(a, reference)?.ratio ?? 1) - (compare(b, reference)?.ratio ?? 1));
  return sorted.flatMap((design, place) => {
    const leads = place === 0 || !designs.some((other) => beats(other, design));
    return design.names.map((name) => ({ name, overBaseline: overBaseline(design, name), leads }));
  });
}
