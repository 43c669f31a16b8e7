import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { ReadOnlyConnection } from "../../../src/engines/postgres/read-only-connection.ts";
import { cli, readResults } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { localRequest, signal } from "../row-servers/support.ts";

const SETUP = `CREATE SCHEMA own; CREATE EXTENSION citext;
  CREATE TYPE "Size" AS ENUM ('small', 'large'); CREATE DOMAIN own.code AS char(4);
  CREATE TABLE own.items (id int, code own.code, "Size" "Size", tag citext, word text COLLATE "und-x-icu",
    token uuid, exact numeric, labels text[], at timestamptz);
  INSERT INTO own.items SELECT n, 'ab', (enum_range(NULL::"Size"))[n % 2 + 1], (ARRAY['Tea', 'tea'])[n % 2 + 1],
    (ARRAY['Zoo', 'Éa', 'ant', NULL])[n % 4 + 1], md5(n::text)::uuid, 1 / n::numeric, ARRAY['x'], '2024-03-01 09:00+09'
    FROM generate_series(1, 20) n;
  CREATE TABLE own.kept AS SELECT 1 AS n; SELECT lo_from_bytea(77, 'kept');
  CREATE FUNCTION own.wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM own.kept; SELECT 1';
  CREATE FUNCTION own.twice(n int) RETURNS int LANGUAGE sql AS 'SELECT 2 * n';
  CREATE FUNCTION own.thrice(n int) RETURNS int LANGUAGE sql RETURN 3 * n;
  CREATE FUNCTION own.next(n int) RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT n + 1; END;
  CREATE FUNCTION own.disguised() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN own.wipe(); END';
  CREATE FUNCTION own.dynamic() RETURNS void STABLE LANGUAGE plpgsql AS 'BEGIN EXECUTE ''SELECT 1''; END';
  CREATE VIEW own.resetting AS SELECT pg_stat_reset() IS NULL AS done`;

