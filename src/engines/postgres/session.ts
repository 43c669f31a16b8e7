import { EngineFailure } from "../../common/errors.ts";
import { sumOf } from "../../common/lists.ts";
import type { Row, TableFiles, TableLayout } from "../../common/table.ts";
import type { Client, Evidence, FillingSession, LayoutDesign, Load, Storage } from "../engine.ts";
import { type Connection, ConnectionLost } from "../row-servers/connection.ts";
import type { Server } from "../row-servers/server.ts";
import type { ServerSet } from "../row-servers/server-set.ts";
import { definitionOf, readRows, TREE } from "./catalog.ts";
import { collectEvidence } from "./collect-plans.ts";
import { copyBatches } from "./copy-text.ts";
import { identifier, qualified } from "./names.ts";
import { ReadOnlyConnection } from "./read-only-connection.ts";
import { foreignSettings, sessionSettings, setStatements, shownForeignSettings } from "./settings.ts";
import * as sql from "./sql.ts";

/** What a user may set and bears on plans or speed. The others include paths and hosts. */
const TUNING = `context = 'user' AND vartype <> 'string' AND category ~ '^(Query Tuning|Resource Usage)'`;

async function runAll(connection: Connection, statements: string[], signal: AbortSignal): Promise<void> {
  for (const statement of statements) await connection.run(statement, signal);
}

function clientOn(reader: ReadOnlyConnection): Required<Client> {
  return {
    prepare: (signal) => reader.prepare(signal).catch(blameServer),
    query: (statement, signal) =>
      reader.run(statement, signal, (connection) => readRows(connection, statement, signal)).catch(blameServer),
    idle: () => reader.idle(),
  };
}

/** A restart of the server says nothing against this layout, and a resume connects again. */
function blameServer(error: unknown): never {
  throw error instanceof ConnectionLost ? new EngineFailure(error.message) : error;
}

