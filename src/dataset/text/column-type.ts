import { type ColumnType, decimalDigits, isDecimal, isFloat, isInteger, isTime } from "../../common/table.ts";
import { MAX_DIGITS } from "../table-options.ts";
import type { ColumnValues } from "./column-values.ts";
import {
  BOOLEAN,
  CODE,
  DATE_LIKE,
  DAY_FIRST,
  dateSpellings,
  IP_ADDRESS,
  MONTH_FIRST,
  matches,
  NUMBER_LIKE,
  NUMBERS,
  SEPARATOR,
  type Spelling,
} from "./spellings.ts";

/** With more decimal places than this a column holds measurements, and products of DECIMALs would overflow. */
const MAX_EXACT_SCALE = 9;
const FIX = "Correct it, list it under nulls, or give the column the type VARCHAR under types.";
const NOT_A_NUMBER = `is not a plain number, in a column of numbers. ${FIX}`;
const NOT_A_DATE = `cannot be read as a date, in a column of dates. ${FIX} For another spelling, state dateFormat, such as "%d/%m/%y".`;

export interface TypedColumn {
  type: ColumnType;
  /** Absent for text. */
  read?: Spelling;
  /** True for text that could also be numbers. */
  unsure?: boolean;
}

const numberSpellings = ({ options: { decimal } }: ColumnValues) =>
  decimal ? [NUMBERS[decimal]] : Object.values(NUMBERS);

async function findNumbers(values: ColumnValues): Promise<Spelling | undefined> {
  const [first, second] = await values.fitting(numberSpellings(values));
  if (second) {
    const problem = 'may have a decimal mark or a thousands separator. State decimal: "." or decimal: ",".';
    await values.forbid(matches("v", values.delimiter === "," ? ".*,.*" : ".*[.,].*"), problem);
  }
  return first;
}

async function findDates(values: ColumnValues): Promise<Spelling | undefined> {
  const [first, second] = await values.fitting(dateSpellings(values.options.dateFormat));
  if (first === DAY_FIRST && second === MONTH_FIRST) {
    const problem = 'may have the day or the month first. State dateFormat, such as "%d/%m/%Y" or "%m/%d/%Y".';
    await values.forbid(`${DAY_FIRST("v")} <> ${MONTH_FIRST("v")}`, problem);
  }
  return first;
}

/** A condition for values that `read` takes for numbers, but that could as well be codes or lists. */
async function codeLike(values: ColumnValues, read: Spelling): Promise<string | undefined> {
  if (await values.every(matches("v", String.raw`-?\d+`))) return undefined;
  const { decimal } = values.options;
  const hasFraction = await values.some(`contains(${read("v")}, '.')`);
  const longGroups = matches("v", String.raw`\d+(${SEPARATOR}\d+){2,}`);
  const withPlus = matches("v", String.raw`\+\d+`);
  const endsInZero = matches("v", String.raw`\d+\.\d*[1-9]0+`);
  const withShorterFraction = `SELECT split_part(v, '.', 1) AS whole FROM distinct_values WHERE contains(v, '.')
    GROUP BY whole HAVING min(length(v)) < max(length(v)) FILTER (${endsInZero})`;
  const codePatterns = [
    // 1,2. Spreadsheets that write decimal commas also write semicolons.
    !decimal && read === NUMBERS[","] && values.delimiter !== ";" && matches("v", ".*[.,].*"),
    // 101,102,103 and 555 123 456
    !hasFraction && (!decimal || (await values.every(longGroups))) && matches("v", `.*${SEPARATOR}.*`),
    // 1E5
    !hasFraction && matches("v", String.raw`\d+[eE]\d+`),
    // +49
    (await values.every(withPlus)) && withPlus,
    // 1.10 beside 1.9, as versions are written. A program pads all its numbers or none.
    hasFraction && `${endsInZero} AND split_part(v, '.', 1) IN (${withShorterFraction})`,
  ];
  for (const pattern of codePatterns) if (pattern && (await values.some(pattern))) return pattern;
  return undefined;
}

