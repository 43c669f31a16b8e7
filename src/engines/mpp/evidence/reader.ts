import { messageOf } from "../../../common/errors.ts";
import type { Evidence, Inspection } from "../../engine.ts";
import type { QueryFacts } from "../../facts.ts";
import { combine } from "./combine.ts";
import { unwrapPasted } from "./pasted-text.ts";
import type { PlanReading, ProfileReading } from "./reading.ts";

/** One engine's formats. The readers throw an `InputError` only past a limit, or when given several queries. */
export interface Formats {
  isPlan(text: string): boolean;
  readPlan(text: string): PlanReading;
  isProfile(text: string): boolean;
  readProfile(text: string): ProfileReading;
}

export function evidenceReader({ isPlan, readPlan, isProfile, readProfile }: Formats) {
  function readEvidence(evidence: Evidence): QueryFacts {
    const gaps: string[] = [];
    function stored<Reading>(noun: string, isKnown: (text: string) => boolean, read: (text: string) => Reading) {
      try {
        const text = unwrapPasted(evidence[`${noun}.txt`] ?? "");
        if (isKnown(text)) return read(text);
        if (text.trim() !== "") gaps.push(`The ${noun} is cut short or in an unknown format.`);
        else if (!evidence[`${noun}-gap.txt`]) gaps.push(`There is no ${noun}.`);
      } catch (error) {
        gaps.push(`The ${noun} could not be read. ${messageOf(error)}`);
      }
      return undefined;
    }
    const facts = combine(stored("plan", isPlan, readPlan), stored("profile", isProfile, readProfile));
    const gaveUp = facts.complete ? undefined : evidence["profile-gap.txt"]?.trim();
    return { ...facts, gaps: [...new Set([...(gaveUp ? [gaveUp] : []), ...gaps, ...facts.gaps])] };
  }

  function inspect(saved: string): Inspection | undefined {
    const text = unwrapPasted(saved);
    if (isProfile(text)) {
      const profile = readProfile(text);
      return {
        kind: "profile",
        version: profile.version,
        totalMs: profile.totalMs,
        facts: combine(undefined, profile),
      };
    }
    if (!isPlan(text)) return undefined;
    const plan = readPlan(text);
    const facts = combine(plan, undefined);
    const gaps = [
      ...facts.gaps,
      "A plan holds no measurements. For rows, bytes and times, inspect the query's profile.",
    ];
    return {
      kind: "plan",
      version: null,
      totalMs: null,
      facts: { ...facts, complete: plan.faults.length === 0, gaps },
    };
  }

  return { readEvidence, inspect };
}
