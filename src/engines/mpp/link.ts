import type { Socket } from "node:net";
import type mysql from "mysql2";
import { unlessAborted } from "../../cluster/waiting.ts";
import type { Row } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import { resultMeter } from "../engine.ts";
import { mysqlClient } from "../mysql-protocol/client.ts";

export interface Result {
  names: string[];
  rows: Row[];
  /** Of an `INSERT`. */
  written?: number;
}

/** One MySQL connection, which remembers whether it has broken. */
export class Link {
  readonly #socket: Socket;
  readonly #client: mysql.Connection;
  readonly #broken = new AbortController();
  readonly broken = this.#broken.signal;

  private constructor(login: Login) {
    const { socket, client } = mysqlClient(login, {
      // Older Doris FEs drop a client that sends attributes, and no server may ask for our files.
      flags: ["-CONNECT_ATTRS", "-LOCAL_FILES"],
      rowsAsArray: true,
      // Text is labelled as MySQL's three-byte utf8, whose decoder would spoil emoji.
      typeCast: (field) => field.string("utf8"),
    });
    this.#socket = socket;
    this.#client = client;
    this.#client.on("error", (error) => this.#broken.abort(error));
  }

  static async open(login: Login, signal: AbortSignal): Promise<Link> {
    signal.throwIfAborted();
    const link = new Link(login);
    const connected = new Promise<void>((resolve, reject) =>
      link.#client.connect((error) => (error ? reject(error) : resolve())),
    );
    await unlessAborted(connected, signal).catch((error) => {
      link.close();
      throw error;
    });
    return link;
  }

  get id(): number {
    return this.#client.threadId;
  }

  /** Past the limits of an answer it calls `overflow` and keeps no more rows. */
  send(sql: string, overflow = () => {}): Promise<Result> {
    const sent = new Promise<Result>((resolve, reject) => {
      const result: Result = { names: [], rows: [] };
      const fits = resultMeter();
      this.#client
        .query(sql)
        .on("fields", (fields?: { name: string }[]) => {
          result.names = fields?.map(({ name }) => name) ?? [];
        })
        .on("result", (row: unknown) => {
          if (!Array.isArray(row)) result.written = (row as mysql.ResultSetHeader).affectedRows;
          else if (fits(row)) result.rows.push(row);
          else overflow();
        })
        .on("error", (error) => {
          if (error.fatal) this.#broken.abort(error);
          reject(error);
        })
        .on("end", () => resolve(result));
    });
    return unlessAborted(sent, this.broken);
  }

  close(): void {
    this.#broken.abort(new Error("The connection was closed."));
    this.#client.destroy();
    // mysql2 only half-closes its socket, which a frozen server would hold open for ever.
    this.#socket.destroy();
  }
}
