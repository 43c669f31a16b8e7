import { quoteIdentifier } from "../../common/duckdb.ts";
import { sumOf } from "../../common/lists.ts";
import { isInteger, isTime } from "../../common/table.ts";
import { coerce } from "./constants.ts";
import {
  ARITHMETIC,
  argumentsOf,
  COMPARISONS,
  type Expression,
  fieldsOf,
  identity,
  isCall,
  typeOf,
} from "./expression.ts";
import type { Condition, Field, Predicate } from "./plan.ts";

const OTHER: Predicate = { kind: "other" };
const MIRRORED = new Map([
  ["<", ">"],
  ["<=", ">="],
  [">", "<"],
  [">=", "<="],
]);
const INFIX = new Set([...COMPARISONS, ...ARITHMETIC, "and", "or", "like", "ilike"]);
/** They mean the same in every engine, and are safe to run on the data. */
const STANDARD_FUNCTIONS = new Set(
  "coalesce nullif abs round floor ceil upper lower trim substr substring year quarter month day date_part date_trunc".split(
    " ",
  ),
);

function range(field: Field, low: Expression | null, high: Expression | null, strict = false): Predicate {
  const [from, to] = [low, high].map((bound) => bound && coerce(bound, field.type ?? typeOf(bound))?.value);
  if ((low && typeof from !== "number") || (high && typeof to !== "number")) return OTHER;
  // A strict bound on whole numbers or dates is the same as an inclusive one on the next value.
  const excludesBound = strict && (field.type === "DATE" || isInteger(field.type ?? ""));
  const result: Predicate = { kind: "range", low: null, high: null };
  if (typeof from === "number") result.low = excludesBound ? Math.floor(from) + 1 : from;
  if (typeof to === "number") result.high = excludesBound ? Math.ceil(to) - 1 : to;
  return result;
}

export function predicateOf(term: Expression): Predicate {
  const [field, ...others] = fieldsOf(term);
  if (term.kind !== "call" || !field || others.length > 0) return OTHER;
  if (term.name === "not" || term.name === "or") {
    const predicates = term.args.map(predicateOf);
    const [of = OTHER] = predicates;
    if (term.name === "not") return of.kind === "other" ? OTHER : { kind: "not", of };
    const equalities = predicates.filter((each) => each.kind === "equals");
    const values = sumOf(equalities, (each) => each.values);
    return equalities.length === predicates.length && values > 0 ? { kind: "equals", values } : OTHER;
  }
  const mirrored = term.args[0]?.kind !== "field" && isCall(term, ...COMPARISONS, "<=>");
  const [subject, ...values] = mirrored ? term.args.toReversed() : term.args;
  if (subject?.kind !== "field" || values.some((value) => fieldsOf(value).length > 0)) return OTHER;
  const name = (mirrored && MIRRORED.get(term.name)) || term.name;
  const [first = null, second = null] = values;
  if (name === "is null" || (name === "<=>" && first?.kind === "constant" && first.value === null))
    return { kind: "is-null" };
  if (name === "=" || name === "<=>" || name === "in")
    return { kind: "equals", values: new Set(values.map(identity)).size };
  if (name === "<>") return { kind: "not", of: { kind: "equals", values: 1 } };
  if (name === "between") return range(field, first, second);
  if (name === "<" || name === "<=") return range(field, null, first, name === "<");
  return name === ">" || name === ">=" ? range(field, first, null, name === ">") : OTHER;
}

function portableSql(expression: Expression): string | undefined {
  if (expression.kind === "constant") return expression.sql;
  if (expression.kind === "field") return expression.field.stored && quoteIdentifier(expression.field.stored.column);
  const { name, args, type } = expression;
  const time = isCall(expression, ...COMPARISONS, "in", "between") ? args.map(typeOf).find(isTime) : undefined;
  const parts = args.map((part) => portableSql((time && coerce(part, time)) || part));
  if (parts.includes(undefined)) return undefined;
  const [first, ...rest] = parts;
  if (INFIX.has(name)) return rest.length > 0 ? `(${parts.join(` ${name.toUpperCase()} `)})` : `(${name} ${first})`;
  if (STANDARD_FUNCTIONS.has(name)) return `${name}(${parts.join(", ")})`;
  if (name === "not") return `(NOT ${first})`;
  if (name === "is null") return `(${first} IS NULL)`;
  if (name === "<=>") return `(${first} IS NOT DISTINCT FROM ${rest[0]})`;
  if (name === "in") return `(${first} IN (${rest.join(", ")}))`;
  if (name === "between") return `(${first} BETWEEN ${rest.join(" AND ")})`;
  return name === "cast" && type ? `CAST(${first} AS ${type})` : undefined;
}

export const toCondition = (term: Expression): Condition => ({ fields: fieldsOf(term), predicate: predicateOf(term) });

export function toScanCondition(term: Expression): Condition {
  const sql = portableSql(term);
  return sql ? { ...toCondition(term), sql: sql.startsWith("(") ? sql.slice(1, -1) : sql } : toCondition(term);
}

/** For people to read. */
export function describe(expression: Expression): string {
  if (expression.kind !== "call") return expression.kind === "field" ? expression.field.name : expression.sql;
  const parts = argumentsOf(expression).map(describe);
  const { name, type } = expression;
  if (name === "cast") return `CAST(${parts[0]} AS ${type ?? "…"})`;
  const text = INFIX.has(name) && parts.length > 1 ? parts.join(` ${name} `) : `${name}(${parts.join(", ")})`;
  return text.length > 100 ? `${text.slice(0, 99)}…` : text;
}
