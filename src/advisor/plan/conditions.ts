import { quoteIdentifier } from "../../common/duckdb.ts";
import { groupBy } from "../../common/group-by.ts";
import { isTime } from "../../common/table.ts";
import { coerce } from "./constants.ts";
import { ARITHMETIC, argumentsOf, COMPARISONS, call, type Expression, fieldsOf, isCall, typeOf } from "./expression.ts";
import type { Condition } from "./plan.ts";
import { predicateOf } from "./predicates.ts";

const INFIX = new Set([...COMPARISONS, ...ARITHMETIC, "and", "or", "like", "ilike"]);
/** They mean the same in every engine, and are safe to run on the data. */
const STANDARD_FUNCTIONS = new Set(
  "coalesce nullif abs round floor ceil upper lower trim substr substring year quarter month day date_part date_trunc".split(
    " ",
  ),
);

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

/** The ranges of one column become one condition, as their shares of the rows are not independent. */
export function toScanConditions(terms: Expression[]): Condition[] {
  const groups = groupBy(terms, (term) => (predicateOf(term).kind === "range" ? fieldsOf(term)[0] : term));
  return [...groups.values()].map((group) => {
    const term = group.reduce((all, next) => call("and", [all, next], "BOOLEAN"));
    const sql = portableSql(term);
    return sql ? { ...toCondition(term), sql: sql.startsWith("(") ? sql.slice(1, -1) : sql } : toCondition(term);
  });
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
