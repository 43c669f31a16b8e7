import { isDecimal, isFloat, isInteger, type Row, type Value } from "../common/table.ts";

/** How a column's values compare. Engines spell one value in many ways. */
export type ValueKind =
  | "exact"
  | "float"
  /** A float from exact sums and counts, in a few steps. */
  | "quotient"
  /** A float that is, or is computed from, one of 32 bits. */
  | "single"
  /** A sum that an engine may have added up in 32 bits. */
  | "single-sum"
  | "boolean"
  | "time"
  | "interval"
  | "list"
  | "text"
  /** Text that some engines pad with spaces, as CHAR(n). */
  | "padded"
  /** A list or a joined text whose parts come in any order. */
  | "shuffled"
  | "untyped";

/** Sums of floats differ in their last digits with the order of addition. FLOAT holds only seven. */
const TOLERANCE = { quotient: 1e-13, float: 1e-9, single: 1e-6, "single-sum": 1e-3 };
type FloatKind = keyof typeof TOLERANCE;
/** Rounding errors fill all 16 or 17 digits of a double. Two numbers this short that differ were not rounded apart. */
const MOST_EXACT_DIGITS = 12;
const DOUBLE_DIGITS = 17;
/** Engines give averages and quotients of decimals to as few as four places. With fewer, digits were lost. */
const FEWEST_ROUNDED_PLACES = 4;

export function valueKind(duckdbType: string): ValueKind {
  if (duckdbType.endsWith("]")) return "list";
  if (isInteger(duckdbType) || isDecimal(duckdbType)) return "exact";
  if (isFloat(duckdbType)) return duckdbType === "FLOAT" ? "single" : "float";
  if (duckdbType === "BOOLEAN") return "boolean";
  if (duckdbType === "INTERVAL") return "interval";
  return /^(DATE|TIME)/.test(duckdbType) ? "time" : "text";
}

export const isFloatKind = (kind: ValueKind | undefined): kind is FloatKind => kind !== undefined && kind in TOLERANCE;

/** Without a type, only a fraction longer than money's, or an exponent, shows a float. */
export const looksLikeFloat = (text: string): boolean => /^-?\d*(\.\d{5,}|(\.\d+)?e[+-]?\d+)$/i.test(text);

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

function canonicalTime(text: string): string {
  return text
    .replace(/\+00(:00)?$/, "")
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "")
    .replace(/ 00:00:00$/, "");
}

/** As months and microseconds. It reads `1 year 2 mons 3 days 04:05:06`, and Spark's `1-2` and `3 04:05:06`. */
function canonicalInterval(text: string): string {
  const worded = text.replace(/^(-?)(\d+)-(\d+)$/, "$1$2 year $1$3 mon").replace(/^(-?)(\d+) (?=\d+:)/, "$1$2 day $1");
  const count = (unit: string) => Number(worded.match(new RegExp(String.raw`(-?\d+) ${unit}`))?.[1] ?? 0);
  const [clock, sign, hours = 0, minutes = 0, seconds = 0] = worded.match(/(-?)(\d+):(\d+):([\d.]+)/) ?? [];
  if (!clock && !/year|mon|day/.test(worded)) return text;
  const time = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * (sign ? -1 : 1);
  return `${count("year") * 12 + count("mon")} ${Math.round((count("day") * 86_400 + time) * 1e6)}`;
}

const LIST_PART = /"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?=[,\]])|[[\]{}]|[^\s,[\]{}][^,[\]{}]*/g;

/** The brackets and elements of `['a', 'b']`, `["a","b"]` or `{a,b}`. */
function listParts(text: string): Value[] {
  return (text.match(LIST_PART) ?? []).map((part) => {
    if (/^".*"$/s.test(part)) return part.slice(1, -1).replace(/\\(.)/gs, "$1");
    if (/^'.*'$/s.test(part)) return part.slice(1, -1).replaceAll("''", "'");
    if (/^null$/i.test(part)) return null;
    return part
      .replace("{", "[")
      .replace("}", "]")
      .replace(/^(-?\d+)(?:\.0*|(\.\d*?)0+)$/, "$1$2");
  });
}

/** One spelling per value, for the kinds that need no tolerance. */
export function canonical(value: Value, kind: ValueKind): Value {
  if (value === null) return null;
  switch (kind) {
    case "exact":
      return canonicalNumber(value);
    case "boolean":
      return value.replace(/^(1|t|true)$/i, "true").replace(/^(0|f|false)$/i, "false");
    case "time":
      return canonicalTime(value);
    case "interval":
      return canonicalInterval(value);
    case "list":
      return JSON.stringify(listParts(value));
    case "padded":
      return value.trimEnd();
    case "shuffled":
      // The separator is not known, so a joined text is compared by its characters.
      return JSON.stringify((/^[[{].*[\]}]$/s.test(value) ? listParts(value) : [...value]).sort());
    default:
      return value;
  }
}

export const toNumber = (text: string): number =>
  text.trim() === "" ? Number.NaN : Number(text.replace(/inf$/i, "Infinity"));

const significantDigits = (text: string): number => canonicalNumber(text).replace(/^-|e.*/g, "").length;

/** Whether an engine that answers with a decimal could have rounded, or cut, `expected` to it. */
function isRounded(expected: number, actual: string): boolean {
  const places = actual.match(/\.(\d+)$/)?.[1]?.length ?? 0;
  if (places < FEWEST_ROUNDED_PLACES) return false;
  const value = Number(actual);
  const lastPlaces = Math.abs(expected - value) * 10 ** places;
  const isCut = value !== 0 && Math.abs(value) < Math.abs(expected);
  return lastPlaces < (isCut ? 0.999_999 : 0.500_001);
}

function closeEnough(expected: string, actual: string, kind: FloatKind, margin: number): boolean {
  const [a, b] = [toNumber(expected), toNumber(actual)];
  if (!Number.isFinite(a) || !Number.isFinite(b))
    return a === b || [expected, actual].every((text) => /^-?nan$/i.test(text));
  const gap = Math.abs(a - b);
  if (gap > 0 && (gap <= margin || isRounded(a, actual))) return true;
  if (gap > TOLERANCE[kind] * Math.abs(a)) return false;
  const digits = [expected, actual].map(significantDigits);
  const areDecimals = Math.max(...digits) <= MOST_EXACT_DIGITS || Math.min(...digits) > DOUBLE_DIGITS;
  return (
    kind === "single" || kind === "single-sum" || !areDecimals || canonicalNumber(expected) === canonicalNumber(actual)
  );
}

/** Floats may also differ by `margin`. */
export function sameValue(expected: Value, actual: Value, kind: ValueKind, margin = 0): boolean {
  if (expected === actual) return true;
  if (expected === null || actual === null) return false;
  if (isFloatKind(kind)) return closeEnough(expected, actual, kind, margin);
  if (kind === "untyped" && [expected, actual].some(looksLikeFloat))
    return closeEnough(expected, actual, "float", margin);
  return canonical(expected, kind) === canonical(actual, kind);
}

export function sameRow(
  expected: Row,
  actual: Row,
  kinds: readonly ValueKind[],
  columns: Iterable<number> = kinds.keys(),
  margins: readonly number[] = [],
): boolean {
  for (const column of columns) {
    const kind = kinds[column] ?? "text";
    if (!sameValue(expected[column] ?? null, actual[column] ?? null, kind, margins[column])) return false;
  }
  return true;
}