/** Tests of what a run does to the user's server and to their SQL. `server` gives the running one. */
export function ownServerTests(server) {
  const ask = async (sql) => (await server().admin.run(sql, signal)).rows;
  beforeAll(() => ask(SETUP));

  async function run(scenario, files = {}) {
    const folder = tempFolder({ "s.yaml": JSON.stringify(scenario), ...files });
    const out = join(folder, "run");
    const args = ["run", join(folder, "s.yaml"), "--url", server().url, "--yes", "--rounds", "0", "--out", out];
    const result = await cli(args, { env: server().env });
    return { ...result, out, read: (file) => readFileSync(join(out, file), "utf8") };
  }
  const dataset = { tables: { items: "own.items" } };

  describe("the catalog", () => {
    let reader;
    beforeAll(async () => {
      reader = await postgres.server.readTables(localRequest({ url: server().url, env: server().env }), signal);
      return () => reader.close();
    });

    test.each([
      ["SELECT pg_stat_reset()", "pg_stat_reset()"],
      ["SELECT (77::oid).lo_unlink", "lo_unlink(oid)"],
      ["SELECT gin_clean_pending_list(1)", "gin_clean_pending_list"],
      ["SELECT OWN.Wipe()", "own.wipe()"],
      ["SELECT own.disguised()", "own.wipe() through own.disguised()"],
      ["SELECT own.dynamic()", "EXECUTE"],
      ["SELECT * FROM own.resetting", "pg_stat_reset() through own.resetting"],
    ])("refuses %s", async (sql, cause) => {
      await expect(reader.query(sql, signal)).rejects.toThrow(cause);
    });

    test("allows what only reads, and a column that is called like a function", async () => {
      const sql = `SELECT own.twice(lo_unlink), random() < 2 FROM (SELECT id AS lo_unlink FROM own.items
        TABLESAMPLE system (100)) t WHERE t.lo_unlink = 4`;
      expect(await reader.query(sql, signal)).toEqual([["8", "true"]]);
      expect(await reader.query("SELECT own.thrice(2), own.next(2)", signal)).toEqual([["6", "3"]]);
    });
  });

  test("what gets past the catalog is stopped by the transaction, or rolled back with it", async () => {
    const connection = await server().connect();
    onTestFinished(() => connection.close());
    const readOnly = new ReadOnlyConnection(connection);
    const send = (sql) => readOnly.transaction(signal, (each) => each.run(sql, signal, { single: true }));
    await send(
      "SELECT set_config('default_transaction_read_only', 'off', false), set_config('jit_above_cost', '1', false)",
    );
    await readOnly.prepare(signal);
    await expect(send("SELECT own.wipe()")).rejects.toThrow(/read-only/);
    await expect(send("COMMIT; SELECT own.wipe()")).rejects.toThrow(/multiple commands/);
    // PostgreSQL 15 allows this in a read-only transaction, and later versions do not.
    await send("SELECT lo_unlink(77)").catch((error) => expect(error.message).toMatch(/read-only/));
    const state = "SELECT n, encode(lo_get(77), 'escape'), current_setting('jit_above_cost') FROM own.kept";
    expect((await send(state)).rows).toEqual([["1", "kept", "100000"]]);
  });

  test("a query, a derived column or a source view that could write stops the run before it starts", async () => {
    const queries = { q: { sql: "SELECT own.wipe() FROM items" } };
    const layouts = { a: { tables: { items: { columns: { x: "own.disguised()" } } } } };
    const { code, stderr } = await run({ dataset, queries, layouts });
    expect([code, stderr.match(/it calls own.wipe/g)?.length]).toEqual([2, 2]);
    const ofView = await run({ dataset: { tables: { items: "own.resetting" } }, queries, layouts: { a: {} } });
    expect(ofView).toMatchObject({ code: 2, stderr: expect.stringContaining("pg_stat_reset") });
    expect(await ask("TABLE own.kept")).toEqual([["1"]]);
  });

  test("the copies of a table give the answers that the table itself gives", async () => {
    const texts = [
      "SELECT count(DISTINCT id / 3), count(*) FILTER (WHERE code = 'ab '), count(*) FILTER (WHERE tag = 'TEA') FROM items",
      "SELECT id, lower(word) FROM items ORDER BY word, id",
      `SELECT max(word COLLATE "C"), max("Size") FROM items WHERE "Size" > 'small'::"Size"`,
      "SELECT token, exact, labels[1], to_char(at AT TIME ZONE 'Asia/Tokyo', 'HH24'), own.twice(id) FROM items ORDER BY token",
    ];
    const queries = Object.fromEntries(texts.map((sql, index) => [`q${index}`, { sql }]));
    const items = { hash: ["token"], buckets: 2, sort: ["Size", "exact", "tag"], columns: { half: "id / 2" } };
    const { code, stdout, stderr, read } = await run({
      dataset,
      queries,
      layouts: { a: {}, b: { tables: { items } } },
    });
    expect(code, stdout + stderr).toBe(0);
    for (const [index, sql] of texts.entries()) {
      const expected = await ask(sql.replace("FROM items", "FROM own.items"));
      expect(parse(read(`answers/q${index}.csv`)).slice(1), sql).toEqual(
        expected.map((row) => row.map((value) => value ?? "")),
      );
    }
  });

  test("a primary key serves an order that is translated, as it serves one that is sent as written", async () => {
    const sql = "SELECT id, n FROM t WHERE id < 9000 / 2 ORDER BY id DESC, n LIMIT 3";
    const queries = {
      translated: { sql },
      written: { sql, variants: [{ engine: "postgres", sql }] },
      derived: { sql, variants: [{ layout: "pk", sql: sql.replace("BY id", "BY twin") }] },
      nulls: { sql: "SELECT n, id FROM t ORDER BY n, id LIMIT 3" },
    };
    const layouts = { pk: { tables: { t: { columns: { twin: "id" }, primaryKey: ["id"] } } } };
    const rows = Array.from({ length: 5000 }, (_, id) => `${id},${id % 9 || ""}`);
    const scenario = { dataset: { files: { t: "t.csv" } }, queries, layouts };
    const { code, stdout, stderr, out, read } = await run(scenario, { "t.csv": `id,n\n${rows.join("\n")}` });
    expect(code, stdout + stderr).toBe(0);
    expect(readResults(out).map(({ status }) => status)).toEqual(Array(4).fill("ok"));
    const plan = (query) => read(`evidence/postgres/pk/${query}/plan.txt`);
    for (const query of ["translated", "written"]) expect(plan(query)).toMatch(/Scan Backward.*Index Cond/s);
    expect(plan("derived")).toContain("twin DESC, t.n NULLS FIRST");
  });

  test("a statement ends when its client is gone", async () => {
    const connection = await server().connect();
    const running = () =>
      ask(`SELECT count(*) FROM pg_stat_activity WHERE pid = ${connection.id} AND state = 'active'`);
    const sleeping = connection.run("SELECT pg_sleep(600)", signal).catch(() => {});
    await expect.poll(running).toEqual([["1"]]);
    connection.close();
    await sleeping;
    await expect.poll(running).toEqual([["0"]]);
  });
}
