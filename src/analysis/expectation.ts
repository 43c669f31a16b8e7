import { operatorsOf, type QueryFacts, SHUFFLE_KINDS } from "../engines/facts.ts";
import type { Checks, Expectation } from "../scenario/scenario.ts";

export interface ExpectationResult {
  /** Null when nothing is expected, or when a check is unknown or does not apply and none is missed. */
  outcome: "met" | "missed" | null;
  /** What was missed, or could not be checked. */
  details: string[];
}

/** Whether the plan has a hash or bucket shuffle; null when the evidence does not tell. */
export function shuffled(facts: QueryFacts): boolean | null {
  const kinds = operatorsOf(facts, "exchange").map(({ distribution }) => distribution);
  if (kinds.some((kind) => SHUFFLE_KINDS.includes(kind))) return true;
  return facts.operators.length === 0 || kinds.includes("other") ? null : false;
}

export function checksFor(expectation: Expectation | undefined, engine: string): Checks {
  return { ...expectation?.checks, ...expectation?.engines[engine] };
}

const percent = (share: number): string => `${+(share * 100).toPrecision(3)}%`;

export function judgeExpectation(
  checks: Checks,
  facts: QueryFacts,
  baselineRowsScanned: number | null,
  engineShuffles: boolean,
): ExpectationResult {
  const missed: string[] = [];
  const unknown: string[] = [];
  let applies = true;
  const { shuffle = null, maxScanned = null } = checks;

  if (shuffle !== null) {
    const actual = shuffled(facts);
    if (!engineShuffles) applies = false;
    else if (actual === null) unknown.push("Whether it shuffled is unknown, so its expectation was not checked.");
    else if (actual !== shuffle)
      missed.push(actual ? "Expected no shuffle, but the plan has one." : "Expected a shuffle, but the plan has none.");
  }
  if (maxScanned !== null) {
    if (facts.rowsScanned === null || !baselineRowsScanned) {
      unknown.push("Its share of the baseline's scanned rows is unknown, so its expectation was not checked.");
    } else if (facts.rowsScanned > maxScanned * baselineRowsScanned) {
      missed.push(
        `Expected to scan at most ${percent(maxScanned)} of the baseline's rows, but it scanned ${percent(facts.rowsScanned / baselineRowsScanned)}.`,
      );
    }
  }

  const met = applies && unknown.length === 0 && (shuffle !== null || maxScanned !== null);
  return { outcome: missed.length > 0 ? "missed" : met ? "met" : null, details: [...missed, ...unknown] };
}
