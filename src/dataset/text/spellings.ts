import { quoteString } from "../../common/duckdb.ts";

/** One way to write values: SQL that reads the trimmed text `v`, and gives NULL for text written otherwise. */
export type Spelling = (v: string) => string;

export const matches = (v: string, pattern: string): string => `regexp_full_match(${v}, ${quoteString(pattern)})`;

const GAPS = " '’\u00a0\u202f";
export const SEPARATOR = `[.,${GAPS}]`;

/** Gives the number as plain text, with every digit. DuckDB's own options drop a separator wherever it stands. */
function numberWith(point: string, grouping: string): Spelling {
  const grouped = String.raw`[1-9]\d{0,2}([${grouping}${GAPS}]\d{3})+|[1-9]\d?([${grouping}]\d\d)+[${grouping}]\d{3}`;
  const pattern = String.raw`[+−-]?((\d+|${grouped})([${point}]\d*)?|[${point}]\d+)([eE][+-]?\d+)?`;
  return (v) =>
    `CASE WHEN ${matches(v, String.raw`-?\d+${point === "." ? String.raw`(\.\d+)?` : ""}`)} THEN ${v}
      WHEN ${matches(v, pattern)} THEN translate(${v}, ${quoteString(`${point}−${grouping}${GAPS}`)}, '.-') END`;
}

export const NUMBERS = { ".": numberWith(".", ","), ",": numberWith(",", ".") };

/** Leading zeros, telephone numbers and overlong ids: a number would lose part of them. */
export const CODE = String.raw`[+-]?0\d+([.,]\d+)?|\+\d{7,}|\d{39,}`;
const OCTET = String.raw`(1?\d?\d|2[0-4]\d|25[0-5])`;
export const IP_ADDRESS = String.raw`${OCTET}(\.${OCTET}){3}`;

export const BOOLEAN: Spelling = (v) => `CASE lower(${v}) WHEN 'true' THEN true WHEN 'false' THEN false END`;

const ISO_DAY = String.raw`\d{4}-\d\d?-\d\d?`;
const ISO_TIME = String.raw`[T ]\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?`;
const TIMES = ["", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p"];

function formatted(days: string[], shape: string): Spelling {
  const formats = days.flatMap((day) => (/%[HI]/.test(day) ? [day] : TIMES.map((time) => day + time)));
  return (v) =>
    `CASE WHEN ${matches(v, shape)} THEN CAST(try_strptime(${v}, [${formats.map(quoteString).join(", ")}]) AS TIMESTAMP) END`;
}

const separated = (...parts: string[]) => ["/", ".", "-"].map((mark) => parts.join(mark));
const YEAR_LAST = String.raw`\d\d?[/.-]\d\d?[/.-]\d{4}( .*)?`;
const MONTH_NAMED = ["%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"].flatMap((day) => [day, day.replace("%b", "%B")]);

const ISO: Spelling = (v) => `CASE WHEN ${matches(v, `${ISO_DAY}(${ISO_TIME})?`)} THEN TRY_CAST(${v} AS TIMESTAMP) END`;
const WITH_OFFSET: Spelling = (v) =>
  `CASE WHEN ${matches(v, String.raw`${ISO_DAY}${ISO_TIME}(Z| UTC|[+-]\d\d(:?\d\d)?)`)}
    THEN CAST(TRY_CAST(${v} AS TIMESTAMPTZ) AS TIMESTAMP) END`;
export const DAY_FIRST = formatted(separated("%d", "%m", "%Y"), YEAR_LAST);
export const MONTH_FIRST = formatted(separated("%m", "%d", "%Y"), YEAR_LAST);

/** Each gives a TIMESTAMP. A stated format replaces all that could be mistaken for it. */
export function dateSpellings(format?: string): Spelling[] {
  // %Y would take "24" for the year 24.
  if (format) return [formatted([format], format.includes("%Y") ? String.raw`.*\d{4}.*` : ".*"), ISO, WITH_OFFSET];
  // 2024.1.2 is more often a version than a date.
  const yearFirst = formatted(separated("%Y", "%m", "%d"), String.raw`\d{4}(/|\.\d\d\.\d\d).*`);
  const monthNamed = formatted(MONTH_NAMED, String.raw`(\d\d?[ -]\pL+[ -]|\pL+ \d\d?,? )\d{4}( .*)?`);
  return [ISO, WITH_OFFSET, yearFirst, monthNamed, DAY_FIRST, MONTH_FIRST];
}

/** For the report, on the spellings that a column's type does not show. */
export const REMARKS = new Map<Spelling | undefined, string>([
  [NUMBERS[","], "decimal comma"],
  [WITH_OFFSET, "converted to UTC"],
  [DAY_FIRST, "day first"],
  [MONTH_FIRST, "month first"],
]);

/** What a person would take for a number or a date, whether or not a spelling above reads it. */
export const NUMBER_LIKE = String.raw`[(+−-]?\p{Sc}? ?-?(\d+|\d{1,3}(${SEPARATOR}\d{3})+)([.,]\d+)?([eE][+-]?\d+)?[ \x{a0}]?[\p{Sc}%)-]?`;
const MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
export const DATE_LIKE = String.raw`(\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d|\d\d?[ -]${MONTH}[ -]\d{2,4}|${MONTH} \d\d?,? \d{4})([T ,].*)?`;
