import type { LayoutTimes } from "../analysis/identical-layouts.ts";
import { overBaseline } from "../analysis/over-baseline.ts";
import { type CellTimes, summariseTimes } from "../analysis/query-times.ts";
import { rank } from "../analysis/ranking.ts";
import { median } from "../analysis/statistics.ts";
import { type Comparison, compareFamily } from "../analysis/verdict.ts";
import { sumOf } from "../common/lists.ts";
import type {
  ExtractionRecord,
  FetchRecord,
  GroupRecord,
  ServerRecord,
  StrategyRecord,
  Work,
} from "../record/extraction.ts";

/** One strategy on one group. `comparison` is of times, with the plain SELECT. */
export interface Fetch extends CellTimes, LayoutTimes {
  strategy: StrategyRecord;
  group: GroupRecord;
  stored: FetchRecord;
  /** At the median time. */
  rowsPerSecond: number | null;
  /** Its rate over the plain SELECT's: the inverse of `comparison`. */
  rate: Pick<Comparison, "ratio" | "interval"> | undefined;
  /** Medians over the rounds, but `retries` is their sum. Null unless the status is `ok`. */
  work: Work | null;
}

export interface GroupAnalysis {
  group: GroupRecord;
  fetches: Fetch[];
  /** The strategies that were right and timed, fastest first. The plain SELECT is not one. */
  ranking: Fetch[];
  /** The first of them, and all that no other beats. */
  leaders: Fetch[];
  /** The first's rate over the second's. */
  lead: number | undefined;
}

export interface ServerAnalysis {
  target: ServerRecord;
  groups: GroupAnalysis[];
}

export interface ExtractionAnalysis {
  record: ExtractionRecord;
  targets: ServerAnalysis[];
}

function workOf({ calls, samples }: FetchRecord, rounds: number): Work | null {
  const judged = rounds > 0 ? calls.slice(-samples.length).slice(0, rounds) : calls;
  if (judged.length === 0) return null;
  const middle = (figure: keyof Work) => median(judged.map((call) => call[figure]));
  return {
    statements: Math.round(middle("statements")),
    tasks: Math.round(middle("tasks")),
    emptyTasks: Math.round(middle("emptyTasks")),
    largestTaskRows: Math.round(middle("largestTaskRows")),
    slowestStatementMs: middle("slowestStatementMs"),
    retries: sumOf(judged, ({ retries }) => retries),
  };
}

const inverse = ({ ratio, interval }: Comparison): Fetch["rate"] => ({
  ratio: 1 / ratio,
  interval: interval && { low: 1 / interval.high, high: 1 / interval.low },
});

function analyseGroup(record: ExtractionRecord, target: ServerRecord, group: GroupRecord): GroupAnalysis {
  const cells = record.cells.filter((cell) => cell.target === target.id && cell.task === group.name);
  const timesOf = summariseTimes(cells, group.timed ? record.method.rounds : 0, target);
  const measured = record.variants.flatMap((strategy) => {
    const stored = cells.find(({ variant }) => variant === strategy.name);
    if (!stored) return [];
    const identity = { query: group.name, physical: strategy.name, isBaseline: strategy.yardstick };
    return { ...timesOf(stored), ...identity, strategy, group, stored };
  });
  const comparisons = overBaseline(measured, 0);
  const fetches = measured.map((fetch): Fetch => {
    const { status, series, medianMs, stored } = fetch;
    const comparison = comparisons.get(fetch);
    const rowsPerSecond = medianMs === null || group.rows === null ? null : (1000 * group.rows) / medianMs;
    const work = status === "ok" ? workOf(stored, series.size) : null;
    return { ...fetch, comparison, rowsPerSecond, rate: comparison && inverse(comparison), work };
  });

  const contenders = fetches.filter(({ strategy }) => !strategy.yardstick);
  const ranked = rank(
    contenders.map(({ strategy: { name }, series }) => ({ name, series: [series], physical: name })),
    contenders[0]?.strategy.name ?? "",
  );
  const fetchesOf = (places: typeof ranked) =>
    places.flatMap(({ name }) => contenders.filter(({ strategy }) => strategy.name === name));
  const ranking = fetchesOf(ranked);
  const [first, second] = ranking;
  return {
    group,
    fetches,
    ranking,
    leaders: fetchesOf(ranked.filter(({ leads }) => leads)),
    lead: first && second && compareFamily([[second.series, first.series]])[0]?.ratio,
  };
}

/** Everything that reports say, as a pure function of the stored run. Groups differ too much to be averaged. */
export function analyseExtraction(record: ExtractionRecord): ExtractionAnalysis {
  return {
    record,
    targets: record.targets.map((target) => ({
      target,
      groups: record.tasks.map((group) => analyseGroup(record, target, group)),
    })),
  };
}

export const fetchesOf = ({ groups }: ServerAnalysis): Fetch[] => groups.flatMap(({ fetches }) => fetches);

export const allFetched = ({ record, targets }: ExtractionAnalysis): boolean =>
  record.state === "complete" && targets.flatMap(fetchesOf).every(({ status }) => status === "ok");
