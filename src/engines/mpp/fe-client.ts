import type { Row } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import { resultMeter } from "../engine.ts";
import { MysqlClient } from "../mysql-protocol/client.ts";

export interface Result {
  names: string[];
  rows: Row[];
  /** Of an `INSERT`. */
  written?: number;
}

/** One connection to an FE. */
export class FeClient extends MysqlClient {
  static async open(login: Login, signal: AbortSignal): Promise<FeClient> {
    signal.throwIfAborted();
    const client = new FeClient(login, {
      // Older Doris FEs drop a client that sends attributes, and no server may ask for our files.
      flags: ["-CONNECT_ATTRS", "-LOCAL_FILES"],
      // Text is labelled as MySQL's three-byte utf8, whose decoder would spoil emoji.
      typeCast: (field) => field.string("utf8"),
    });
    return client.connect(signal);
  }

  /** Past the limits of an answer it calls `overflow` and keeps no more rows. */
  async send(sql: string, overflow = () => {}): Promise<Result> {
    const rows: Row[] = [];
    const fits = resultMeter();
    const { names, written } = await this.request({ sql }, (row) => (fits(row) ? rows.push(row) : overflow()));
    return { names, rows, written };
  }
}
