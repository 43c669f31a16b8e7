import { type QueryFacts, sumKnown } from "../engines/facts.ts";
import { passed } from "../record/measurement.ts";
import type { CellRecord, RunRecord, TargetRecord, VariantRecord } from "../record/record.ts";
import { type Caution, cautions } from "./cautions.ts";
import { checksFor, type ExpectationResult, judgeExpectation } from "./expectation.ts";
import { type EvidenceOf, explainCell } from "./explain-query.ts";
import { type TooSmall, tooSmall } from "./fixed-cost.ts";
import { loadNoise } from "./identical-layouts.ts";
import { overBaseline } from "./over-baseline.ts";
import { type CellTimes, summariseTimes } from "./query-times.ts";
import { type Ranked, rank } from "./ranking.ts";
import { type UnderLoad, underLoad } from "./under-load.ts";
import type { Diagnosis } from "./why-not/diagnose.ts";

export interface CellAnalysis extends CellTimes {
  layout: string;
  query: string;
  isBaseline: boolean;
  /** Shared by layouts that are physically the same on this engine. */
  physical: string;
  facts: QueryFacts;
  /** The network interfaces' own count, to set beside `facts.networkBytes`. */
  interfaceBytes: number | null;
  expectation: ExpectationResult;
  /** Why joins and aggregates made no use of the buckets. */
  diagnoses: Diagnosis[];
  cautions: Caution[];
  maxOverMean: number | null;
  underLoad: UnderLoad | undefined;
}

export interface LayoutAnalysis {
  name: string;
  variant: VariantRecord;
  isBaseline: boolean;
  cells: CellAnalysis[];
  /** The other layouts that are physically the same on this engine. */
  identicalTo: string[];
  loadMs: number | null;
  loadShuffleBytes: number | null;
  storedBytes: number | null;
  /** Over all queries. */
  shuffleBytes: number | null;
  coordinatorRows: number | null;
}

export interface TargetAnalysis {
  target: TargetRecord;
  /** False for a run of no rounds, which says nothing about speed. */
  timed: boolean;
  layouts: LayoutAnalysis[];
  /** Fastest first. A layout with any cell that is not `ok` is left out. */
  ranking: Ranked[];
  /** Set when the ranking is mostly one of fixed costs. */
  tooSmall?: TooSmall;
}

export interface RunAnalysis {
  record: RunRecord;
  targets: TargetAnalysis[];
}

/** The cells of one query on one target, not yet compared with the baseline. */
function analyseQuery(
  record: RunRecord,
  target: TargetRecord,
  cells: CellRecord[],
  evidenceOf: EvidenceOf,
): CellAnalysis[] {
  const isBaseline = (cell: CellRecord) => cell.variant === record.scenario.baseline;
  const baseline = cells.find(isBaseline);
  const timesOf = summariseTimes(cells, record.method.rounds, target);
  const explanations = new Map(cells.map((cell) => [cell, explainCell(record, target, cell, evidenceOf)]));
  const baselineRowsScanned = (baseline && explanations.get(baseline)?.facts.rowsScanned) ?? null;

  return [...explanations].map(([cell, explanation]) => {
    const times = timesOf(cell);
    const expected = record.scenario.layouts
      .find(({ name }) => name === cell.variant)
      ?.expect.find(({ query }) => query === cell.task);
    const variant = record.variants.find((each) => each.target === target.id && each.name === cell.variant);
    const checks = times.status === "ok" ? checksFor(expected, target.engine) : {};
    return {
      layout: cell.variant,
      query: cell.task,
      ...times,
      isBaseline: isBaseline(cell),
      physical: variant?.physical ?? cell.variant,
      facts: explanation.facts,
      interfaceBytes: cell.interfaceBytes,
      expectation: judgeExpectation(checks, { ...explanation, baselineRowsScanned, engineShuffles: target.shuffles }),
      diagnoses: explanation.diagnoses,
      cautions: cautions(times.medianMs, explanation, target),
      maxOverMean: explanation.maxOverMean,
      underLoad: passed(cell) ? underLoad(cell.bursts) : undefined,
    };
  });
}

function analyseTarget(record: RunRecord, target: TargetRecord, evidenceOf: EvidenceOf): TargetAnalysis {
  const cells = record.tasks.flatMap(({ name }) =>
    analyseQuery(
      record,
      target,
      record.cells.filter((cell) => cell.target === target.id && cell.task === name),
      evidenceOf,
    ),
  );
  const gap = loadNoise(cells);
  for (const [cell, comparison] of overBaseline(cells, gap)) cell.comparison = comparison;
  const timed = record.method.rounds > 0;
  const variants = record.variants.filter((variant) => variant.target === target.id);
  const layouts = variants.map((variant): LayoutAnalysis => {
    const own = cells.filter(({ layout }) => layout === variant.name);
    const total = (figure: "loadMs" | "loadShuffleBytes" | "bytes") =>
      variant.tables && sumKnown(variant.tables.map((table) => table[figure]));
    const identical = variants.filter(
      (other) => other !== variant && other.physical === variant.physical && other.tables && variant.tables,
    );
    return {
      name: variant.name,
      variant,
      isBaseline: variant.name === record.scenario.baseline,
      cells: own,
      identicalTo: identical.map(({ name }) => name),
      // Without rounds the engine is not warmed, so the first load would seem slow.
      loadMs: timed ? total("loadMs") : null,
      loadShuffleBytes: total("loadShuffleBytes"),
      storedBytes: total("bytes"),
      shuffleBytes: sumKnown(own.map(({ facts }) => facts.shuffleBytes)),
      coordinatorRows: sumKnown(own.map(({ facts }) => facts.coordinatorRows ?? null)),
    };
  });
  const candidates = layouts
    .filter((layout) => layout.cells.every(({ status }) => status === "ok"))
    .map(({ name, cells, variant }) => ({
      name,
      series: cells.map(({ series }) => series),
      physical: variant.physical,
    }));
  const ranking = rank(candidates, record.scenario.baseline, gap);
  const comparable = ranking.some(({ overBaseline }) => overBaseline);
  return {
    target,
    timed,
    layouts,
    ranking,
    ...(comparable && { tooSmall: tooSmall(cells, record, target) }),
  };
}

/** Everything that reports say, as a pure function of the stored run. */
export function analyseRun(record: RunRecord, evidenceOf: EvidenceOf): RunAnalysis {
  return { record, targets: record.targets.map((target) => analyseTarget(record, target, evidenceOf)) };
}

export const cellsOf = ({ layouts }: TargetAnalysis): CellAnalysis[] => layouts.flatMap(({ cells }) => cells);

/** The fastest layout, and those that no other beats. */
export const leadersOf = ({ ranking }: TargetAnalysis): string[] =>
  ranking.filter(({ leads }) => leads).map(({ name }) => name);

/** Whether these cells ran on shards behind a coordinator, whose rows then stand where shuffle bytes would. */
export const hasCoordinator = (cells: readonly Pick<CellAnalysis, "facts">[]): boolean =>
  cells.some(({ facts }) => facts.coordinatorRows !== undefined);

/** False after a wrong answer, a failed query, a missed expectation or an engine failure. */
export function runSucceeded({ record, targets }: RunAnalysis): boolean {
  const fine = ({ status, expectation }: CellAnalysis) =>
    (status === "ok" || status === "unsupported") && expectation.outcome !== "missed";
  return record.state === "complete" && targets.flatMap(cellsOf).every(fine);
}
