import type { Equality, Field } from "../plan/plan.ts";
import { isUncast } from "./equal-fields.ts";
import type { UnusableKey } from "./movement.ts";

/** Engines cast the side whose type comes earlier. */
const CAST_ORDER = ["VARCHAR", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "FLOAT", "DATE"];

function castRank({ type }: Field): number {
  const rank = CAST_ORDER.findIndex((name) => type?.startsWith(name));
  return rank < 0 ? CAST_ORDER.length : rank;
}

/** The sides that the query casts, or else the side that the engine casts implicitly. */
function castSides([left, right]: Equality): Field[] {
  const explicit = [left, right].filter(({ cast }) => cast);
  if (explicit.length > 0) return explicit;
  return [castRank(left) <= castRank(right) ? left : right];
}

/** Whether this side of an equality is compared as it is stored, while the other is cast to its type. */
export function isCastTarget(own: Field, other: Field): boolean {
  if (own.cast) return false;
  if (own.type === other.type) return true;
  return [own, other].every(({ type }) => type?.includes("INT")) && castRank(own) > castRank(other);
}

const beforeCast = (field: Field): Field => (field.cast && field.from[0] ? beforeCast(field.from[0]) : field);

function label({ stored, name, type }: Field): string {
  const column = stored ? `${stored.table}.${stored.column}` : name;
  return `${column} (${type ?? "unknown type"})`;
}

/** The stored columns of a join's equality on which no hash key helps, apart from a broadcast. `bytes` is what the join moves. */
export function unusableKeysOf(pair: Equality, isNullSafeShuffled: boolean, bytes: number): UnusableKey[] {
  const listed = (fields: Field[], cause: UnusableKey["cause"], comparison?: string) =>
    fields.flatMap(({ stored }) =>
      stored ? { table: stored.table, columns: [stored.column], cause, comparison, bytes } : [],
    );
  const cast = isUncast(pair) ? [] : castSides(pair).map(beforeCast);
  const computedFrom = pair.flatMap((field) => (field.cast || field.from.length !== 1 ? [] : field.from));
  return [
    ...listed(cast, "cast", pair.map(beforeCast).map(label).join(" = ")),
    ...listed(isNullSafeShuffled ? pair : [], "null-safe"),
    ...listed(computedFrom, "computed"),
  ];
}