async function numberType(values: ColumnValues, read: Spelling): Promise<ColumnType> {
  const plain = read("v");
  const [wholeDigits = 0, scale = 0, exponents, beyondBigint] = await values.figures(
    `max(length(ltrim(split_part(p, '.', 1), '+-'))), max(length(split_part(p, '.', 2))),
      count(*) FILTER (p ILIKE '%e%'), count(*) FILTER (TRY_CAST(p AS BIGINT) IS NULL)`,
    `(SELECT ${plain} AS p FROM distinct_values)`,
  );
  const digits = wholeDigits + scale;
  if (!exponents && scale === 0 && !beyondBigint) return "BIGINT";
  const exact = !exponents && digits <= MAX_DIGITS;
  if (!exact || scale > MAX_EXACT_SCALE) {
    const significant = (text: string) => `trim(regexp_replace(${text}, '[eE].*|[^0-9]', '', 'g'), '0')`;
    const double = `TRY_CAST(${plain} AS DOUBLE)`;
    const printed = [`CAST(${double} AS VARCHAR)`, `printf('%.16e', ${double})`].map(significant);
    const changes = `${double} IS NULL OR ${significant(plain)} NOT IN (${printed.join(", ")})`;
    if (!(await values.some(changes))) return "DOUBLE";
    if (!exact) await values.forbid(changes, "has more digits than DOUBLE holds. State DOUBLE or VARCHAR under types.");
  }
  return `DECIMAL(${digits <= 18 ? 18 : MAX_DIGITS},${scale})`;
}

const hasTime = (read: Spelling) => `${read("v")} <> CAST(${read("v")} AS DATE)`;

/** Every value has a say. DuckDB's own detection rounds long numbers, and guesses the order of day and month. */
export async function inferType(values: ColumnValues): Promise<TypedColumn> {
  // An empty column is text by this test too.
  if (await values.every(matches("v", IP_ADDRESS))) return { type: "VARCHAR" };
  if (await values.every(`${BOOLEAN("v")} IS NOT NULL`)) return { type: "BOOLEAN", read: BOOLEAN };
  const isCode = await values.some(matches("v", CODE));
  const number = !isCode && (await findNumbers(values));
  if (number) {
    const pattern = await codeLike(values, number);
    if (!pattern) return { type: await numberType(values, number), read: number };
    if (values.textIfUnsure) return { type: "VARCHAR", unsure: true };
    await values.forbid(pattern, "may be a number, or a code or a list. State VARCHAR or a number type under types.");
  }
  const date = await findDates(values);
  if (date)
    return { type: (await values.some(`contains(v, ':') OR ${hasTime(date)}`)) ? "TIMESTAMP" : "DATE", read: date };
  if (isCode) return { type: "VARCHAR" };

  // One odd value must not turn a column into text, which sorts and compares differently.
  const dates = dateSpellings(values.options.dateFormat);
  if (await values.mostly(matches("v", DATE_LIKE))) await values.refuseOdd(dates, NOT_A_DATE);
  if (await values.mostly(matches("v", NUMBER_LIKE))) await values.refuseOdd(numberSpellings(values), NOT_A_NUMBER);
  if (await values.mostly(`${BOOLEAN("v")} IS NOT NULL`))
    await values.refuseOdd([BOOLEAN], `is neither true nor false. ${FIX}`);
  return { type: "VARCHAR" };
}

async function spellingOf(values: ColumnValues, type: ColumnType): Promise<Spelling> {
  if (type === "BOOLEAN") return (v) => v;
  if (isTime(type)) {
    const date =
      (await findDates(values)) ?? (await values.refuseOdd(dateSpellings(values.options.dateFormat), NOT_A_DATE));
    if (type === "DATE") await values.forbid(hasTime(date), "has a time. State TIMESTAMP.");
    return date;
  }
  const number = await findNumbers(values);
  if (isFloat(type)) return number ?? ((v) => v);
  const plain = number ?? (await values.refuseOdd(numberSpellings(values), NOT_A_NUMBER));
  const scale = isDecimal(type) ? decimalDigits(type).scale : 0;
  const rounds = matches(plain("v"), String.raw`.*\.\d{${scale}}\d*[1-9]\d*|.*[eE].*`);
  await values.forbid(
    rounds,
    `would be rounded as ${type}. State ${isInteger(type) ? "DECIMAL" : "more places"} or DOUBLE.`,
  );
  return plain;
}

/** Refuses a type that would change a value. */
export async function statedType(values: ColumnValues, type: ColumnType): Promise<TypedColumn> {
  const read = await spellingOf(values, type);
  const problem = `cannot be held as ${type} unchanged. Correct it, list it under nulls, or state another type.`;
  await values.forbid(`TRY_CAST(${read("v")} AS ${type}) IS NULL`, problem);
  return { type, read };
}
