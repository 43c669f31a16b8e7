import { quoteString } from "../../common/duckdb.ts";
import { InputError } from "../../common/errors.ts";
import type { Reading } from "../table-options.ts";
import type { Spelling } from "./spellings.ts";
import { readLines, type TextFile } from "./text-file.ts";

export const trimmed = (field: string): string => `nullif(trim(${field}, ' \t\u00a0'), '')`;

export type ColumnValues = Awaited<ReturnType<typeof columnValues>>;

/**
 * Puts the distinct values of a column of the view `fields` in the table `distinct_values (v, n)`, trimmed and counted, and
 * answers questions about them. Conditions are SQL on `v`.
 */
export async function columnValues(name: string, field: string, files: TextFile[], reading: Reading) {
  const { duck, options, textIfUnsure, signal } = reading;
  await duck.run(
    `CREATE OR REPLACE TABLE distinct_values AS SELECT ${trimmed(field)} AS v, n
      FROM (SELECT ${field}, count(*) AS n FROM fields GROUP BY ${field}) WHERE v IS NOT NULL`,
    signal,
  );
  const firstRow = async (sql: string) => (await duck.rows(`${sql} LIMIT 1`, signal))[0] ?? [];
  const figures = async (list: string, from = "distinct_values") =>
    (await firstRow(`SELECT ${list} FROM ${from}`)).map(Number);
  const some = async (condition: string) =>
    (await firstRow(`SELECT 1 FROM distinct_values WHERE ${condition}`)).length > 0;
  const every = async (condition: string) => !(await some(`NOT (${condition})`));

  /** Names the file, line and text of the first value that meets the condition. */
  async function refuse(condition: string, problem: string): Promise<never> {
    const values = `SELECT ${trimmed(field)} AS v, part, position FROM fields`;
    const [found, part, position] = await firstRow(
      `FROM (${values}) WHERE v IS NOT NULL AND (${condition}) ORDER BY part, position`,
    );
    const value = String(found);
    const { file, skip } = files[Number(part)] as TextFile;
    // Empty lines and quoted line breaks put a row below the line that its number suggests.
    const earliest = skip + Number(position) + 1;
    const [line] = await firstRow(
      `SELECT min(number) FROM (SELECT line, row_number() OVER () AS number FROM ${readLines(file, options)})
        WHERE number >= ${earliest} AND contains(line, ${quoteString(value.split(/["\r\n]/)[0] ?? "")})`,
    );
    throw new InputError(
      `${file}:${line ?? earliest}: ${JSON.stringify(value.slice(0, 80))} in column "${name}" ${problem}`,
    );
  }

  return {
    options,
    textIfUnsure,
    delimiter: files.every(({ delimiter }) => delimiter === files[0]?.delimiter) ? files[0]?.delimiter : undefined,
    figures,
    some,
    every,
    /** Of the rows or of the distinct values, so that a frequent "n/a" is noticed too. */
    async mostly(condition: string) {
      const shares = await figures(`sum(n) FILTER (${condition}) / sum(n), count(*) FILTER (${condition}) / count(*)`);
      return shares.some((share) => share >= 0.5);
    },
    /** The spellings that read every value. */
    async fitting(spellings: Spelling[]) {
      const found = [];
      for (const read of spellings) if (await every(`${read("v")} IS NOT NULL`)) found.push(read);
      return found;
    },
    async forbid(condition: string, problem: string) {
      if (await some(condition)) await refuse(condition, problem);
    },
    /** Refuses the first value that the commonest of the spellings cannot read. */
    async refuseOdd(spellings: Spelling[], problem: string): Promise<never> {
      const counts = await figures(spellings.map((read) => `sum(n) FILTER (${read("v")} IS NOT NULL)`).join(", "));
      const commonest = spellings[counts.indexOf(Math.max(...counts))] as Spelling;
      return refuse(`${commonest("v")} IS NULL`, problem);
    },
  };
}
