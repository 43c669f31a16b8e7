import { type Duck, quoteString } from "../common/duckdb.ts";
import { rethrowFileFault } from "../common/file-fault.ts";
import type { Row } from "../common/table.ts";
import { MAX_RESULT_ROWS, resultMeter, TooManyRows } from "../engines/engine.ts";
import {
  type AnswerSource,
  MAX_TIES,
  type Reference,
  referenceFromAnswer,
  referenceRows,
  widenedReference,
} from "./reference.ts";
import { describeAnswer } from "./shape.ts";

export const DUCKDB_DIALECT = { string: quoteString, instantType: "TIMESTAMPTZ" };

/** Runs one statement's work under its timeout. */
export type TimeLimit = <T>(work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

async function read(duck: Duck, sql: string, maxRows: number, limit: TimeLimit): Promise<Row[]> {
  const fits = resultMeter(maxRows);
  const check = (row: Row) => {
    if (!fits(row)) throw new TooManyRows();
  };
  return (await limit((signal) => duck.read(sql, maxRows, signal, check))).rows;
}

/** `interruption` tells the end of the run from the failure of a statement. */
export function duckdbSource(duck: Duck, sql: string, limit: TimeLimit, interruption: AbortSignal): AnswerSource {
  return {
    sql,
    dialect: DUCKDB_DIALECT,
    // There is room for the rows that an OFFSET skips, and for those that tie at a LIMIT.
    ask: (statement) =>
      read(duck, statement, MAX_RESULT_ROWS + 2 * MAX_TIES, limit).catch((error) => {
        interruption.throwIfAborted();
        rethrowFileFault(error);
        return undefined;
      }),
  };
}

/** DuckDB's answer, widened to every row that ties at a LIMIT. Throws when DuckDB cannot run the query. */
export async function duckdbReference(
  duck: Duck,
  sql: string,
  limit: TimeLimit,
  interruption: AbortSignal,
): Promise<Reference> {
  const source = duckdbSource(duck, sql, limit, interruption);
  const columns = await describeAnswer(duck, sql);
  const answer = () => read(duck, sql, MAX_RESULT_ROWS, limit);
  const reference =
    (await widenedReference(source, columns, answer)) ?? referenceFromAnswer(source, columns, await answer());
  if (referenceRows(reference).length > MAX_RESULT_ROWS) throw new TooManyRows();
  return reference;
}
