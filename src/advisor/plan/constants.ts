import { quoteString } from "../../common/duckdb.ts";
import { asColumnType, type ColumnType, isDecimal, isFloat, isInteger, isTime } from "../../common/table.ts";
import {
  ARITHMETIC,
  argumentsOf,
  COMPARISONS,
  type Constant,
  call,
  type Expression,
  isCall,
  typeOf,
} from "./expression.ts";
import type { Syntax } from "./syntax.ts";

const DAY_MS = 86_400_000;
const DAYS: Record<string, number> = { WEEK: 7, DAY: 1, HOUR: 1 / 24, MINUTE: 1 / 1440, SECOND: 1 / 86_400 };
const MONTHS: Record<string, number> = { YEAR: 12, QUARTER: 3, MONTH: 1 };

const byName = <T>(lists: [T, string][]) =>
  new Map(lists.flatMap(([value, names]) => names.split(" ").map((name) => [name, value])));

const TYPE_NAMES = byName<ColumnType>([
  ["INTEGER", "INT INT4"],
  ["BIGINT", "INT8 LONG SIGNED UNSIGNED"],
  ["SMALLINT", "INT2 SHORT"],
  ["FLOAT", "REAL FLOAT4"],
  ["DOUBLE", "FLOAT8"],
  ["VARCHAR", "STRING TEXT CHAR BPCHAR"],
  ["TIMESTAMP", "DATETIME DATETIMEV2 TIMESTAMP_NTZ"],
  ["DATE", "DATEV2"],
  ["BOOLEAN", "BOOL"],
]);

const RESULT_TYPES = byName<ColumnType | "same">([
  ["BOOLEAN", `${COMPARISONS.join(" ")} <=> and or not in between like`],
  ["BIGINT", "count count_star count_if approx_count_distinct ndv row_number rank dense_rank ntile date_part"],
  ["INTEGER", "year quarter month day hour minute dayofweek dayofmonth length datediff grouping"],
  [
    "VARCHAR",
    "|| concat concat_ws substr substring upper lower trim ltrim rtrim replace left right lpad rpad date_format md5",
  ],
  ["DOUBLE", "/ avg stddev stddev_samp stddev_pop variance var_samp var_pop sqrt ln exp power"],
  ["DATE", "current_date curdate"],
  ["TIMESTAMP", "now current_timestamp date_trunc"],
  ["same", "min max any_value coalesce ifnull nvl nullif abs round greatest least lag lead first_value last_value"],
]);

export const isNumeric = (type: string | null) =>
  type !== null && (isInteger(type) || isDecimal(type) || isFloat(type));

export const textConstant = (value: string): Constant => ({
  kind: "constant",
  value,
  type: "VARCHAR",
  sql: quoteString(value),
});

function numberConstant(value: number, sql = String(value)): Constant {
  if (!Number.isInteger(value)) return { kind: "constant", value, type: "DOUBLE", sql };
  return { kind: "constant", value, type: Math.abs(value) < 2 ** 31 ? "INTEGER" : "BIGINT", sql };
}

function timeConstant(days: number, type: ColumnType | null): Constant | undefined {
  const time = new Date(Math.round(days * DAY_MS));
  if (!(time.getUTCFullYear() >= 1 && time.getUTCFullYear() <= 9999)) return undefined;
  const text = time.toISOString();
  if (type === "DATE" && Number.isInteger(days))
    return { kind: "constant", value: days, type, sql: `DATE '${text.slice(0, 10)}'` };
  const timestamp = text.slice(0, -1).replace("T", " ").replace(".000", "");
  return { kind: "constant", value: days, type: "TIMESTAMP", sql: `TIMESTAMP '${timestamp}'` };
}

export function literal({ kind, text = "" }: NonNullable<Syntax["literal"]>): Constant {
  if (kind === "NULL_LITERAL") return { kind: "constant", value: null, type: null, sql: "NULL" };
  if (kind === "BOOLEAN") return { kind: "constant", value: text === "true", type: "BOOLEAN", sql: text };
  return kind !== "STRING" && Number.isFinite(Number(text)) ? numberConstant(Number(text), text) : textConstant(text);
}

