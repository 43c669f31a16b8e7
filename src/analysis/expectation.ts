import { formatList } from "../common/format.ts";
import { operatorsOf, type QueryFacts, SHUFFLE_KINDS } from "../engines/facts.ts";
import type { Checks, Expectation } from "../scenario/scenario.ts";
import type { Diagnosis } from "./why-not/diagnose.ts";

export interface ExpectationResult {
  /** Null when nothing is expected, or when a check is unknown or does not apply and none is missed. */
  outcome: "met" | "missed" | null;
  /** What was missed, or could not be checked. */
  details: string[];
}

/** What a cell's expectation is held against. */
export interface Observed {
  facts: QueryFacts;
  diagnoses: Diagnosis[];
  baselineRowsScanned: number | null;
  /** Of the least even bucketed table that the query reads. */
  maxOverMean: number | null;
  engineShuffles: boolean;
  /** False where the plan is not the one that a cluster would get. */
  clusterPlan: boolean;
}

/** Whether the plan moves rows to join or group them; null when the evidence does not tell. */
export function shuffled(facts: QueryFacts): boolean | null {
  const kinds = operatorsOf(facts, "exchange").map(({ distribution }) => distribution);
  if (kinds.some((kind) => SHUFFLE_KINDS.includes(kind))) return true;
  // An adaptive planner may run a shuffle and then drop it from the plan; the bytes are then unknown.
  const dropped = facts.stages.length > 0 && facts.shuffleBytes === null;
  return facts.operators.length === 0 || kinds.includes("other") || dropped ? null : false;
}

export function checksFor(expectation: Expectation | undefined, engine: string): Checks {
  return { ...expectation?.checks, ...expectation?.engines[engine] };
}

const percent = (share: number): string => `${+(share * 100).toPrecision(3)}%`;

/** True when met, null when unknown, and otherwise how it was missed. */
type Judge<Wanted> = (wanted: Wanted, observed: Observed) => true | null | string;

const JUDGES: { [Name in keyof Required<Checks>]: Judge<NonNullable<Checks[Name]>> } = {
  shuffle(wanted, { facts }) {
    const actual = shuffled(facts);
    if (actual === null) return null;
    return (
      actual === wanted ||
      (actual ? "Expected no shuffle, but the plan has one." : "Expected a shuffle, but the plan has none.")
    );
  },
  join(wanted, { facts }) {
    if (facts.operators.length === 0) return null;
    const found = [...new Set(operatorsOf(facts, "join").map(({ strategy }) => strategy))];
    return (
      found.join() === wanted || `Expected only ${wanted} joins, but the plan has ${formatList(found) || "no join"}.`
    );
  },
  cause(wanted, { facts, diagnoses }) {
    if (facts.operators.length === 0) return null;
    const found = [...new Set(diagnoses.map(({ cause }) => cause))];
    return found.includes(wanted) || `Expected the cause ${wanted}, but found ${formatList(found) || "none"}.`;
  },
  maxScanned(wanted, { facts: { rowsScanned }, baselineRowsScanned }) {
    if (rowsScanned === null || !baselineRowsScanned) return null;
    const share = rowsScanned / baselineRowsScanned;
    return (
      share <= wanted ||
      `Expected to scan at most ${percent(wanted)} of the baseline's rows, but it scanned ${percent(share)}.`
    );
  },
  maxOverMean(wanted, { maxOverMean }) {
    if (maxOverMean === null) return null;
    return (
      maxOverMean <= wanted ||
      `Expected the fullest bucket to hold at most ${wanted} times the mean, but it holds ${maxOverMean.toFixed(2)}.`
    );
  },
};

const PLAN_CHECKS = ["shuffle", "join", "cause"];
const ONE_NODE =
  "With one node the planner leaves out exchanges, so expectations on the plan were not checked. Use two or more.";

export function judgeExpectation(checks: Checks, observed: Observed): ExpectationResult {
  const wanted = Object.entries(checks).filter(([, value]) => value !== null && value !== undefined);
  // An engine of one process has no buckets, so only scanned rows can be judged on it.
  const applicable = wanted.filter(([name]) => observed.engineShuffles || name === "maxScanned");
  const checkable = applicable.filter(([name]) => observed.clusterPlan || !PLAN_CHECKS.includes(name));
  const results = checkable.map(([name, value]) => ({
    name,
    result: (JUDGES[name as keyof Checks] as Judge<unknown>)(value, observed),
  }));
  const missed = results.flatMap(({ result }) => (typeof result === "string" ? result : []));
  const unknown = results.flatMap(({ name, result }) =>
    result === null ? `The expectation on ${name} was not checked, as its figure is unknown.` : [],
  );
  const details = [...missed, ...unknown, ...(checkable.length < applicable.length ? [ONE_NODE] : [])];
  if (missed.length > 0) return { outcome: "missed", details };
  const met = wanted.length > 0 && results.filter(({ result }) => result === true).length === wanted.length;
  return { outcome: met ? "met" : null, details };
}
