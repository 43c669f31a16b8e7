import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { unlessAborted } from "../../../cluster/waiting.ts";
import { quoteIdentifier as identifier } from "../../../common/duckdb.ts";
import { messageOf } from "../../../common/errors.ts";
import type { Row } from "../../../common/table.ts";
import { CONNECT_MS, type Login, type LoginRefusal } from "../../connecting/sign-in.ts";
import { parseDatabaseName } from "../../database-name.ts";
import type { AnswerType, Protocol, RawConnection, SendOptions } from "../../row-servers/protocol.ts";
import { tabText } from "../../row-servers/tab-text.ts";

const SESSION = [
  "TimeZone=UTC",
  "DateStyle=ISO,YMD",
  "extra_float_digits=1",
  "standard_conforming_strings=on",
  "client_encoding=UTF8",
];
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const REPORTED =
  "shared_buffers work_mem effective_cache_size random_page_cost max_parallel_workers_per_gather max_connections jit fsync";
const asText = (text: string) => text;

class CleartextAsked extends Error {
  constructor() {
    super("The server asked for the password in cleartext.");
  }
}

/** Class 57P is a server that is stopping or starting. */
const isAnswer = (error: unknown): boolean => error instanceof pg.DatabaseError && !error.code?.startsWith("57P");

export function refusalOf(error: unknown): LoginRefusal | undefined {
  const { code = "" } = error as { code?: string };
  if (error instanceof CleartextAsked) return "cleartext";
  if (messageOf(error) === "The server does not support SSL connections") return "no TLS";
  if (code === "28P01" || messageOf(error).includes("client password must be")) return "bad login";
  return /CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_/.test(code) ? "bad TLS" : undefined;
}

export class PgConnection implements RawConnection {
  id = 0;
  readonly #client: pg.Client;
  readonly #broken = new AbortController();
  readonly broken = this.#broken.signal;

