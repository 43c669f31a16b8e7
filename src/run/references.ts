import { z } from "zod";
import type { Finding } from "../answers/check-answer.ts";
import { DUCKDB_DIALECT, duckdbReference, duckdbSource, type TimeLimit } from "../answers/duckdb-source.ts";
import { AnswerJudge, baselineColumns, referenceAround } from "../answers/judge.ts";
import { type AnswerSource, type Reference, referenceRows } from "../answers/reference.ts";
import { toCsv } from "../common/csv.ts";
import { briefMessage, type Duck, quoteIdentifier } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { rethrowFileFault } from "../common/file-fault.ts";
import { sumOf } from "../common/lists.ts";
import type { Scrub } from "../common/scrub.ts";
import type { Row } from "../common/table.ts";
import { MAX_RESULT_ROWS, TooManyRows } from "../engines/engine.ts";
import { passed } from "../record/measurement.ts";
import type { CellRecord, RunRecord, TaskRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import { type Draw, isDrawn, withDraw } from "../scenario/parameters.ts";
import { type Query, standardSql } from "../scenario/scenario.ts";
import { pinClock } from "../sql/clock.ts";
import { Draws } from "./draws.ts";
import { withFirstDraw } from "./sent-sql.ts";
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
  /** Absent for fixed parameters, and for the first draw. */
  draw?: Draw;
  cell: CellRecord;
  rows: Row[];
  /** The baseline layout on the engine that answered. */
  baseline: AnswerSource;
  /** False while other clients are being timed, when no statement may be sent for this answer alone. */
  lookUp: boolean;
}

/** The right answer to each query: DuckDB's on the source files, or else the first baseline's. */
export class References {
  readonly draws: Draws;
  readonly #record: RunRecord;
  readonly #duck: Duck;
  readonly #store: RunStore;
  readonly #limit: TimeLimit;
  readonly #signal: AbortSignal;
  readonly #judges = new Map<string, AnswerJudge>();
  /** For draws after the first, by query and values. Undefined where no reference was found. */
  readonly #drawJudges = new Map<string, AnswerJudge | undefined>();
  #drawRows = 0;
  /** The baseline's answers from before a resume. */
  readonly #earlier = new Map<string, Row[]>();

  constructor(record: RunRecord, duck: Duck, store: RunStore, signal: AbortSignal) {
    this.draws = new Draws(record, store);
    this.#record = record;
    this.#duck = duck;
    this.#store = store;
    this.#signal = signal;
    this.#limit = (work) => withTimeout(record.method.timeoutMs, signal, work);
  }

  /** For source files: draws the query's parameters, and finds the answer to the first draw. */
  async compute(query: Query, scrub: Scrub): Promise<void> {
    await this.draws.make(query, { identifier: quoteIdentifier, query: (sql) => this.#duck.rows(sql, this.#signal) });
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
  async check({ query: undrawn, draw, cell, rows, baseline, lookUp }: Answered): Promise<Finding> {
    const query = withDraw(undrawn, draw);
    const earlier = this.#earlier.get(query.name);
    if (earlier && !this.#judges.has(query.name)) await this.#adopt(query, baseline, earlier);
    const judge = draw ? await this.#judgeOfDraw(query, cell, baseline) : this.#judges.get(query.name);
    if (judge) {
      const source =
        this.#task(query).reference === "baseline"
          ? baseline
          : duckdbSource(this.#duck, this.#duckdbSql(query), this.#limit, this.#signal);
      return judge.judge(rows, source, { lookUp });
    }
    if (draw)
      return { unchecked: "For some of the drawn parameter values there was no reference answer to compare it with." };
    if (cell.variant !== this.#record.scenario.baseline)
      return { unchecked: "Neither DuckDB nor the baseline gave an answer to compare it with." };

    this.#keep(query, "baseline", await this.#adopt(query, baseline, rows), rows);
    this.#store.write(baselineFile(query), `${JSON.stringify(rows)}\n`);
    const isAlone = !this.#record.cells.some(
      (other) => other !== cell && other.task === cell.task && other.status !== "unsupported",
    );
    return isAlone ? { unchecked: "Its own answer is the reference, and there is no other to compare it with." } : {};
  }

  /** Found when first needed, as concurrent clients may never reach a draw. */
  async #judgeOfDraw(query: Query, cell: CellRecord, baseline: AnswerSource): Promise<AnswerJudge | undefined> {
    const key = JSON.stringify([query.name, query.parameters]);
    if (this.#drawJudges.has(key)) return this.#drawJudges.get(key);
    // A baseline that has failed would cost a timeout for every draw, or give a wrong reference.
    if (this.#needsBaseline(query) && !this.#baselinePassed(cell)) return undefined;
    const reference = await this.#referenceOfDraw(query, baseline);
    // Large answers are not kept for every round.
    if (this.#drawRows > MAX_RESULT_ROWS) {
      this.#drawJudges.clear();
      this.#drawRows = 0;
    }
    this.#drawRows += sumOf(reference?.groups ?? [], ({ rows }) => rows.length);
    return this.#drawJudges.set(key, reference && new AnswerJudge(reference)).get(key);
  }

  /** Also while there is no reference, as DuckDB then gave none. */
  #needsBaseline(query: Query): boolean {
    return (this.#task(query).reference ?? "baseline") === "baseline";
  }

  #baselinePassed({ target, task }: CellRecord): boolean {
    const { cells, scenario } = this.#record;
    return cells.some(
      (cell) => cell.target === target && cell.task === task && cell.variant === scenario.baseline && passed(cell),
    );
  }

  /** From the source that gave the first draw's. */
  async #referenceOfDraw(query: Query, baseline: AnswerSource): Promise<Reference | undefined> {
    const sql = this.#duckdbSql(query);
    if (this.#needsBaseline(query)) {
      const rows = await baseline.ask(baseline.sql);
      return rows && referenceAround(baseline, await baselineColumns(this.#duck, sql, rows), rows);
    }
    return duckdbReference(this.#duck, sql, this.#limit, this.#signal).catch((error) => {
      this.#signal.throwIfAborted();
      rethrowFileFault(error);
      return undefined;
    });
  }

  #duckdbSql(query: Query): string {
    const { sql, parameters } = withFirstDraw(query, this.#record);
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
    const answer = isDrawn(query) ? "The answer for the first parameter values" : "The answer";
    if (rows.every((row) => row.every((value) => value === null || Number(value) === 0)))
      task.notes.push(`${answer} is empty or all zero, so agreeing with it proves nothing.`);
  }
}
