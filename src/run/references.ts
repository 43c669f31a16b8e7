import { z } from "zod";
import { checkAnswer } from "../answers/check-answer.ts";
import { baselineReference, duckdbReference, type Reference, referenceRows } from "../answers/reference.ts";
import { toCsv } from "../common/csv.ts";
import { briefMessage, type Duck } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { rethrowFileFault } from "../common/file-fault.ts";
import type { Scrub } from "../common/scrub.ts";
import type { Row } from "../common/table.ts";
import { TooManyRows } from "../engines/engine.ts";
import type { CellRecord, RunRecord, TaskRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import { type Query, standardSql } from "../scenario/scenario.ts";
import { isSymbol, tokenize } from "../sql/tokens.ts";
import { withTimeout } from "./stopwatch.ts";

const duckdbSql = (query: Query): string => standardSql(query.sql, query.parameters);
/** The CSV beside it is made safe for spreadsheets, and so is not exact. */
const baselineFile = (query: Query): string => `answers/${fileName(query.name)}.json`;

/** The first call of a function such as `approx_count_distinct`, which has no one right value. */
function estimatorIn(sql: string): string | undefined {
  const tokens = tokenize(sql);
  return tokens.find(({ kind, text }, at) => kind === "word" && /^approx_/i.test(text) && isSymbol(tokens[at + 1], "("))
    ?.text;
}

function storedRows(text: string, file: string): Row[] {
  try {
    return z.array(z.array(z.string().nullable())).parse(JSON.parse(text));
  } catch {
    throw new InputError(`The run's ${file} is damaged. Restore it from a copy, or start a new run.`);
  }
}

/** The right answer to each query: DuckDB's on the source files, or else the first baseline's. */
export class References {
  readonly #record: RunRecord;
  readonly #duck: Duck;
  readonly #store: RunStore;
  readonly #known = new Map<string, Reference>();

  constructor(record: RunRecord, duck: Duck, store: RunStore) {
    this.#record = record;
    this.#duck = duck;
    this.#store = store;
  }

  async compute(query: Query, signal: AbortSignal, scrub: Scrub): Promise<void> {
    const earlier = this.#store.read(baselineFile(query));
    if (earlier !== undefined) {
      const rows = storedRows(earlier, baselineFile(query));
      return this.#adopt(query, "baseline", await baselineReference(this.#duck, duckdbSql(query), rows));
    }
    if (query.reference === "baseline") return;
    const estimator = estimatorIn(duckdbSql(query));
    if (estimator)
      return void this.#task(query).notes.push(`DuckDB's ${estimator} estimates differently from an engine's.`);
    try {
      const { timeoutMs } = this.#record.method;
      this.#adopt(
        query,
        "duckdb",
        await withTimeout(timeoutMs, signal, (each) => duckdbReference(this.#duck, duckdbSql(query), each)),
      );
    } catch (error) {
      signal.throwIfAborted();
      rethrowFileFault(error);
      if (error instanceof TooManyRows) throw new InputError(`Query "${query.name}": ${error.message}`);
      this.#task(query).notes.push(`DuckDB could not run this query: ${scrub(briefMessage(error))}`);
    }
  }

  /** How the rows are wrong, if they are. Without a reference so far, the baseline's rows become it. */
  async check(query: Query, cell: CellRecord, rows: Row[]): Promise<string | undefined> {
    const reference = this.#known.get(query.name);
    if (reference) return checkAnswer(reference, rows);
    if (cell.variant !== this.#record.scenario.baseline) {
      throw new Error("Its answer cannot be checked, as neither DuckDB nor the baseline gave one.");
    }
    this.#adopt(query, "baseline", await baselineReference(this.#duck, duckdbSql(query), rows));
    this.#store.write(baselineFile(query), `${JSON.stringify(rows)}\n`);
    return undefined;
  }

  #task(query: Query): TaskRecord {
    return this.#record.tasks.find(({ name }) => name === query.name) as TaskRecord;
  }

  #adopt(query: Query, source: TaskRecord["reference"], reference: Reference): void {
    const task = this.#task(query);
    const rows = referenceRows(reference);
    this.#known.set(query.name, reference);
    task.reference = source;
    task.answer = `answers/${fileName(query.name)}.csv`;
    this.#store.write(task.answer, toCsv([reference.columns, ...rows]));
    if (source === "baseline")
      task.notes.push("Answers are checked against the baseline's, so a fault that all layouts share goes unseen.");
    if (rows.every((row) => row.every((value) => value === null || Number(value) === 0)))
      task.notes.push("The answer is empty or all zero, so agreeing with it proves nothing.");
    if (reference.groups.some(({ open }) => open))
      task.notes.push(
        `Rows that may tie at the LIMIT are checked by their ${reference.keyColumns.length > 0 ? "sort keys and " : ""}count only.`,
      );
  }
}