  private constructor({ tls, password, refusesCleartext, ...login }: Login, database: string) {
    // Whatever is left out or empty here, `pg` takes from the PG… variables and ~/.pgpass.
    const unset = { replication: "false", sslnegotiation: "postgres", client_encoding: "utf8" } as const;
    // A role's own search path names schemas that our databases lack.
    const session = parseDatabaseName(database) ? [...SESSION, "search_path=public"] : SESSION;
    this.#client = new pg.Client({
      ...login,
      ...unset,
      database,
      password: () => password,
      ssl: tls ?? false,
      options: session.map((setting) => `-c ${setting}`).join(" "),
      application_name: "layoutbench",
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      types: { getTypeParser: () => asText } as pg.CustomTypesConfig,
    });
    this.#client.on("error", (error) => this.close(error));
    // Ahead of the client's own listener, which it adds on connecting.
    if (refusesCleartext) {
      this.#client.connection.on("authenticationCleartextPassword", () => this.close(new CleartextAsked()));
    }
  }

  static async open(login: Login, database = "postgres", signal: AbortSignal): Promise<RawConnection> {
    signal.throwIfAborted();
    const raw = new PgConnection(login, database);
    const enter = async () => {
      await unlessAborted(raw.#client.connect(), raw.broken);
      await raw.send("SELECT pg_backend_pid()", { onRow: ([id]) => (raw.id = Number(id)) });
      // So that a statement ends with its client. A server on Windows cannot check that, and refuses the setting.
      await raw.send("SET client_connection_check_interval = '1s'").catch((error) => {
        if (!isAnswer(error)) throw error;
      });
    };
    await unlessAborted(enter(), signal).catch((error) => {
      raw.close();
      throw error;
    });
    return raw;
  }

  send(text: string, { parameters = [], onRow = () => {}, single }: SendOptions = {}): Promise<AnswerType[]> {
    const sent = new Promise<AnswerType[]>((resolve, reject) => {
      // With a listener for rows and no callback, `pg` keeps none of them.
      const config = { text, values: [...parameters], rowMode: "array", queryMode: single ? "extended" : undefined };
      const query = new pg.Query(config as pg.QueryArrayConfig);
      query.on("row", onRow);
      query.on("error", (error) => reject(this.#noted(error)));
      query.on("end", (results) => {
        const fields = [results].flat().at(-1)?.fields ?? [];
        resolve(fields.map(({ dataTypeID, dataTypeModifier }) => [dataTypeID, dataTypeModifier]));
      });
      this.#client.query(query);
    });
    return unlessAborted(sent, this.broken);
  }

  flow(reading: boolean): void {
    this.#client.connection.stream[reading ? "resume" : "pause"]();
  }

  /** One chunk at a time and none after an error, as the stream then throws from its own callbacks. */
  async feed(sql: string, data: AsyncIterable<string>): Promise<number> {
    const sink = this.#client.query(copyFrom(sql));
    const failed = new AbortController();
    sink.on("error", (error) => failed.abort(this.#noted(error)));
    const step = (act: (done: () => void) => void) => {
      failed.signal.throwIfAborted();
      this.broken.throwIfAborted();
      return unlessAborted(unlessAborted(new Promise<void>(act), failed.signal), this.broken);
    };
    try {
      for await (const chunk of data) await step((done) => sink.write(chunk, () => done()));
      await step((done) => sink.end().once("finish", done));
      return sink.rowCount;
    } catch (error) {
      // Has the server undo the statement.
      if (!failed.signal.aborted && !this.broken.aborted) await step(() => sink.destroy()).catch(() => {});
      throw error;
    }
  }

  load(table: string, columns: readonly string[], batches: AsyncIterable<Row[]>): Promise<number> {
    return this.feed(`COPY ${identifier(table)} (${columns.map(identifier).join(", ")}) FROM STDIN`, tabText(batches));
  }

  close(reason = new Error("The connection was closed.")): void {
    if (this.broken.aborted) return;
    this.#broken.abort(reason);
    // Says goodbye where it can, so that the server logs no error, but waits for no answer.
    this.#client.end().catch(() => {});
    this.#client.connection.stream.destroy();
  }

  /** The server's last message comes before its socket closes. Its severity may be translated, and its code is not. */
  #noted(error: Error): Error {
    const { severity, code = "" } = error as pg.DatabaseError;
    if (severity === "FATAL" || severity === "PANIC" || code === "57P01") this.close(error);
    return error;
  }
}

export const protocol: Protocol = {
  open: PgConnection.open,
  refusalOf,
  isAnswer,
  sql: {
    identify: `SELECT 'PostgreSQL', current_setting('server_version'),
        ((rolcreatedb OR rolsuper) AND NOT pg_is_in_recovery())::int FROM pg_roles WHERE rolname = current_user`,
    settings: `SELECT name, current_setting(name) FROM unnest(string_to_array('${REPORTED}', ' ')) AS name`,
    databases: "SELECT datname FROM pg_database WHERE pg_has_role(datdba, 'USAGE') ORDER BY 1",
    createDatabase: (name) =>
      `CREATE DATABASE ${identifier(name)} TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'`,
    dropDatabase: (name) => `DROP DATABASE IF EXISTS ${identifier(name)} WITH (FORCE)`,
    analyze: (table) => `VACUUM (FREEZE, ANALYZE) ${identifier(table)}`,
    find: (id) => `SELECT 1 FROM pg_stat_activity WHERE pid = ${id} AND datname = current_database()`,
    limitQueries: (seconds) =>
      `SELECT set_config(name, least(nullif(setting::integer, 0), ${seconds * 1000}, ${MAX_TIMEOUT_MS})::text, false)
        FROM pg_settings WHERE name = 'statement_timeout'`,
    cancel: (id) => `SELECT pg_cancel_backend(${id})`,
    kill: (id) => `SELECT pg_terminate_backend(${id})`,
  },
};
