import type { Equality, Field } from "../plan/plan.ts";
import type { Trace } from "./distribution.ts";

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

/** Records the stored columns that a join casts. `bytes` is what the join moves. */
export function noteCast({ movement }: Trace, pair: Equality, bytes: number): void {
  const comparison = pair.map(beforeCast).map(label).join(" = ");
  for (const { stored } of castSides(pair).map(beforeCast)) {
    if (stored) movement.casts.push({ ...stored, comparison, bytes });
  }
}

/** Records a join key that is an expression of one stored column. */
export function noteComputed({ movement }: Trace, { stored, cast, from }: Field, bytes: number): void {
  if (stored || cast || from.length !== 1) return;
  const source = from[0]?.stored;
  if (source) movement.unusableKeys.push({ table: source.table, columns: [source.column], cause: "computed", bytes });
}
