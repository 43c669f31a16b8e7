import { Readable } from "node:stream";
import type mysql from "mysql2";
import type { Row } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import { MysqlClient, mysqlRefusal } from "../mysql-protocol/client.ts";
import { columnList, identifier, literal } from "../mysql-protocol/quoting.ts";
import type { Protocol, RawConnection, SendOptions } from "../row-servers/protocol.ts";
import { tabText } from "../row-servers/tab-text.ts";

/** `/*M!` is read by MariaDB alone, as MySQL has no query cache. The timeout is how long it waits for a slow reader. */
const SESSION = `SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1,
  sql_select_limit = 18446744073709551615, net_write_timeout = 3600, net_read_timeout = 3600 /*M! , query_cache_type = OFF */`;
/** Shutdown in progress, connection killed (MariaDB's and MySQL's), and closed for being idle. */
const DISCONNECT_ERRORS = [1053, 1927, 3169, 4031];
const INSERT_ROWS = 1000;
const REPORTED = ["innodb_buffer_pool_size", "innodb_flush_log_at_trx_commit", "local_infile", "max_connections"];

function isAnswer(error: unknown): boolean {
  const { sqlMessage, errno = 0 } = error as { sqlMessage?: string; errno?: number };
  return sqlMessage !== undefined && !DISCONNECT_ERRORS.includes(errno);
}

function asText(row: unknown[]): Row {
  for (let index = 0; index < row.length; index++) {
    const value = row[index];
    if (value !== null && typeof value !== "string") row[index] = String(value);
  }
  return row as Row;
}

export class MariadbConnection extends MysqlClient implements RawConnection {
  #takesFiles = false;

  static async open(login: Login, database: string | undefined, signal: AbortSignal): Promise<RawConnection> {
    signal.throwIfAborted();
    // With no `infileStreamFactory` here, a server that asks for a file gets none.
    const raw = new MariadbConnection(login, {
      database,
      // A `typeCast` function would do the same at several times the cost.
      supportBigNumbers: true,
      bigNumberStrings: true,
      dateStrings: true,
      jsonStrings: true,
    });
    const onRow = ([id, takesFiles]: Row) => {
      raw.id = Number(id);
      raw.#takesFiles = takesFiles === "1";
    };
    return raw.connect(signal, async () => {
      await raw.send(SESSION);
      await raw.send("SELECT CONNECTION_ID(), @@local_infile + 0", { onRow });
    });
  }

  async send(sql: string, { onRow }: SendOptions = {}): Promise<[]> {
    await this.request({ sql }, (row) => onRow?.(asText(row)));
    return [];
  }

  protected override endsConnection(error: mysql.QueryError): boolean {
    return error.fatal || DISCONNECT_ERRORS.includes(error.errno ?? 0);
  }

  flow(reading: boolean): void {
    if (!this.broken.aborted) this.driver[reading ? "resume" : "pause"]();
  }

  async feed(sql: string, data: AsyncIterable<string>): Promise<number> {
    const source = Readable.from(data, { objectMode: false });
    // Whatever file the server names, it gets this stream.
    const { written, warnings } = await this.request({ sql, infileStreamFactory: () => source }).finally(() =>
      source.on("error", () => {}).destroy(),
    );
    if (warnings === 0) return written;
    // With LOCAL, the server only warns of a value that it cut or a row that it left out.
    let message = "";
    await this.send("SHOW WARNINGS LIMIT 1", { onRow: (row) => (message = String(row[2])) });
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
        const sql = `${head} VALUES ${rows.slice(from, from + INSERT_ROWS).map(tuple)}`;
        count += (await this.request({ sql })).written;
      }
    }
    return count;
  }
}

/** Zero means no limit. */
const shortened = (limit: string, to: number) => `${limit} = IF(@@${limit} > 0, LEAST(@@${limit}, ${to}), ${to})`;

export const protocol: Protocol = {
  open: MariadbConnection.open,
  refusalOf: mysqlRefusal,
  isAnswer,
  sql: {
    // A right to create may come from a role or a pattern of names, so only the attempt tells.
    identify: "SELECT IF(VERSION() LIKE '%MariaDB%', 'MariaDB', 'MySQL'), VERSION(), 1",
    settings: `SHOW VARIABLES WHERE Variable_name IN (${REPORTED.map(literal)})`,
    databases: "SHOW DATABASES",
    createDatabase: (name) => `CREATE DATABASE ${identifier(name)} CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`,
    dropDatabase: (name) => `DROP DATABASE IF EXISTS ${identifier(name)}`,
    analyze: (table) => `ANALYZE TABLE ${identifier(table)}`,
    find: (id) => `SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = ${id} AND DB = DATABASE()`,
    // MariaDB reads `/*M!`, and skips the comments that are for MySQL 5.7 and later.
    limitQueries: (seconds) =>
      `SET SESSION /*M! ${shortened("max_statement_time", seconds)} */ /*!50708 ${shortened("max_execution_time", seconds * 1000)} */`,
    cancel: (id) => `KILL QUERY ${id}`,
    kill: (id) => `KILL CONNECTION ${id}`,
  },
};