/** A constant as engines read it beside a value of `type`. */
export function coerce(expression: Expression, type: ColumnType | null): Constant | undefined {
  if (expression.kind !== "constant") return undefined;
  const { value } = expression;
  if (isTime(type)) {
    if (isTime(expression.type)) return expression;
    const [, year, month = "", day = "", time = "00:00"] =
      /^(\d{4})-?(\d\d?)-?(\d\d?)(?:[ T](\d\d:\d\d[\d:.]*))?$/.exec(String(value)) ?? [];
    return timeConstant(
      Date.parse(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T${time}Z`) / DAY_MS,
      type,
    );
  }
  if (!isNumeric(type)) return undefined;
  if (isNumeric(expression.type)) return expression;
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? numberConstant(Number(value), value) : undefined;
}

export function cast(
  value: Expression,
  { type_name = "", children = [] }: NonNullable<Syntax["type_expr"]>,
): Expression {
  const name = type_name.toUpperCase();
  if (name === "INTERVAL" && value.kind === "constant") {
    const [amount = "", unit = "", ...more] = String(value.value).trim().split(/\s+/);
    if (more.length === 0) return call("interval_of", [textConstant(amount), textConstant(unit.toUpperCase())]);
  }
  const [precision = 18, scale = children.length > 0 ? 0 : 3] = children.map((child) => Number(child.literal?.text));
  const type =
    TYPE_NAMES.get(name) ??
    asColumnType(/^(DECIMAL|NUMERIC)/.test(name) ? `DECIMAL(${precision},${scale})` : name) ??
    null;
  if (type !== null && type === typeOf(value)) return value;
  const constant = coerce(value, type);
  if (constant && isTime(type)) {
    return (
      timeConstant(type === "DATE" ? Math.floor(Number(constant.value)) : Number(constant.value), type) ?? constant
    );
  }
  const rounds = isInteger(type ?? "") && !Number.isInteger(constant?.value);
  return constant && !rounds ? { ...constant, type } : call("cast", [value], type);
}

function shiftTime(start: Expression, span: Expression, sign: number): Constant | undefined {
  const time = coerce(start, "DATE");
  const [count, unit] = isCall(span, "interval_of") ? argumentsOf(span) : [span, textConstant("DAY")];
  const amount = count && coerce(count, "DOUBLE");
  if (!time || !amount || unit?.kind !== "constant") return undefined;
  const name = String(unit.value).replace(/S$/, "");
  const steps = sign * Number(amount.value);
  const months = MONTHS[name];
  if (!months) return timeConstant(Number(time.value) + steps * (DAYS[name] ?? Number.NaN), time.type);
  const date = new Date(Number(time.value) * DAY_MS);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + steps * months);
  // A month after 31 January is the end of February.
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return timeConstant(date.getTime() / DAY_MS, time.type);
}

function fold(name: string, [left, right, ...more]: Expression[]): Constant | undefined {
  if (left?.kind !== "constant" || more.length > 0) return undefined;
  if (!right) return name === "-" && isNumeric(left.type) ? numberConstant(-Number(left.value)) : undefined;
  if (/^(date_add|adddate|days_add|date_sub|subdate|days_sub)$/.test(name))
    return shiftTime(left, right, name.includes("sub") ? -1 : 1);
  if ((name === "+" || name === "-") && (isTime(left.type) || isCall(right, "interval_of"))) {
    return shiftTime(left, right, name === "+" ? 1 : -1);
  }
  if (right.kind !== "constant" || !isNumeric(left.type) || !isNumeric(right.type)) return undefined;
  const [a, b] = [Number(left.value), Number(right.value)];
  if (name === "=") return literal({ kind: "BOOLEAN", text: String(left.sql === right.sql) });
  const results: Record<string, number> = { "+": a + b, "-": a - b, "*": a * b, "/": a / b };
  const value = Object.hasOwn(results, name) ? (results[name] as number) : Number.NaN;
  // Decimal arithmetic is exact, and 0.06 + 0.01 in binary is not.
  return Math.abs(value) < 1e15 ? numberConstant(Number(value.toPrecision(15))) : undefined;
}

export function resultType(name: string, args: Expression[]): ColumnType | null {
  const types = args.map(typeOf);
  const first = types[0] ?? null;
  const known = RESULT_TYPES.get(name);
  if (known) return known === "same" ? first : known;
  if (name === "is null") return "BOOLEAN";
  if (name === "sum") return isInteger(first ?? "") ? "BIGINT" : first;
  if (name === "case" || name === "if") return types[1] ?? types.at(-1) ?? null;
  if (!ARITHMETIC.includes(name)) return null;
  if (isTime(first)) return isTime(types[1] ?? null) ? null : first;
  if (!types.every(isNumeric)) return null;
  const float = types.find((type) => isFloat(type ?? ""));
  const decimal = types.find((type) => isDecimal(type ?? ""));
  return float ?? decimal ?? (types.includes("BIGINT") ? "BIGINT" : "INTEGER");
}

/** A call, or its value where that is easy to tell. */
export function apply(name: string, args: Expression[]): Expression {
  const [first] = args;
  if ((name === "date" || name === "to_date") && first && args.length === 1) return cast(first, { type_name: "DATE" });
  if (name === "not" && first && isCall(first, "not")) return argumentsOf(first)[0] ?? first;
  return fold(name, args) ?? call(name, args, resultType(name, args));
}
