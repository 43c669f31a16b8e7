import { isDecimal, isFloat, isInteger, type Row, type Value } from "../common/table.ts";

/** How a column's values compare. Engines spell one value in many ways. */
export type ValueKind = "exact" | "float" | "boolean" | "time" | "text" | "untyped";

/** Sums of floats differ in their last digits with the order of addition, and FLOAT holds only seven. */
const RELATIVE_TOLERANCE = 1e-6;
const ABSOLUTE_TOLERANCE = 1e-9;
/** Engines give averages and quotients of decimals to as few as four places. With fewer, digits were lost. */
const FEWEST_ROUNDED_PLACES = 4;

export function valueKind(duckdbType: string): ValueKind {
  if (isInteger(duckdbType) || isDecimal(duckdbType)) return "exact";
  if (isFloat(duckdbType)) return "float";
  if (duckdbType === "BOOLEAN") return "boolean";
  return /^(DATE|TIMESTAMP)/.test(duckdbType) ? "time" : "text";
}

/** A decimal number as significant digits and a power of ten, so that 1.50 and 15E-1 are one. */
function canonicalNumber(text: string): string {
  const [, sign, whole = "", fraction = "", exponent = "0"] =
    text.match(/^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i) ?? [];
  if (whole + fraction === "") return text;
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/0+$/, "");
  const power = Number(exponent) - fraction.length + digits.length - significant.length;
  return significant === "" ? "0" : `${sign === "-" ? "-" : ""}${significant}e${power}`;
}

/** One spelling per value, for the kinds that need no tolerance. */
export function canonical(value: Value, kind: ValueKind): Value {
  if (value === null) return null;
  if (kind === "exact") return canonicalNumber(value);
  if (kind === "boolean") return value.replace(/^(1|t|true)$/i, "true").replace(/^(0|f|false)$/i, "false");
  if (kind === "time")
    return value
      .replace(/\+00$/, "")
      .replace(/(\.\d*?)0+$/, "$1")
      .replace(/\.$/, "")
      .replace(/ 00:00:00$/, "");
  return value;
}

export const toNumber = (text: string): number =>
  text.trim() === "" ? Number.NaN : Number(text.replace(/inf$/i, "Infinity"));

function closeEnough(expected: string, actual: string): boolean {
  const [a, b] = [toNumber(expected), toNumber(actual)];
  if (!Number.isFinite(a) || !Number.isFinite(b))
    return a === b || [expected, actual].every((text) => /^-?nan$/i.test(text));
  const places = actual.match(/\.(\d+)$/)?.[1]?.length ?? 0;
  const rounding = places >= FEWEST_ROUNDED_PLACES ? 10 ** -places : 0;
  return Math.abs(a - b) <= Math.max(ABSOLUTE_TOLERANCE, rounding, RELATIVE_TOLERANCE * Math.abs(a));
}

export function sameValue(expected: Value, actual: Value, kind: ValueKind): boolean {
  if (expected === actual) return true;
  if (expected === null || actual === null) return false;
  // Without a type, only a fraction longer than money's, or an exponent, shows a float.
  const approximate =
    kind === "float" || (kind === "untyped" && [expected, actual].some((text) => /\.\d{5}|\de/i.test(text)));
  return approximate ? closeEnough(expected, actual) : canonical(expected, kind) === canonical(actual, kind);
}

export function sameRow(
  expected: Row,
  actual: Row,
  kinds: readonly ValueKind[],
  columns: Iterable<number> = kinds.keys(),
): boolean {
  for (const column of columns) {
    if (!sameValue(expected[column] ?? null, actual[column] ?? null, kinds[column] ?? "text")) return false;
  }
  return true;
}
