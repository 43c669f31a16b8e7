import { type ColumnType, decimalDigits, isDecimal, isFloat, isInteger } from "../../common/table.ts";
import { MAX_DIGITS, type Reading } from "../table-options.ts";
import {
  BOOLEAN,
  CODE,
  DATE_LIKE,
  DAY_FIRST,
  dateSpellings,
  MONTH_FIRST,
  matches,
  NUMBER_LIKE,
  NUMBERS,
  type Spelling,
} from "./spellings.ts";

/** With more decimal places than this a column holds measurements, and products of DECIMALs would overflow. */
const MAX_EXACT_SCALE = 9;
const MEND = "Mend it, list it under nulls, or give the column the type VARCHAR under types.";

export interface TypedColumn {
  type: ColumnType;
  /** Absent for text. */
  read?: Spelling;
}

export interface TextColumn extends Reading {
  /** Whether `1.234` can be taken for a fraction without a telling value. */
  pointIsUsual: boolean;
  /** Throws, naming the first place of a value for which the SQL `condition` on `v` holds. */
  refuse(condition: string, problem: string): Promise<never>;
}

/** Decides a column's type from all its values, which are in the table `spelt (v, n)`, trimmed and counted. */
export class ColumnTyper {
  readonly #column: TextColumn;

  constructor(column: TextColumn) {
    this.#column = column;
  }

  async stated(type: ColumnType): Promise<TypedColumn> {
    const read = await this.#statedSpelling(type);
    const problem = `cannot be held as ${type} unchanged. Mend it, list it under nulls, or state another type.`;
    await this.#forbid(`${read("v")} IS NULL`, problem);
    return { type, read };
  }

  async inferred(): Promise<TypedColumn> {
    if (!(await this.#any("true")) || (await this.#any(matches("v", CODE)))) {
      const isDate = this.#column.options.dateFormat && (await this.#any("true")) && (await this.#date());
      return isDate ? this.#dateColumn(isDate) : { type: "VARCHAR" };
    }
    if (await this.#reads(BOOLEAN)) return { type: "BOOLEAN", read: BOOLEAN };
    const number = await this.#number();
    if (number) return this.#numberColumn(number);
    const date = await this.#date();
    if (date) return this.#dateColumn(date);

    // One odd value must not turn a column into text, which sorts and compares differently.
    if (await this.#mostly(matches("v", DATE_LIKE))) await this.#refuseDate();
    if (await this.#mostly(matches("v", NUMBER_LIKE))) await this.#refuseNumber();
    if (await this.#mostly(`${BOOLEAN("v")} IS NOT NULL`)) {
      await this.#forbid(`${BOOLEAN("v")} IS NULL`, `is neither true nor false. ${MEND}`);
    }
    return { type: "VARCHAR" };
  }

  async #statedSpelling(type: ColumnType): Promise<Spelling> {
    if (type === "BOOLEAN") return (v) => `TRY_CAST(${v} AS BOOLEAN)`;
    if (type === "DATE" || type === "TIMESTAMP") {
      const date = (await this.#date()) ?? (await this.#refuseDate());
      await this.#forbid(
        `'${type}' = 'DATE' AND ${date("v")} <> CAST(${date("v")} AS DATE)`,
        "has a time. State TIMESTAMP.",
      );
      return date;
    }
    const number = await this.#number();
    if (isFloat(type)) return (v) => `TRY_CAST(${number?.(v) ?? v} AS ${type})`;
    const plain = number ?? (await this.#refuseNumber());
    const scale = isDecimal(type) ? decimalDigits(type).scale : 0;
    const rounds = matches(plain("v"), String.raw`.*\.\d{${scale}}\d*[1-9]\d*|.*[eE].*`);
    await this.#forbid(
      rounds,
      `would be rounded as ${type}. State ${isInteger(type) ? "DECIMAL" : "more places"} or DOUBLE.`,
    );
    return (v) => `TRY_CAST(${plain(v)} AS ${type})`;
  }

  #numberSpellings(): Spelling[] {
    const { decimal } = this.#column.options;
    return decimal ? [NUMBERS[decimal]] : Object.values(NUMBERS);
  }

  async #number(): Promise<Spelling | undefined> {
    const [first, second] = await this.#fitting(this.#numberSpellings(), 2);
    if (first && second) {
      await this.#forbid(
        matches("v", this.#column.pointIsUsual ? ".*,.*" : ".*[.,].*"),
        'may have a decimal mark or a thousands separator. State decimal: "." or decimal: ",".',
      );
    }
    return first;
  }

  async #numberColumn(read: Spelling): Promise<TypedColumn> {
    const plain = read("v");
    const [wholeDigits = 0, scale = 0, exponents, beyondBigint] = await this.#figures(
      `max(length(ltrim(split_part(p, '.', 1), '+-'))), max(length(split_part(p, '.', 2))),
        count(*) FILTER (p ILIKE '%e%'), count(*) FILTER (TRY_CAST(p AS BIGINT) IS NULL)`,
      `(SELECT ${plain} AS p FROM spelt)`,
    );
    const digits = wholeDigits + scale;
    if (!exponents && scale === 0 && !beyondBigint) return { type: "BIGINT", read };
    const exact = !exponents && digits <= MAX_DIGITS;
    if (!exact || scale > MAX_EXACT_SCALE) {
      const significant = (text: string) => `trim(regexp_replace(${text}, '[eE].*|[^0-9]', '', 'g'), '0')`;
      const double = `TRY_CAST(${plain} AS DOUBLE)`;
      const printed = [`CAST(${double} AS VARCHAR)`, `printf('%.16e', ${double})`].map(significant);
      const changes = `${double} IS NULL OR ${significant(plain)} NOT IN (${printed.join(", ")})`;
      if (!(await this.#any(changes))) return { type: "DOUBLE", read };
      if (!exact)
        await this.#forbid(changes, "has more digits than DOUBLE holds. State DOUBLE or VARCHAR under types.");
    }
    return { type: `DECIMAL(${digits <= 18 ? 18 : MAX_DIGITS},${scale})`, read };
  }

  async #refuseNumber(): Promise<never> {
    const closest = await this.#closest(this.#numberSpellings());
    return this.#column.refuse(`${closest("v")} IS NULL`, `is not a plain number, in a column of numbers. ${MEND}`);
  }

