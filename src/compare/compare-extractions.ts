import { compareUnpaired } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import { type ExtractionAnalysis, type Fetch, fetchesOf, type ServerAnalysis } from "../extract/analyse-extraction.ts";
import { rowsText } from "../extract/report/tables.ts";
import { serverName, tuningText } from "../extract/report/wording.ts";
import type { ExtractionRecord } from "../record/extraction.ts";
import { stateWarning } from "../report/notes.ts";
import { type Allowance, allowanceFor, checkRepeats, measureNoise } from "./calibrate.ts";
import { isSameRun, namesakes, refuseIfAny } from "./comparable.ts";
import { type Change, changes, changeText, hardwareDifference } from "./conditions.ts";
import { flagIf, tooFewRoundsFlag } from "./flags.ts";
import { breakage, type Outcome, outcomeOf, type Regression, stateFrom } from "./judge-cell.ts";
import { type EnginePicks, engineIds, pairEngines } from "./pair-engines.ts";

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

/** Its fields mean what those of a `RunComparison` do. */
export interface ExtractionComparison {
  kind: "extraction";
  old: string;
  new: string;
  outcome: Outcome;
  passesGate: boolean;
  failures: string[];
  flags: string[];
  threshold: number;
  allowance: Allowance;
  engines: { old: string; new: string; changes: Change[]; cells: FetchComparison[] }[];
}

type Side = ServerAnalysis & { record: ExtractionRecord };

const named = (side: Side) =>
  fetchesOf(side).map((fetch) => ({ ...fetch, name: `${fetch.strategy.name} on ${fetch.group.name}` }));
const stateOf = (fetch: Fetch) => stateFrom(fetch, fetch.stored);
const isBroken = (fetch: Fetch) => ["wrong", "failing"].includes(stateOf(fetch));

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

/** The servers, strategies and groups that `run` has and `other` lacks. Servers that were passed over are not missed. */
function oneSided(run: NamedExtraction, other: NamedExtraction, paired: Side[] | undefined): string[] {
  const only = (noun: string, key: "variants" | "tasks") =>
    run.record[key].flatMap(({ name }) =>
      other.record[key].some((each) => each.name === name) ? [] : `${noun} ${name}`,
    );
  const unpaired = engineIds(run).filter((id) => paired?.every(({ target }) => target.id !== id));
  return [...unpaired.map((id) => `engine ${id}`), ...only("strategy", "variants"), ...only("group", "tasks")];
}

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
  const repeats = [...new Set(timed.map(({ name }) => name))].map((name) => timed.filter((each) => each.name === name));
  return measureNoise(
    repeats.filter(({ length }) => length === runs.length),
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
  options: EnginePicks & { threshold?: number; calibration?: NamedExtraction[] } = {},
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
      .filter(([a, b]) => a.group.timed || isBroken(b))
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
  const cells = family.map(
    ({ a, b }, index): FetchComparison => ({
      strategy: a.strategy.name,
      group: a.group.name,
      ...outcomeOf(breakage(stateOf(a), stateOf(b)), times[index], threshold, after.record),
      time: times[index] ?? null,
      old: fetched(a),
      new: fetched(b),
    }),
  );

  const [wasPartial, partial] = [before, after].map(({ name, record }) =>
    [stateWarning(record) ?? []].flat().map((warning) => `${name}: ${warning}`),
  ) as [string[], string[]];
  const brokenNewcomers = pairs.flatMap(([a, b]) =>
    named(b).filter((fetch) => isBroken(fetch) && !named(a).some(({ name }) => name === fetch.name)),
  );
  const failures = [
    ...partial,
    ...brokenNewcomers.map(({ name, status, reason }) => `${name} is new, and is ${status}. ${reason}`),
  ];
  const picked = (options.oldEngine ?? options.newEngine) !== undefined;
  const lost = oneSided(before, after, picked ? undefined : pairs.map(([side]) => side));
  const added = oneSided(after, before, picked ? undefined : pairs.map(([, side]) => side));
  const regressed = cells.some(({ outcome }) => outcome === "regression");
  const passesGate = !regressed && failures.length === 0;
  const safe = passesGate && lost.length === 0 && cells.every(({ outcome }) => outcome === "safe");
  const timed = cells.filter(({ time }) => time);
  const itself = isSameRun(before.record, after.record) && pairs.every(([a, b]) => a.target.id === b.target.id);
  const unlike = calibration?.[0] ? differences(calibration[0], before) : [];
  const title = ({ target }: Side) => serverName(target);
  return {
    kind: "extraction",
    old: before.name,
    new: after.name,
    outcome: regressed ? "regression" : safe ? "safe" : "not shown safe",
    passesGate,
    failures,
    flags: [
      ...(itself ? ["A run is compared with itself."] : []),
      ...wasPartial,
      ...hardwareDifference(before.record, after.record),
      ...flagIf(lost, (list) => `Only in ${before.name}, so not shown safe: ${list}.`),
      ...flagIf(added, (list) => `Only in ${after.name}, so not compared: ${list}.`),
      ...tooFewRoundsFlag(timed),
      ...flagIf(unlike.slice(0, 1), (text) => `The calibration runs are unlike ${before.name}. ${text}`),
    ],
    threshold,
    allowance,
    engines: pairs.map((pair) => ({
      old: title(pair[0]),
      new: title(pair[1]),
      changes: setUpChanges(pair),
      cells: cells.filter((_, index) => family[index]?.pair === pair),
    })),
  };
}