/** Waits for all, so that nothing is still at work when the first failure is thrown. */
async function together(work: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function timed(work: () => Promise<unknown>): Promise<Load> {
  const started = performance.now();
  await work();
  return { ms: performance.now() - started, shuffleBytes: null };
}

/**
 * A layout is a schema in a database of the same name, on every server. One that is filled on the server is a schema
 * in the database that holds its source, since no statement can read two databases.
 */
export class PostgresSession implements FillingSession {
  settings: Record<string, string> = {};
  defaults: Record<string, string> = {};
  readonly notes = [];
  readonly #design: LayoutDesign;
  readonly #servers: ServerSet;
  readonly #placement: sql.Placement;
  readonly #cacheFolder: string;
  readonly #connections: Connection[] = [];
  readonly #loaded: TableLayout[] = [];
  readonly #allowed = new Set<string>();
  #admin!: Connection;
  #reader!: Connection;
  /** The only way by which users' SQL reaches `#reader`. */
  #readOnly!: ReadOnlyConnection;
  #limitSeconds?: number;
  #shards: Connection[] = [];
  /** True while it has a schema in a database that is not ours, which stopping the servers would leave behind. */
  ownsSchema = false;

  constructor(design: LayoutDesign, servers: ServerSet, cacheFolder: string) {
    this.#design = { ...design, nodes: servers.nodes };
    this.#servers = servers;
    this.#cacheFolder = cacheFolder;
    this.#placement = sql.placementOf(this.#design);
  }

  /** The connections to where the rows are, by shard. */
  get #stores(): Connection[] {
    return this.#shards.length > 0 ? this.#shards : [this.#admin];
  }

  async #connect(server: Server, signal: AbortSignal): Promise<Connection> {
    const { fills, database, settings } = this.#design;
    const connection = await server.connect(fills ? undefined : database, signal);
    this.#connections.push(connection);
    // It will sit idle for as long as the other layouts take to load.
    await runAll(connection, ["SET idle_session_timeout = 0", ...setStatements(settings)], signal);
    return connection;
  }

  async #connectReader(signal: AbortSignal): Promise<Connection> {
    const connection = await this.#connect(this.#servers.coordinator, signal);
    await connection.run(sql.useSchema(this.#design), signal);
    if (this.#limitSeconds) await connection.limitQueries(this.#limitSeconds, signal);
    return connection;
  }

  async open(signal: AbortSignal): Promise<void> {
    const { database, fills, settings } = this.#design;
    const { coordinator, shards } = this.#servers;
    if (!fills) await together([coordinator, ...shards].map((server) => server.createDatabase(database, signal)));
    this.#admin = await this.#connect(coordinator, signal);
    for (const shard of shards) this.#shards.push(await this.#connect(shard, signal));
    this.ownsSchema = Boolean(fills);
    for (const each of [this.#admin, ...this.#shards]) await each.run(sql.createSchema(this.#placement), signal);
    const links = shards.flatMap(({ peer }, shard) =>
      sql.createServer(this.#design, shard, { ...peer, dbname: database }),
    );
    if (links.length > 0) await runAll(this.#admin, [sql.CREATE_EXTENSION, ...links], signal);

    this.#reader = await this.#connectReader(signal);
    this.#readOnly = new ReadOnlyConnection(this.#reader, this.#allowed);
    const read = async (select: string, ...parameters: string[]) =>
      Object.fromEntries(await this.#reader.query(select, signal, parameters));
    this.defaults = await read(`SELECT name, reset_val || coalesce(' ' || unit, '') FROM pg_settings WHERE ${TUNING}`);
    this.settings = {
      ...(await read(
        `SELECT name, current_setting(name) FROM pg_settings
        WHERE (${TUNING} AND setting <> boot_val) OR lower(name) IN (SELECT lower(json_array_elements_text($1)))`,
        JSON.stringify(sessionSettings(settings).map(([name]) => name)),
      )),
      ...Object.fromEntries(shards.length > 0 ? shownForeignSettings(settings) : []),
    };
  }

  #onStores(statements: (shard: number) => string[], signal: AbortSignal): Promise<void> {
    return together(this.#stores.map((connection, shard) => runAll(connection, statements(shard), signal)));
  }

  #build(table: TableLayout, addRows: () => Promise<unknown>, signal: AbortSignal): Promise<Load> {
    return timed(async () => {
      await this.#onStores((shard) => sql.createStored(table, this.#placement, shard), signal);
      if (this.#placement.shards > 0) await runAll(this.#admin, sql.createForeign(table, this.#placement), signal);
      await addRows();
      await this.#onStores((shard) => sql.createIndexes(table, this.#placement, shard), signal);
      this.#loaded.push(table);
    });
  }

  /** Straight to the shards: through the coordinator, PostgreSQL 15 would send an INSERT for each row. */
  load(table: TableLayout, { files }: TableFiles, signal: AbortSignal): Promise<Load> {
    const placement = this.#placement;
    const targets = placement.shards > 0 ? sql.piecesOf(table, placement) : [{ name: table.name, index: 0, shard: 0 }];
    const send = async ({ name, shard }: sql.Piece, text = "") => {
      if (text) await this.#stores[shard]?.copy(sql.copyInto(placement, name), [text], signal);
    };
    const copy = async () => {
      // The next batch is made while the servers take this one.
      let sending = Promise.resolve();
      try {
        for await (const texts of copyBatches(table, files, targets.length, this.#cacheFolder, signal)) {
          await sending;
          sending = together(targets.map((target) => send(target, texts[target.index])));
          sending.catch(() => {});
        }
      } finally {
        await sending;
      }
    };
    return this.#build(table, copy, signal);
  }

  fill(table: TableLayout, select: string, signal: AbortSignal): Promise<Load> {
    return this.#build(table, () => this.#admin.run(sql.insertInto(table, this.#placement, select), signal), signal);
  }

  async settle(signal: AbortSignal): Promise<string[]> {
    const placement = this.#placement;
    await this.#onStores((shard) => this.#loaded.flatMap((table) => sql.vacuumStored(table, placement, shard)), signal);
    if (placement.shards === 0) return [];
    for (const table of this.#loaded) await this.#admin.run(sql.analyzeForeign(table, placement), signal);
    return [];
  }

  async storage(table: TableLayout, signal: AbortSignal): Promise<Storage> {
    const placement = this.#placement;
    const tablets = [];
    for (const { name, shard } of sql.piecesOf(table, placement)) {
      const piece = qualified(placement.schema, name);
      const figures = `${TREE} SELECT (SELECT count(*) FROM ${piece}), sum(pg_total_relation_size(oid)) FROM tree`;
      const [[rows, bytes] = []] = await (this.#stores[shard] as Connection).query(figures, signal, [piece]);
      tablets.push({ node: shard, rows: Number(rows), bytes: Number(bytes) });
    }
    const buckets = sql.bucketCount(table, placement);
    return {
      bytes: sumOf(tablets, ({ bytes }) => bytes),
      definition: await this.#readOnly.transaction(signal, (reader) =>
        definitionOf(reader, identifier(table.name), signal),
      ),
      buckets,
      bucketRows: buckets ? tablets.map(({ rows }) => rows) : null,
      tablets,
    };
  }

  prepare(signal: AbortSignal): Promise<void> {
    return clientOn(this.#readOnly).prepare(signal);
  }

  query(statement: string, signal: AbortSignal): Promise<Row[]> {
    return clientOn(this.#readOnly).query(statement, signal);
  }

  idle(): Promise<void> {
    return this.#readOnly.idle();
  }

  async limitQueries(seconds: number, signal: AbortSignal): Promise<void> {
    this.#limitSeconds = seconds;
    // A setting that is made inside a transaction would be rolled back with it.
    await this.idle();
    await this.#reader.limitQueries(seconds, signal);
  }

  async addClient(signal: AbortSignal): Promise<Client> {
    return clientOn(new ReadOnlyConnection(await this.#connectReader(signal), this.#allowed));
  }

  #evidence(statement: string, run: boolean, signal: AbortSignal): Promise<Evidence> {
    const fetchSize = Number(new Map(foreignSettings(this.#design.settings)).get("fetch_size"));
    return this.#readOnly.run(statement, signal, (coordinator) =>
      collectEvidence({ coordinator, shards: this.#shards, fetchSize }, statement, run, signal),
    );
  }

  explain(statement: string, signal: AbortSignal): Promise<Evidence> {
    return this.#evidence(statement, false, signal);
  }

  probe(statement: string, signal: AbortSignal): Promise<Evidence> {
    return this.#evidence(statement, true, signal);
  }

  async drop(): Promise<void> {
    const { database, fills } = this.#design;
    const { coordinator, shards } = this.#servers;
    for (const connection of this.#connections.splice(0)) connection.close();
    if (!fills) return together([coordinator, ...shards].map((server) => server.databases.drop(database)));
    if (this.ownsSchema) await dropSchema(coordinator, database);
    this.ownsSchema = false;
  }
}

const DROP_MS = 60_000;

/**
 * On a connection of its own, so that it works after an abort. Never with CASCADE, which would take along a view that
 * the user has built on a kept table.
 */
export async function dropSchema(server: Server, schema: string): Promise<void> {
  const signal = AbortSignal.timeout(DROP_MS);
  using connection = await server.connect(undefined, signal);
  const tables = await connection.query(
    "SELECT oid::regclass FROM pg_class WHERE relnamespace = to_regnamespace($1) AND relkind IN ('r', 'p')",
    signal,
    [identifier(schema)],
  );
  const dropTables = tables.length > 0 ? `DROP TABLE ${tables.join(", ")}; ` : "";
  await connection.run(dropTables + sql.dropSchema(schema), signal);
}