  async #date(): Promise<Spelling | undefined> {
    const [first] = await this.#fitting(dateSpellings(this.#column.options.dateFormat), 1);
    if (first === DAY_FIRST && (await this.#reads(MONTH_FIRST))) {
      await this.#forbid(
        `${DAY_FIRST("v")} <> ${MONTH_FIRST("v")}`,
        'may have the day or the month first. State dateFormat, such as "%d/%m/%Y" or "%m/%d/%Y".',
      );
    }
    return first;
  }

  async #dateColumn(read: Spelling): Promise<TypedColumn> {
    const timed = await this.#any(`contains(v, ':') OR ${read("v")} <> CAST(${read("v")} AS DATE)`);
    return { type: timed ? "TIMESTAMP" : "DATE", read };
  }

  async #refuseDate(): Promise<never> {
    const closest = await this.#closest(dateSpellings(this.#column.options.dateFormat));
    const problem = `cannot be read as a date, in a column of dates. ${MEND} For another spelling, state dateFormat, such as "%d/%m/%y".`;
    return this.#column.refuse(`${closest("v")} IS NULL`, problem);
  }

  async #fitting(spellings: Spelling[], wanted: number): Promise<Spelling[]> {
    const fitting = [];
    for (const spelling of spellings)
      if (fitting.length < wanted && (await this.#reads(spelling))) fitting.push(spelling);
    return fitting;
  }

  async #closest(spellings: Spelling[]): Promise<Spelling> {
    const counts = await this.#figures(spellings.map((each) => `sum(n) FILTER (${each("v")} IS NOT NULL)`).join(", "));
    return spellings[counts.indexOf(Math.max(...counts))] as Spelling;
  }

  async #reads(spelling: Spelling): Promise<boolean> {
    return !(await this.#any(`${spelling("v")} IS NULL`));
  }

  /** Of the rows or of the distinct values, so that a frequent "n/a" is noticed too. */
  async #mostly(condition: string): Promise<boolean> {
    const shares = await this.#figures(
      `sum(n) FILTER (${condition}) / sum(n), count(*) FILTER (${condition}) / count(*)`,
    );
    return shares.some((share) => share >= 0.5);
  }

  async #forbid(condition: string, problem: string): Promise<void> {
    if (await this.#any(condition)) await this.#column.refuse(condition, problem);
  }

  async #any(condition: string): Promise<boolean> {
    const { duck, signal } = this.#column;
    return (await duck.rows(`SELECT 1 FROM spelt WHERE ${condition} LIMIT 1`, signal)).length > 0;
  }

  async #figures(list: string, from = "spelt"): Promise<number[]> {
    const [row = []] = await this.#column.duck.rows(`SELECT ${list} FROM ${from}`, this.#column.signal);
    return row.map(Number);
  }
}
