import { randomUUID } from "node:crypto";
import { quoteIdentifier } from "../../src/common/duckdb.ts";
import { tokenize } from "../../src/sql/tokens.ts";
import { toDuckdb } from "./mysql-dialect.ts";
import { SqlError } from "./mysql-server.ts";
import { findRecording } from "./recordings.ts";
import { STATEMENTS } from "./statements.ts";

const asText = (value) => (value === null ? null : String(typeof value === "boolean" ? Number(value) : value));

/** One client's variables, database and running query. */
export class SqlSession {
  database = undefined;
  lastQueryId = "";
  #duck;
  #running;

  constructor(frontEnd, client) {
    Object.assign(this, client, { frontEnd, variables: { ...frontEnd.engine.variables, ...frontEnd.globals } });
    frontEnd.sessions.set(this.id, this);
  }

  async run(sql) {
    const { frontEnd } = this;
    frontEnd.statements.push(sql);
    await frontEnd.traps.before?.(sql);
    const isQuery = /^(SELECT|WITH)$/i.test(tokenize(sql)[0]?.text);
    // So that `last_query_id()` is of use only as the very next statement.
    const previousId = this.lastQueryId;
    this.lastQueryId =
      frontEnd.engine.name === "doris"
        ? randomUUID()
            .replace(/-/g, "")
            .replace(/^.{16}/, "$&-")
        : randomUUID();
    if (frontEnd.traps.refuse?.test(sql))
      throw new SqlError("Access denied; you need (at least one of) the privilege(s) for this operation", 1227);
    for (const [engine, pattern, handle] of STATEMENTS) {
      const match = (engine === "both" || engine === frontEnd.engine.name) && pattern.exec(sql);
      if (match)
        return handle({ session: this, frontEnd, catalog: frontEnd.catalog, previousId, sql }, ...match.slice(1));
    }
    if (!isQuery) throw new SqlError(`The stand-in does not know this statement: ${sql.slice(0, 80)}`);
    return this.#query(sql);
  }

  async #query(sql) {
    const { frontEnd, variables } = this;
    if (frontEnd.usableBackEnds().length === 0) throw new SqlError("No backend available");
    const cache = Object.keys(variables).find(
      (name) => /^enable_(sql|query|condition)_cache$/.test(name) && variables[name] === "true",
    );
    if (cache && this.database && !this.database.endsWith("_ready")) frontEnd.seen.cachedQueries++;
    if (variables.enable_profile === "true") {
      frontEnd.seen.profiledQueries++;
      const recording = findRecording(frontEnd.catalog, this.database, sql);
      frontEnd.profiles.set(this.lastQueryId, { at: Date.now(), user: this.user, recording });
    }

    this.#duck ??= await frontEnd.catalog.instance.connect();
    await this.#duck.run(
      `SET default_null_order = 'nulls_first_on_asc_last_on_desc'; USE memory.${quoteIdentifier(this.database ?? "main")}`,
    );
    // Nothing would end the query of a client that has left meanwhile.
    if (!frontEnd.sessions.has(this.id)) throw new SqlError("Query cancelled");
    const running = { killed: false };
    this.#running = running;
    const limit = setTimeout(() => {
      running.late = true;
      this.kill();
    }, 1000 * variables.query_timeout);
    const result = await this.#duck
      .run(toDuckdb(sql))
      .catch((error) => {
        throw running.late ? new SqlError(`Query reached its timeout of ${variables.query_timeout} seconds`) : error;
      })
      .finally(() => {
        running.done = true;
        clearTimeout(limit);
        clearInterval(running.interrupts);
      });
    async function* chunks() {
      for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
        if (running.killed) throw new SqlError("Query cancelled");
        yield chunk.getRows().map((row) => row.map(asText));
      }
    }
    return { names: result.columnNames(), chunks: chunks() };
  }

  kill() {
    const running = this.#running;
    if (!running || running.killed) return;
    running.killed = true;
    if (!running.done) running.interrupts = setInterval(() => this.#duck.interrupt(), 10).unref();
  }

  close() {
    this.frontEnd.sessions.delete(this.id);
    this.kill();
  }
}
