import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type mysql from "mysql2";
import { unlessAborted } from "../../cluster/waiting.ts";
import type { Row } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import { mysqlClient } from "../mysql-protocol/client.ts";
import { columnList, identifier, literal } from "../mysql-protocol/quoting.ts";
import type { Outcome, Wire } from "../row-servers/product.ts";
import { tabText } from "../row-servers/tab-text.ts";
import type { Parameter } from "../row-store.ts";

/** `/*M!` is read by MariaDB alone, as MySQL has no query cache. The timeout is how long it waits for a slow reader. */
const SESSION = `SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1,
  sql_select_limit = 18446744073709551615, net_write_timeout = 3600, net_read_timeout = 3600 /*M! , query_cache_type = OFF */`;
/** Shutdown in progress, connection killed (MariaDB's and MySQL's), and closed for being idle. */
const FAREWELLS = [1053, 1927, 3169, 4031];
const INSERT_ROWS = 1000;

export function isAnswer(error: unknown): boolean {
  const { sqlMessage, errno = 0 } = error as { sqlMessage?: string; errno?: number };
  return sqlMessage !== undefined && !FAREWELLS.includes(errno);
}

function asText(row: unknown[]): Row {
  for (let index = 0; index < row.length; index++) {
    const value = row[index];
    if (value !== null && typeof value !== "string") row[index] = String(value);
  }
  return row as Row;
}

export class MariaWire implements Wire {
  id = 0;
  readonly #socket: Socket;
  readonly #client: mysql.Connection;
  readonly #broken = new AbortController();
  readonly broken = this.#broken.signal;
  #takesFiles = false;

  private constructor(login: Login, database: string | undefined) {
    // With no `infileStreamFactory` here, a server that asks for a file gets none.
    const { socket, client } = mysqlClient(login, {
      database,
      rowsAsArray: true,
      // A `typeCast` function would do the same at several times the cost.
      supportBigNumbers: true,
      bigNumberStrings: true,
      dateStrings: true,
      jsonStrings: true,
    });
    this.#socket = socket;
    this.#client = client;
    client.on("error", (error) => this.close(error));
  }

  static async open(login: Login, database: string | undefined, signal: AbortSignal): Promise<Wire> {
    signal.throwIfAborted();
    const wire = new MariaWire(login, database);
    const enter = async () => {
      await new Promise<void>((resolve, reject) =>
        wire.#client.connect((error) => (error ? reject(error) : resolve())),
      );
      await wire.send(SESSION);
      await wire.send("SELECT CONNECTION_ID(), @@local_infile + 0", [], ([id, takesFiles]) => {
        wire.id = Number(id);
        wire.#takesFiles = takesFiles === "1";
      });
    };
    await unlessAborted(enter(), signal).catch((error) => {
      wire.close();
      throw error;
    });
    return wire;
  }

  send(sql: string, parameters: readonly Parameter[] = [], onRow?: (row: Row) => void): Promise<Outcome> {
    return this.#send({ sql, values: parameters.length > 0 ? [...parameters] : undefined }, onRow);
  }

  #send(options: mysql.QueryOptions, onRow?: (row: Row) => void) {
    const sent = new Promise<Outcome & { warnings: number }>((resolve, reject) => {
      const outcome = { names: [] as string[], count: null as number | null, warnings: 0 };
      this.#client
        .query(options)
        .on("fields", (fields?: { name: string }[]) => {
          outcome.names = fields?.map(({ name }) => name) ?? [];
        })
        .on("result", (row: unknown) => {
          if (Array.isArray(row)) return onRow?.(asText(row));
          const { affectedRows, warningStatus } = row as mysql.ResultSetHeader;
          Object.assign(outcome, { count: Number(affectedRows), warnings: warningStatus });
        })
        .on("error", (error) => {
          if (error.fatal || FAREWELLS.includes(error.errno ?? 0)) this.close(error);
          reject(error);
        })
        .on("end", () => resolve(outcome));
    });
    return unlessAborted(sent, this.broken);
  }

  flow(reading: boolean): void {
    if (!this.broken.aborted) this.#client[reading ? "resume" : "pause"]();
  }

  async feed(sql: string, data: AsyncIterable<string | Uint8Array>): Promise<number> {
    const source = Readable.from(data, { objectMode: false });
    // Whatever file the server names, it gets this stream.
    const { count, warnings } = await this.#send({ sql, infileStreamFactory: () => source }).finally(() =>
      source.on("error", () => {}).destroy(),
    );
    if (warnings === 0) return count ?? 0;
    // With LOCAL, the server only warns of a value that it cut or a row that it left out.
    let message = "";
    await this.send("SHOW WARNINGS LIMIT 1", [], (row) => (message = String(row[2])));
    throw new Error(message);
  }

  async load(table: string, columns: readonly string[], batches: AsyncIterable<Row[]>): Promise<number> {
    await this.send("BEGIN");
    try {
      const target = `LOAD DATA LOCAL INFILE 'rows' INTO TABLE ${identifier(table)} CHARACTER SET utf8mb4`;
      const count = this.#takesFiles
        ? await this.feed(`${target} ${columnList(columns)}`, tabText(batches))
        : await this.#insert(`INSERT INTO ${identifier(table)} ${columnList(columns)}`, batches);
      await this.send("COMMIT");
      return count;
    } catch (error) {
      await this.send("ROLLBACK").catch(() => this.close());
      throw error;
    }
  }

  /** For a server with `local_infile` off, which is MySQL's default. */
  async #insert(head: string, batches: AsyncIterable<Row[]>): Promise<number> {
    const tuple = (row: Row) => `(${row.map((value) => (value === null ? "NULL" : literal(value))).join(",")})`;
    let count = 0;
    for await (const rows of batches) {
      for (let from = 0; from < rows.length; from += INSERT_ROWS) {
        count += (await this.send(`${head} VALUES ${rows.slice(from, from + INSERT_ROWS).map(tuple)}`)).count ?? 0;
      }
    }
    return count;
  }

  close(reason = new Error("The connection was closed.")): void {
    if (this.broken.aborted) return;
    this.#broken.abort(reason);
    // Says goodbye where it can, so that the server logs no warning, but waits for no answer.
    this.#client.end(() => {});
    this.#client.destroy();
    this.#socket.destroy();
  }
}
