import { messageOf } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import type { Row, TableFiles, TableLayout } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import type { Client, Evidence, FillingSession, LayoutDesign, Load, Storage } from "../engine.ts";
import { explain, type Probing, probe } from "./collect-plans.ts";
import type { Connection } from "./connection.ts";
import { designTable } from "./design.ts";
import { identifier, setStatement } from "./dialect.ts";
import type { Flavor, OpenDatabase } from "./flavor.ts";
import { send } from "./http.ts";
import { loadFiles } from "./load-files.ts";
import { type Renames, renameInQuery, renamesFor, renameTable, storedName } from "./names.ts";
import { conversionsFor, stagingFor } from "./own-statement.ts";
import type { applySettings } from "./settings.ts";
import { countRows, Settling, until } from "./settle.ts";
import { storageOf } from "./storage.ts";
import { type LoadRoute, streamLoad } from "./stream-load.ts";
import { groupName } from "./table-sql.ts";

const PUBLISH_MS = 600_000;

/** A running cluster, ours or the user's. */
export interface Deployment {
  flavor: Flavor;
  version: string;
  login: Login;
  frontEndHttp: URL;
  route: LoadRoute;
  sharedData: boolean;
  /** True when nothing but this run uses it. */
  alone: boolean;
  askBackEnds?: OpenDatabase["askBackEnds"];
  resourceGroup?: string;
  cacheFolder: string;
  /** BEs' ids, in the order in which reports number them. */
  nodeIds: string[];
}

export class MppSession implements FillingSession {
  readonly settings: Record<string, string>;
  readonly defaults: Record<string, string>;
  readonly notes: string[];
  readonly drop: () => Promise<void>;
  readonly #deployment: Deployment;
  readonly #design: LayoutDesign;
  readonly #db: OpenDatabase;
  readonly #probing: Probing;
  readonly #settling: Settling;
  readonly #renames: Renames;
  /** So that a timed call does not rename again. */
  readonly #renamedQueries = new Map<string, string>();
  readonly #loaded: TableLayout[] = [];
  #labels = 0;

