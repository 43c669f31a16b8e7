import { compareUnpaired } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import { groupBy } from "../common/group-by.ts";
import { type ExtractionAnalysis, type Fetch, fetchesOf, type ServerAnalysis } from "../extract/analyse-extraction.ts";
import { rowsText } from "../extract/report/tables.ts";
import { fetchName, serverName, tuningText } from "../extract/report/wording.ts";
import type { ExtractionRecord } from "../record/extraction.ts";
import { sentenceOn } from "../report/run-text.ts";
import { type Allowance, allowanceFor, checkRepeats, measureNoise } from "./calibrate.ts";
import { namesakes, onlyIn, refuseIfAny } from "./comparable.ts";
import { type Change, changes, changeText, hardwareDifference } from "./conditions.ts";
import { coverageFlags, yardstickFlags } from "./flags.ts";
import { type CompareOptions, type Gate, judgeGate } from "./gate.ts";
import { breakage, isBroken, type Outcome, outcomeOf, type Regression, stateFrom } from "./judge-cell.ts";
import { leftOut, pairEngines } from "./pair-engines.ts";

export interface NamedExtraction extends ExtractionAnalysis {
  name: string;
}

export type Fetched = Pick<Fetch, "status" | "reason" | "medianMs" | "rowsPerSecond" | "work"> & { rounds: number };

export interface FetchComparison {
  strategy: string;
  group: string;
  outcome: Outcome;
  regressions: Regression[];
  /** NEW's over OLD's. Null unless both were timed. */
  time: Comparison | null;
  old: Fetched;
  new: Fetched;
}

export interface ExtractionComparison extends Gate {
  kind: "extraction";
  engines: { old: string; new: string; changes: Change[]; cells: FetchComparison[] }[];
}

type Side = ServerAnalysis & { record: ExtractionRecord };

const named = (side: Side) => fetchesOf(side).map((fetch) => ({ ...fetch, name: fetchName(fetch) }));
const stateOf = (fetch: Fetch) => stateFrom(fetch, fetch.stored);

function dataDifferences({ data: a }: ExtractionRecord, { data: b }: ExtractionRecord): string[] {
  if (a.rows !== b.rows) return [`The data differs: ${rowsText(a.rows)} and ${rowsText(b.rows)}.`];
  return a.fingerprint === b.fingerprint ? [] : ["The data differs: it has another seed or another generator."];
}

function setUpChanges([before, after]: [Side, Side]): Change[] {
  const sameKind = before.target.engine === after.target.engine;
  const figures = ({ target: { engine, version, topology, serverSettings }, record }: Side) => ({
    engine,
    version,
    topology,
    tuning: tuningText(record),
    indexes: record.data.indexes.map(({ shardKey, columns }) => `${shardKey} (${columns.join(", ")})`).join(", "),
    ...(sameKind ? serverSettings : {}),
  });
  return changes(figures(before), figures(after));
}

const oneSided = (run: ExtractionRecord, other: ExtractionRecord): string[] => [
  ...onlyIn("strategy", run.variants, other.variants),
  ...onlyIn("group", run.tasks, other.tasks),
];

function differences(first: NamedExtraction, other: NamedExtraction): string[] {
  return [
    ...dataDifferences(first.record, other.record),
    ...hardwareDifference(first.record, other.record),
    ...pairEngines(first, other).flatMap(setUpChanges).map(changeText),
  ];
}

function calibrate(runs: readonly NamedExtraction[]): Allowance {
  const first = checkRepeats(runs, differences);
  const timed = runs
    .flatMap((run) => pairEngines(first, run))
    .flatMap(([own, side]) => named(side).map((fetch) => ({ ...fetch, name: `${own.target.id} ${fetch.name}` })))
    .filter(({ medianMs }) => medianMs !== null);
  const repeats = [...groupBy(timed, ({ name }) => name).values()].filter(({ length }) => length === runs.length);
  return measureNoise(
    repeats.map((fetches) => fetches.map(({ series }) => [...series.values()])),
    runs,
  );
}

function fetched({ status, reason, series, medianMs, rowsPerSecond, work }: Fetch): Fetched {
  return { status, reason, rounds: series.size, medianMs, rowsPerSecond, work };
}

/** What changed from one run of `extract` to another, by the rules for runs of layouts. */
export function compareExtractions(
  before: NamedExtraction,
  after: NamedExtraction,
  options: CompareOptions<NamedExtraction> = {},
): ExtractionComparison {
  const { threshold = THRESHOLD, calibration } = options;
  refuseIfAny(
    `${before.name} and ${after.name} cannot be compared:`,
    dataDifferences(before.record, after.record),
    "Repeat one with the other's --rows and --seed.",
  );
  const pairs = pairEngines(before, after, options);
  // A group that is only checked counts where its answer has gone wrong.
  const family = pairs.flatMap((pair) =>
    namesakes(named(pair[0]), named(pair[1]))
      .filter(([a, b]) => a.group.timed || isBroken(stateOf(b)))
      .map(([a, b]) => ({ pair, a, b })),
  );
  if (!family.some(({ a }) => a.status === "ok")) {
    throw new InputError(
      `${before.name} timed no strategy and group that ${after.name} has. Give a run of the same groups that went well.`,
    );
  }

  const allowance = allowanceFor(after, calibration, calibrate);
  const times = compareUnpaired(
    family.map(({ a, b }) => [[...b.series.values()], [...a.series.values()]]),
    allowance.runToRun,
  );
  const changes = times.map((time) => time && { time, highestRatio: time.ratio });
  const cells = family.map(
    ({ a, b }, index): FetchComparison => ({
      strategy: a.strategy.name,
      group: a.group.name,
      ...outcomeOf(breakage(stateOf(a), stateOf(b)), changes[index], threshold, after.record),
      time: times[index] ?? null,
      old: fetched(a),
      new: fetched(b),
    }),
  );

  const brokenNewcomers = pairs.flatMap(([a, b]) =>
    named(b).filter((fetch) => isBroken(stateOf(fetch)) && !named(a).some(({ name }) => name === fetch.name)),
  );
  const only = leftOut(before, after, options, oneSided);
  const timed = cells.filter(({ time }) => time);
  const unlike = calibration?.[0] ? differences(calibration[0], before) : [];
  return {
    kind: "extraction",
    ...judgeGate(before, after, { cells, brokenNewcomers, lost: only.old }),
    flags: [
      ...yardstickFlags(before, after, pairs),
      ...hardwareDifference(before.record, after.record),
      ...coverageFlags(before, after, only, timed),
      ...sentenceOn(unlike.slice(0, 1), (text) => `The calibration runs are unlike ${before.name}. ${text}`),
    ],
    threshold,
    allowance,
    engines: pairs.map((pair) => ({
      old: serverName(pair[0].target),
      new: serverName(pair[1].target),
      changes: setUpChanges(pair),
      cells: cells.filter((_, index) => family[index]?.pair === pair),
    })),
  };
}
