import { z } from "zod";
import type { Finding } from "../answers/check-answer.ts";
import { DUCKDB_DIALECT, duckdbReference, duckdbSource, type TimeLimit } from "../answers/duckdb-source.ts";
import { AnswerJudge, baselineColumns, referenceAround } from "../answers/judge.ts";
import { type AnswerSource, referenceRows } from "../answers/reference.ts";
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
import { pinClock } from "../sql/clock.ts";
import { withTimeout } from "./stopwatch.ts";

/** The CSV beside it is made safe for spreadsheets, and so is not exact. */
const baselineFile = (query: Query): string => `answers/${fileName(query.name)}.json`;

function storedRows(text: string, file: string): Row[] {
  try {
    return z.array(z.array(z.string().nullable())).parse(JSON.parse(text));
  } catch {
    throw new InputError(`The run's ${file} is damaged. Restore it from a copy, or start a new run.`);
  }
}

/** One answer to be checked. */
export interface Answered {
  query: Query;
  cell: CellRecord;
  rows: Row[];
  /** The baseline layout on the engine that answered. */
  baseline: AnswerSource;
  /** False while other clients are being timed, when no statement may be sent for this answer alone. */
  lookUp: boolean;
}

/** The right answer to each query: DuckDB's on the source files, or else the first baseline's. */
export class References {
  readonly #record: RunRecord;
  readonly #duck: Duck;
  readonly #store: RunStore;
  readonly #limit: TimeLimit;
  readonly #signal: AbortSignal;
  readonly #judges = new Map<string, AnswerJudge>();
  /** The baseline's answers from before a resume. */
  readonly #earlier = new Map<string, Row[]>();

  constructor(record: RunRecord, duck: Duck, store: RunStore, signal: AbortSignal) {
    this.#record = record;
    this.#duck = duck;
    this.#store = store;
    this.#signal = signal;
    this.#limit = (work) => withTimeout(record.method.timeoutMs, signal, work);
  }

  async compute(query: Query, scrub: Scrub): Promise<void> {
    const earlier = this.#store.read(baselineFile(query));
    if (earlier !== undefined) {
      const rows = storedRows(earlier, baselineFile(query));
      this.#earlier.set(query.name, rows);
      return this.#enter(query, "baseline", rows);
    }
    if (query.reference === "baseline") return;
    try {
      const reference = await duckdbReference(this.#duck, this.#duckdbSql(query), this.#limit, this.#signal);
      this.#judges.set(query.name, new AnswerJudge(reference));
      this.#keep(query, "duckdb", reference.columns, referenceRows(reference));
    } catch (error) {
      this.#signal.throwIfAborted();
      rethrowFileFault(error);
      if (error instanceof TooManyRows) throw new InputError(`Query "${query.name}": ${error.message}`);
      this.#task(query).notes.push(`DuckDB could not run this query: ${scrub(briefMessage(error))}`);
    }
  }

  /** Without a reference so far, the baseline's rows become it. */
  async check({ query, cell, rows, baseline, lookUp }: Answered): Promise<Finding> {
    const earlier = this.#earlier.get(query.name);
    if (earlier && !this.#judges.has(query.name)) await this.#adopt(query, baseline, earlier);
    const judge = this.#judges.get(query.name);
    if (judge) {
      const source =
        this.#task(query).reference === "baseline"
          ? baseline
          : duckdbSource(this.#duck, this.#duckdbSql(query), this.#limit, this.#signal);
      return judge.judge(rows, source, { lookUp });
    }
    if (cell.variant !== this.#record.scenario.baseline)
      return { unchecked: "Neither DuckDB nor the baseline gave an answer to compare it with." };

    this.#keep(query, "baseline", await this.#adopt(query, baseline, rows), rows);
    this.#store.write(baselineFile(query), `${JSON.stringify(rows)}\n`);
    const isAlone = !this.#record.cells.some(
      (other) => other !== cell && other.task === cell.task && other.status !== "unsupported",
    );
    return isAlone ? { unchecked: "Its own answer is the reference, and there is no other to compare it with." } : {};
  }

  #duckdbSql({ sql, parameters }: Query): string {
    return pinClock(standardSql(sql, parameters), this.#record.startedAt, DUCKDB_DIALECT);
  }

  #task(query: Query): TaskRecord {
    return this.#record.tasks.find(({ name }) => name === query.name) as TaskRecord;
  }

  /** Makes the baseline's rows the reference, and gives the names of their columns. */
  async #adopt(query: Query, baseline: AnswerSource, rows: Row[]): Promise<string[]> {
    const columns = await baselineColumns(this.#duck, this.#duckdbSql(query), rows);
    const reference = await referenceAround(baseline, columns, rows);
    this.#judges.set(query.name, new AnswerJudge(reference));
    return reference.columns;
  }

  #keep(query: Query, source: TaskRecord["reference"], columns: string[], rows: Row[]): void {
    const task = this.#task(query);
    task.answer = `answers/${fileName(query.name)}.csv`;
    this.#store.write(task.answer, toCsv([columns, ...rows]));
    this.#enter(query, source, rows);
  }

  #enter(query: Query, source: TaskRecord["reference"], rows: Row[]): void {
    const task = this.#task(query);
    task.reference = source;
    if (source === "baseline")
      task.notes.push("Answers are checked against the baseline's, so a fault that all layouts share goes unseen.");
    if (rows.every((row) => row.every((value) => value === null || Number(value) === 0)))
      task.notes.push("The answer is empty or all zero, so agreeing with it proves nothing.");
  }
}