  constructor(
    deployment: Deployment,
    design: LayoutDesign,
    connection: Connection,
    { settings, defaults, notes, variables }: Awaited<ReturnType<typeof applySettings>>,
    drop: () => Promise<void>,
  ) {
    const { flavor, version, login, frontEndHttp, sharedData } = deployment;
    const groups = design.tables.flatMap(({ colocate }) => (colocate ? groupName(design, colocate) : []));
    this.settings = settings;
    this.defaults = defaults;
    this.notes = notes;
    this.drop = drop;
    this.#deployment = deployment;
    this.#design = design;
    this.#db = {
      connection,
      database: design.database,
      sharedData,
      askBackEnds: deployment.askBackEnds,
      get: (path, signal) => send(new URL(path, frontEndHttp), login, { signal }),
    };
    this.#probing = { flavor, db: this.#db, version, variables };
    this.#settling = new Settling(flavor, this.#db, groups, deployment.alone);
    this.#renames = renamesFor(design.tables);
  }

  async load(given: TableLayout, source: TableFiles, signal: AbortSignal): Promise<Load> {
    const table = renameTable(given, this.#renames);
    const staging = stagingFor(this.#deployment.flavor, table);
    const ms = await this.#streamLoad(given, staging?.table ?? table, source, signal);
    if (!staging) {
      this.#loaded.push(table);
      return { ms, shuffleBytes: null };
    }
    const filled = await this.fill(given, staging.select, signal);
    await this.#db.connection.rows(`DROP VIEW ${identifier(staging.table.name)}`, signal);
    await this.#db.connection.rows(`DROP TABLE ${identifier(storedName(staging.table))} FORCE`, signal);
    this.notes.push(
      `Stream Load takes no HLL values, so ${given.name} was loaded as text and then inserted. Its load time counts both.`,
    );
    return { ms: ms + filled.ms, shuffleBytes: null };
  }

  /** The time is the engine's alone: DuckDB writes each request's text beforehand, with the clock stopped. */
  async #streamLoad(given: TableLayout, table: TableLayout, source: TableFiles, signal: AbortSignal): Promise<number> {
    const { flavor, route, login, cacheFolder } = this.#deployment;
    const { database } = this.#design;
    const name = storedName(table);
    // The user's BEs may have other limits.
    if (this.#deployment.alone) await flavor.checkRows?.(given, source.files, signal);
    let ms = 0;
    const timed = async (work: () => Promise<unknown>) => {
      const start = performance.now();
      await work();
      ms += performance.now() - start;
    };
    for (const sql of designTable(flavor, this.#design, table).statements) {
      await timed(() => this.#db.connection.rows(sql, signal));
    }

    const names = table.columns.map((column) => column.name);
    const conversions = conversionsFor(flavor, table);
    const files = { files: source.files, columns: given.columns, names, conversions, cacheFolder };
    let loaded = 0;
    const failures = await loadFiles(files, signal, async (text) => {
      const label = `${database}_${++this.#labels}`;
      const arrived = async (each: AbortSignal) => (await countRows(this.#db, name, each)) >= loaded + text.rows;
      await timed(() => streamLoad(route, login, { ...text, database, table: name, label, arrived }, signal));
      loaded += text.rows;
    }).catch((error) => this.#rethrowWithFix(error));
    if (failures > 0) {
      this.notes.push(
        `The BEs ran out of memory ${plural(failures, "time")} while loading ${given.name}, so it went in smaller requests. Its load time leaves out the failed ones.`,
      );
    }
    return ms;
  }

  async fill(given: TableLayout, select: string, signal: AbortSignal): Promise<Load> {
    const table = renameTable(given, this.#renames);
    const start = performance.now();
    let written = 0;
    for (const sql of designTable(this.#deployment.flavor, this.#design, table, select).statements) {
      written = await this.#db.connection.insert(sql, signal).catch((error) => this.#rethrowWithFix(error));
    }
    // An INSERT may return once it is committed, before its rows can be read. They then appear all at once.
    const any = `SELECT 1 FROM ${identifier(storedName(table))} LIMIT 1`;
    const visible = async (each: AbortSignal) => (await this.#db.connection.rows(any, each)).length > 0;
    if (written > 0) await until("the inserted rows to appear", visible, PUBLISH_MS, signal);
    this.#loaded.push(table);
    return { ms: performance.now() - start, shuffleBytes: null };
  }

  settle(signal: AbortSignal): Promise<string[]> {
    return this.#settling.settle(this.#loaded, this.#design, signal);
  }

  recheck(signal: AbortSignal): Promise<string[]> {
    return this.#settling.recheck(signal);
  }

  async storage(given: TableLayout, signal: AbortSignal): Promise<Storage> {
    const { flavor, nodeIds } = this.#deployment;
    const table = renameTable(given, this.#renames);
    const name = storedName(table);
    const [[, definition = null] = []] = await this.#db.connection.rows(
      `SHOW CREATE TABLE ${identifier(name)}`,
      signal,
    );
    const replicas = this.#settling.reported.has(table.name) ? await flavor.tablets(this.#db, name, signal) : [];
    const groupStable = table.colocate ? this.#settling.stable.get(groupName(this.#design, table.colocate)) : undefined;
    return { ...storageOf(table, replicas, nodeIds), definition, groupStable };
  }

  query(sql: string, signal: AbortSignal) {
    return this.#db.connection.rows(this.#renamed(sql), signal);
  }

  limitQueries(seconds: number, signal: AbortSignal): Promise<void> {
    const own = Number(this.settings.query_timeout ?? seconds);
    return this.#db.connection.configure(setStatement("query_timeout", Math.min(seconds, own)), signal);
  }

  async addClient(signal: AbortSignal): Promise<Client> {
    const connection = await this.#db.connection.clone(signal);
    return { query: (sql, each) => connection.rows(this.#renamed(sql), each) };
  }

  explain(sql: string, signal: AbortSignal): Promise<Evidence> {
    return explain(this.#probing, this.#renamed(sql), signal);
  }

  probe(sql: string, signal: AbortSignal, received?: (rows: Row[]) => void): Promise<Evidence> {
    return probe({ ...this.#probing, received }, this.#renamed(sql), signal);
  }

  #rethrowWithFix(error: unknown): never {
    const fix = this.#deployment.flavor.loadFixes?.find(([message]) => message.test(messageOf(error)))?.[1];
    throw fix ? new Error(`${messageOf(error)} ${fix}`) : error;
  }

  #renamed(sql: string): string {
    const renamed = this.#renamedQueries.get(sql) ?? renameInQuery(sql, this.#renames);
    this.#renamedQueries.set(sql, renamed);
    return renamed;
  }
}
