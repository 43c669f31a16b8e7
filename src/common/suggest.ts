import { closest, distance } from "fastest-levenshtein";
import { formatList } from "./format.ts";

const MOST_CHOICES = 50;

/** The fix for an unknown name, as a sentence: the nearest known one, or the choices. */
export function suggest(given: string, known: readonly string[]): string {
  if (known.length === 0) return "Remove it.";
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(given.toLowerCase(), lowered);
  if (distance(given.toLowerCase(), nearest) <= Math.max(2, given.length / 3)) {
    return `Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  }
  const others = known.length - MOST_CHOICES;
  const choices = others > 1 ? [...known.slice(0, MOST_CHOICES), `one of ${others} others`] : known;
  return `Use ${formatList(choices, "disjunction")}.`;
}

/** SQL names match in any letter case. */
export const sameName = (a: string | undefined, b: string | undefined): boolean =>
  a?.toLowerCase() === b?.toLowerCase();

export function findByName<T extends { name: string }>(items: readonly T[], name: string): T | undefined {
  return items.find((item) => sameName(item.name, name));
}
