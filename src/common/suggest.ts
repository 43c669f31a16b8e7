import { closest, distance } from "fastest-levenshtein";
import { formatList } from "./format.ts";

/** The fix for an unknown name, as a sentence: the nearest known one, or the choices. */
export function suggest(given: string, known: readonly string[]): string {
  if (known.length === 0) return "Remove it.";
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(given.toLowerCase(), lowered);
  if (distance(given.toLowerCase(), nearest) <= Math.max(2, given.length / 3)) {
    return `Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  }
  return `Use ${formatList(known, "disjunction")}.`;
}

/** SQL names match in any letter case. */
export function findByName<T extends { name: string }>(items: readonly T[], name: string): T | undefined {
  return items.find((item) => item.name.toLowerCase() === name.toLowerCase());
}
