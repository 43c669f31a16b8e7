import { type ColumnType, isTime } from "../common/table.ts";
import type { Dialect } from "../engines/engine.ts";
import { tokenize, wordOf } from "../sql/tokens.ts";

/** A value that JSON would round, or could not tell from a string. */
export interface TypedValue {
  type: "NUMBER" | "DATE" | "TIMESTAMP";
  text: string;
}

export type Literal = string | number | boolean | TypedValue;

export interface KeyColumn {
  table: string;
  column: string;
  type: ColumnType;
}

/** A fixed value, or where a run draws its values from. */
export type Parameter = Literal | { values: Literal[] } | { from: KeyColumn };
export type Parameters = Record<string, Parameter>;

/** One value for each parameter that is drawn. */
export type Draw = Record<string, Literal>;

export const isLiteral = (parameter: Parameter): parameter is Literal =>
  typeof parameter !== "object" || "text" in parameter;

export const isDrawn = ({ parameters }: { parameters: Parameters }): boolean =>
  !Object.values(parameters).every(isLiteral);

/** The parameters that are drawn from the data, by name. */
export function keyColumns({ parameters }: { parameters: Parameters }): (KeyColumn & { name: string })[] {
  return Object.entries(parameters).flatMap(([name, parameter]) =>
    !isLiteral(parameter) && "from" in parameter ? { name, ...parameter.from } : [],
  );
}

/** The query with these values for the parameters that have none yet. */
export function withDraw<Query extends { parameters: Parameters }>(query: Query, draw: Draw | undefined): Query {
  return isDrawn(query) ? { ...query, parameters: { ...query.parameters, ...draw } } : query;
}

/** A column's value, from the text that an engine gives for it. */
export function literalOf(text: string, type: ColumnType): Literal {
  if (type === "BOOLEAN") return /^(t|true|1)$/i.test(text);
  if (type === "DATE" || type === "TIMESTAMP") return { type, text };
  // Only a plain number may go without quotes. NaN, for one, is read from a string.
  return type !== "VARCHAR" && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? { type: "NUMBER", text } : text;
}

/** Before any draw, a query is checked and planned for with a value of the right type. */
function example(parameter: Parameter): Literal {
  if (isLiteral(parameter)) return parameter;
  if ("values" in parameter) return parameter.values[0] as Literal;
  const { type } = parameter.from;
  return literalOf(isTime(type) ? "2000-01-01" : "0", type);
}

export const textOf = (literal: Literal): string => (typeof literal === "object" ? literal.text : String(literal));

type LiteralDialect = Pick<Dialect, "string" | "instantType">;

function literalSql(literal: Literal, dialect: LiteralDialect): string {
  if (typeof literal === "string") return dialect.string(literal);
  // In brackets, a negative number after a minus sign cannot open a comment.
  if (typeof literal !== "object" || literal.type === "NUMBER") return textOf(literal).replace(/^-.*/, "($&)");
  const text = dialect.string(literal.text);
  // Such an engine reads a string as a time, and Doris' cast would drop the fraction of a second.
  return literal.type === "TIMESTAMP" && dialect.instantType === "DATETIME" ? text : `CAST(${text} AS ${literal.type})`;
}

export function fillParameters(sql: string, parameters: Parameters, dialect: LiteralDialect): string {
  const backslashEscapes = dialect.string("\\") !== "'\\'";
  let filled = "";
  let position = 0;
  const tokens = tokenize(sql, { backslashEscapes });
  for (const [index, { kind, text, start, end }] of tokens.entries()) {
    if (kind !== "parameter" || !Object.hasOwn(parameters, text)) continue;
    const literal = example(parameters[text] as Parameter);
    // In `DATE {{day}}` the query gives the type, and only a string may follow it.
    const followsType = isTime(wordOf(tokens[index - 1]));
    filled += sql.slice(position, start) + literalSql(followsType ? textOf(literal) : literal, dialect);
    position = end;
  }
  return filled + sql.slice(position);
}

const shown = (literal: Literal): string => (typeof literal === "string" ? JSON.stringify(literal) : textOf(literal));

/** For reports: `item = 31`, or where its values come from. */
export function parameterText([name, parameter]: [string, Parameter]): string {
  if (isLiteral(parameter)) return `${name} = ${shown(parameter)}`;
  if ("values" in parameter) return `${name} is drawn from ${parameter.values.map(shown).join(", ")}`;
  return `${name} is drawn from ${parameter.from.table}.${parameter.from.column}`;
}

export const drawText = (draw: Draw): string => Object.entries(draw).map(parameterText).join(", ");
