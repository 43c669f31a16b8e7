import type { CellAnalysis, RunAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import { type Comparison, compareFamily, type Series } from "../../analysis/verdict.ts";
import { InputError } from "../../common/errors.ts";
import { formatCount } from "../../common/format.ts";
import { sumOf } from "../../common/lists.ts";
import { sumKnown } from "../../engines/facts.ts";
import { problems } from "../../report/notes.ts";
import { stateWarning } from "../../report/run-text.ts";
import type { Choice, Forecast } from "../choice/choice.ts";
import { bytesOf, type Exchange } from "../movement/movement.ts";
import { ADVISED, CURRENT } from "./advice-scenario.ts";

/** Bytes. Null is unknown. */
export interface ExchangeBytes {
  shuffle: number | null;
  broadcast: number | null;
  total: number | null;
}

/** One run of one query. */
export interface QueryVerification {
  name: string;
  runs: number;
  /** A writer's SELECT is all that is run, so what its write moves is not in these. */
  predicted: { current: ExchangeBytes; advised: ExchangeBytes };
  /** By layout. */
  measured: Record<string, ExchangeBytes>;
  /** Null in advice that has no times. */
  predictedMs: Forecast["time"] | null;
  /** The median, by layout. */
  measuredMs: Record<string, number | null>;
  /** The advised layout's time against today's; null when not timed. */
  time: Comparison | null;
}

export interface Saving {
  current: number;
  advised: number;
  saved: number;
  /** `current` divided by `advised`. Null when the advised layout moves nothing. */
  factor: number | null;
}

/** Bytes weighted by runs, over the queries that were measured in every layout. */
export interface Totals {
  queries: string[];
  predicted: Saving;
  measured: Saving;
  /** The predicted saving divided by the measured one. Null unless bytes were saved. */
  predictedOverMeasured: number | null;
  /** `factor` is the current layout's bytes divided by this one's. `time` is over all the run's queries, unweighted. */
  layouts: { name: string; bytes: number; factor: number | null; time: Comparison | null }[];
}

/** Times weighted by runs, over the queries that were timed in every layout. */
export interface TimeTotals {
  queries: string[];
  /** `ms` is of the medians. `advisedOverThis` compares the weighted totals round by round. */
  layouts: { name: string; ms: number; advisedOverThis: Comparison | null }[];
}

export interface Verification {
  /** `failed` is after a wrong answer, a failed query or an engine's failure. */
  state: "complete" | "interrupted" | "failed";
  /** Wrong answers and failures. */
  problems: string[];
  /** True where all the problems are queries that fail under the current layout too, so the advice is not their cause. */
  failsTodayToo?: boolean;
  /** Null when nothing was timed. */
  time: TimeTotals | null;
  /** The run's engine, as its reports name it. */
  target: string;
  timed: boolean;
  queries: QueryVerification[];
  /** Shuffles and broadcasts. Null when no query was measured in every layout. */
  total: Totals | null;
  /** The queries that are not in `total`. */
  leftOut: { name: string; reason: string }[];
  /** Shuffles alone, for an engine that does not tell its broadcasts. */
  shuffleOnly: Totals | null;
  notes: string[];
}

const moved = (shuffle: number | null, broadcast: number | null): ExchangeBytes => ({
  shuffle,
  broadcast,
  total: sumKnown([shuffle, broadcast]),
});

function predictedOf(exchanges: readonly Exchange[]): ExchangeBytes {
  const read = exchanges.filter(({ operator }) => operator !== "write");
  const ofKind = (kind: Exchange["kind"]) => bytesOf(read.filter((exchange) => exchange.kind === kind));
  return moved(ofKind("shuffle"), ofKind("broadcast"));
}

const measuredOf = (cell: CellAnalysis | undefined): ExchangeBytes =>
  cell?.status === "ok" ? moved(cell.facts.shuffleBytes, cell.facts.broadcastBytes) : moved(null, null);

function whyUnmeasured(cells: CellAnalysis[]): string {
  const failed = cells.find(({ status }) => status !== "ok");
  if (failed) return `Under ${failed.layout}: ${failed.status}. ${failed.reason ?? ""}`.trim();
  const unknown = cells.find((cell) => measuredOf(cell).total === null);
  if (!unknown) return "It is not in the run.";
  const figure = unknown.facts.shuffleBytes === null ? "shuffle" : "broadcast";
  return [`Under ${unknown.layout}, its ${figure} bytes are unknown.`, ...unknown.facts.gaps].join(" ");
}

const ratio = (over: number, under: number) => (under > 0 ? over / under : null);
const saving = (current: number, advised: number): Saving => ({
  current,
  advised,
  saved: current - advised,
  factor: ratio(current, advised),
});

function totalsOf(
  all: QueryVerification[],
  figure: keyof ExchangeBytes,
  { ranking }: TargetAnalysis,
  layouts: string[],
): Totals | null {
  const queries = all.filter(({ measured }) => Object.values(measured).every((each) => each[figure] !== null));
  if (queries.length === 0) return null;
  const weighted = (pick: (query: QueryVerification) => ExchangeBytes | undefined) =>
    sumOf(queries, (query) => query.runs * (pick(query)?.[figure] as number));
  const under = (layout: string) => weighted(({ measured }) => measured[layout]);
  const predicted = saving(
    weighted((query) => query.predicted.current),
    weighted((query) => query.predicted.advised),
  );
  const measured = saving(under(CURRENT), under(ADVISED));
  return {
    queries: queries.map(({ name }) => name),
    predicted,
    measured,
    predictedOverMeasured: ratio(predicted.saved, measured.saved),
    layouts: layouts.map((name) => ({
      name,
      bytes: under(name),
      factor: ratio(measured.current, under(name)),
      time: ranking.find((ranked) => ranked.name === name)?.overBaseline ?? null,
    })),
  };
}

function timeTotals(
  all: QueryVerification[],
  layouts: string[],
  cellsOf: (query: string) => CellAnalysis[],
): TimeTotals | null {
  const queries = all.filter(({ measuredMs }) => Object.values(measuredMs).every((ms) => ms !== null));
  if (queries.length === 0) return null;
  function weighted(layout: string): Series {
    const each = queries.map(({ name, runs }) => ({
      runs,
      series: cellsOf(name).find((cell) => cell.layout === layout)?.series,
    }));
    const rounds = [...(each[0]?.series?.keys() ?? [])].filter((round) =>
      each.every(({ series }) => series?.has(round)),
    );
    return new Map(rounds.map((round) => [round, sumOf(each, ({ runs, series }) => runs * (series?.get(round) ?? 0))]));
  }
  const others = layouts.filter((name) => name !== ADVISED);
  const comparisons = compareFamily(others.map((name) => [weighted(ADVISED), weighted(name)]));
  return {
    queries: queries.map(({ name }) => name),
    layouts: layouts.map((name) => ({
      name,
      ms: sumOf(queries, ({ runs, measuredMs }) => runs * (measuredMs[name] ?? 0)),
      advisedOverThis: comparisons[others.indexOf(name)] ?? null,
    })),
  };
}

function failsTodayToo({ record, targets }: RunAnalysis): boolean {
  const cells = targets.flatMap(({ layouts }) => layouts.flatMap((layout) => layout.cells));
  const today = new Map(cells.filter(({ layout }) => layout === CURRENT).map(({ query, status }) => [query, status]));
  const failed = cells.filter(({ status }) => status !== "ok" && status !== "unsupported");
  return (
    record.state === "complete" &&
    [...today.values()].includes("ok") &&
    failed.length > 0 &&
    failed.every(({ query, status }) => status !== "wrong-answer" && status === today.get(query))
  );
}

/** A query that an interrupt kept from running is no fault of the advice. */
function outcomeOf({ record, targets }: RunAnalysis): Pick<Verification, "state" | "problems"> {
  const isCutShort = record.state === "interrupted" || record.state === "running";
  const hasFault = record.cells.some(
    ({ status }) => status === "wrong-answer" || status === "error" || status === "timeout",
  );
  if (isCutShort && !hasFault) return { state: "interrupted", problems: [] };
  const found = [stateWarning(record) ?? [], ...targets.map(problems)].flat();
  return { state: found.length > 0 ? "failed" : "complete", problems: found };
}

/** For an engine that counts rows and no bytes. */
function coordinatorNote(queries: QueryVerification[], cellsOf: (query: string) => CellAnalysis[]): string[] {
  const [current, advised] = [CURRENT, ADVISED].map((layout) =>
    sumKnown(
      queries.map(({ name, runs }) => {
        const rows = cellsOf(name).find((cell) => cell.layout === layout && cell.status === "ok")?.facts
          .coordinatorRows;
        return typeof rows === "number" ? runs * rows : null;
      }),
    ),
  );
  if (!current || typeof advised !== "number") return [];
  const measured = `Weighted by each query's runs, they go from ${formatCount(current)} to ${formatCount(advised)}.`;
  return [
    `The predicted bytes cannot be checked on this engine. The rows that reach the coordinator were measured instead. ${measured}`,
  ];
}

/** Compares the predicted times and bytes with those measured on the run's first engine. Both arguments may come from stored files. */
export function compareWithRun({ forecasts }: Pick<Choice, "forecasts">, analysis: RunAnalysis): Verification {
  const { record, targets } = analysis;
  const [target] = targets;
  const isOurs = (name: string) => name === CURRENT || name === ADVISED;
  if (target?.layouts.filter(({ name }) => isOurs(name)).length !== 2) {
    throw new InputError(`The run lacks the layout ${CURRENT} or ${ADVISED}. Run the advice's scenario with both.`);
  }
  // A layout that never loaded would take every query out of the totals.
  const layouts = target.layouts.filter(({ name, variant }) => isOurs(name) || variant.tables);
  const names = layouts.map(({ name }) => name);
  const cellsOf = (query: string) => layouts.flatMap(({ cells }) => cells.filter((cell) => cell.query === query));
  const verificationOf = ({ name, runs, before, after, time }: Forecast): QueryVerification => {
    const cells = new Map(cellsOf(name).map((cell) => [cell.layout, cell]));
    return {
      name,
      runs,
      predicted: { current: predictedOf(before), advised: predictedOf(after) },
      measured: Object.fromEntries(names.map((layout) => [layout, measuredOf(cells.get(layout))])),
      predictedMs: time ?? null,
      measuredMs: Object.fromEntries(names.map((layout) => [layout, cells.get(layout)?.medianMs ?? null])),
      time: cells.get(ADVISED)?.comparison ?? null,
    };
  };
  const queries = forecasts.map(verificationOf);
  const total = totalsOf(queries, "total", target, names);
  const sampled = (record.dataset.sample ?? 1) < 1;
  return {
    ...outcomeOf(analysis),
    failsTodayToo: failsTodayToo(analysis),
    time: timeTotals(queries, names, cellsOf),
    target: target.target.id,
    timed: record.method.rounds > 0,
    queries,
    total,
    leftOut: queries
      .filter(({ name }) => !total?.queries.includes(name))
      .map(({ name }) => ({ name, reason: whyUnmeasured(cellsOf(name)) })),
    shuffleOnly: totalsOf(queries, "shuffle", target, names),
    notes: [
      ...coordinatorNote(queries, cellsOf),
      ...target.layouts.flatMap(({ name }) =>
        names.includes(name) ? [] : `${name} was not loaded, so it has no total.`,
      ),
      ...(sampled || forecasts.some(({ fromLog }) => fromLog)
        ? [
            "The predictions are for the full tables or scaled to the log, and the run's data may be smaller. Compare the ratios between layouts, not the absolute figures.",
          ]
        : []),
    ],
  };
}
