import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sameValue } from "../../../src/answers/values.ts";
import { Duck, quoteString } from "../../../src/common/duckdb.ts";
import { databaseName, newRunId } from "../../../src/engines/database-name.ts";
import { readDdl } from "../../../src/engines/ddl/read-ddl.ts";
import { copyBatches } from "../../../src/engines/postgres/copy-text.ts";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { dbms as postgresDbms } from "../../../src/engines/postgres/server/dbms.ts";
import { copyInto, createIndexes, createStored, piecesOf } from "../../../src/engines/postgres/sql.ts";
import { bucketSql } from "../../../src/engines/postgres/table-reader.ts";
import { startServers } from "../../../src/engines/row-servers/server-set.ts";
import { cli, readRecord } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { engineContract } from "../contract.ts";
import { localRequest, newContext, signal } from "../row-servers/support.ts";
import { expectSameSkew, expectSampledJoin, scenarioFile, TABLES } from "../server-tables.ts";
import { ownServerTests } from "./own-server.ts";

let servers;
let admin;
let url;
let env;
const ask = async (sql) => (await admin.run(sql, signal)).rows;

beforeAll(async () => {
  servers = await startServers(postgresDbms, localRequest(), newContext());
  admin = await servers.coordinator.connect(undefined, signal);
  const { host, port, user, password } = servers.coordinator.peer;
  url = `postgresql://${user}@${host}:${port}/postgres`;
  env = { LAYOUTBENCH_PASSWORD: password };
  const rows = (select) =>
    postgres.dialect
      .translate(select)
      .replace(/range\((\d+)\) t/, "generate_series(0, $1 - 1) t")
      .replace(/^SELECT id/, "SELECT id::bigint");
  await ask(`CREATE SCHEMA big; CREATE TABLE big.orders AS ${rows(TABLES.orders)};
    CREATE TABLE big."the-users" AS ${rows(TABLES["the-users"])}; ALTER TABLE big."the-users" RENAME name TO "Name"`);
});
afterAll(() => servers?.stop());

describe("the user's server", () =>
  ownServerTests(() => ({ admin, url, env, connect: () => servers.coordinator.connect(undefined, signal) })));

describe("the contract", () => engineContract(postgres, () => localRequest({ url, env })));

test.each([
  "CAST(n / 2 AS INTEGER)",
  "floor(n / 3 * 3)",
  "rank() OVER (ORDER BY n * n * n * n * n * n * 4 / (n * n * n * n * n * n * 3))",
  "CAST(n / 2 % 2 * 10 AS INTEGER)",
  "round(CAST(n AS DOUBLE) / 2)",
  "CAST(extract(hour FROM INTERVAL '10' HOUR / 2) AS INTEGER)",
  "row_number() OVER (ORDER BY -nulls DESC, n)",
  "row_number() OVER (ORDER BY nulls DESC)",
  "user",
])("%s is what it is to the reference", async (expression) => {
  const sql = `SELECT ${expression} FROM (VALUES (1, 7, 1), (5, NULL, 2), (25, 3, 3)) t(n, nulls, "user") ORDER BY n`;
  using duck = await Duck.open();
  expect((await ask(postgres.dialect.translate(sql))).flat().map(Number)).toEqual(
    (await duck.rows(sql)).flat().map(Number),
  );
});

test("a truncated date, which gains a time zone here, is still that date", async () => {
  const [[month]] = await ask("SELECT date_trunc('month', DATE '2024-02-15')");
  expect(sameValue("2024-02-01 00:00:00", month, "time")).toBe(true);
});

test("a sorted table's short rows do not stay in the gaps of earlier pages", async () => {
  const site = { schema: "public", shards: 0 };
  const columns = [
    { name: "id", type: "INTEGER" },
    { name: "note", type: "VARCHAR" },
  ];
  const table = { name: "sorted", columns, sort: ["id"] };
  const rows = "SELECT n, repeat('x', n * n * 37 % 901) FROM generate_series(1, 2000) n";
  const strays =
    "SELECT 1 FROM (SELECT id, row_number() OVER (ORDER BY ctid) AS place FROM sorted) t WHERE id <> place";
  await ask(`${createStored(table, site, 0)}; INSERT INTO sorted ${rows}`);
  expect(await ask(strays)).not.toEqual([]);
  for (const statement of createIndexes(table, site, 0)) await ask(statement);
  expect(await ask(strays)).toEqual([]);
});

test("a role's own search path and idle timeout do not reach our sessions", async () => {
  await ask(`CREATE ROLE tuned LOGIN CREATEDB PASSWORD 'its-own';
    ALTER ROLE tuned SET search_path = app; ALTER ROLE tuned SET idle_session_timeout = '1min'`);
  const request = localRequest({ url: url.replace(/\w+@/, "tuned@"), env: { LAYOUTBENCH_PASSWORD: "its-own" } });
  const cluster = await postgres.start(request, newContext());
  try {
    const database = databaseName(newRunId(), 1);
    const session = await cluster.open(postgres.design({ database, tables: [], settings: {} }), signal);
    // The path that a session begins with is the one in which an extraction creates its tables.
    const sql = "SELECT current_setting('idle_session_timeout'), reset_val FROM pg_settings WHERE name = 'search_path'";
    expect(await session.query(sql, signal)).toEqual([["0", "public"]]);
  } finally {
    await cluster.stop();
  }
});

describe("the partition hash", () => {
  const VALUES = {
    BOOLEAN: "n % 2 = 0",
    TINYINT: "n % 128",
    SMALLINT: "n * 300",
    INTEGER: "n * 21474836",
    BIGINT: "n * n * n * n * n * n * n * n * n",
    FLOAT: "CASE n WHEN 1 THEN 'nan' WHEN 2 THEN '-0' WHEN 3 THEN 'inf' ELSE n / 7 END",
    DOUBLE: "CASE n WHEN 1 THEN 'nan' WHEN 2 THEN '-0' WHEN 3 THEN '-inf' ELSE n / 7 END",
    "DECIMAL(7,2)": "n * n * n / 100",
    "DECIMAL(38,9)": "n * power(10, n % 11)",
    VARCHAR: "left('größe 販売 and a few more letters' || n, (abs(n) % 35)::INTEGER)",
    DATE: "CASE n WHEN 1 THEN 'infinity' WHEN 2 THEN '-infinity' ELSE DATE '2000-01-01' + (n * 400)::INTEGER END",
    TIMESTAMP:
      "CASE n WHEN 1 THEN 'infinity' WHEN 2 THEN '-infinity' ELSE TIMESTAMP '2000-01-01' + to_microseconds(n * 30000000000007) END",
  };
  const columns = Object.keys(VALUES).map((type, index) => ({ name: `c${index}`, type }));
  const file = join(tempFolder(), "keys.parquet");
  beforeAll(async () => {
    using duck = await Duck.open();
    const values = columns.map(
      ({ name, type }, index) => `CAST(if(n = ${index + 9}, NULL, ${VALUES[type]}) AS ${type}) AS ${name}`,
    );
    await duck.run(`COPY (SELECT ${values} FROM range(-99, 100) t(n)) TO ${quoteString(file)}`);
    await ask("CREATE SCHEMA hashed");
  });

  test.each([...columns.map((column) => [column.type, [column]]), ["all together", columns]])(
    "of %s is the server's, here and in SQL",
    async (_, key) => {
      const site = { schema: "hashed", shards: 0 };
      const table = { name: `t${key.length}_${key[0].name}`, columns, hash: key.map(({ name }) => name), buckets: 7 };
      await ask(createStored(table, site, 0).join(";"));
      let stored = 0;
      for await (const texts of copyBatches(table, [file], 7, tempFolder(), signal)) {
        for (const { name, index } of piecesOf(table, site)) {
          // A partition refuses a row of another.
          stored += await admin.copy(copyInto(site, name), [texts[index]], signal);
          expect(await ask(`SELECT 1 FROM hashed.${name} WHERE ${bucketSql(key, 7)} <> ${index}`)).toEqual([]);
        }
      }
      expect(stored).toBe(199);
    },
  );
});

describe("the user's tables", () => {
  const ours = async () =>
    await ask(`SELECT nspname FROM pg_namespace WHERE nspname ~ '^layoutbench'
      UNION ALL SELECT datname FROM pg_database WHERE datname ~ '^layoutbench'`);

  test("are sampled and laid out on the server, which is left as it was", async () => {
    const { everything } = await expectSampledJoin(url, { env }, scenarioFile({ bonus: "CAST(id % 4 AS SMALLINT)" }));
    expect(everything).not.toContain(env.LAYOUTBENCH_PASSWORD);
    expect(await ours()).toEqual([]);
  });

  test("give keys of every type, which match the row that they were drawn from", async () => {
    const columns = ["id", "size", "day", "price", "note", "moment"];
    const matches = columns.map((column) => `${column} = {{${column}}}`).join(" AND ");
    const parameters = Object.fromEntries(columns.map((column) => [column, { from: `orders.${column}` }]));
    const scenario = {
      dataset: { tables: { orders: "big.orders" } },
      queries: { q: { sql: `SELECT min(id), 1 / count(*) FROM orders WHERE ${matches}`, parameters } },
      layouts: { a: {}, b: { tables: { orders: { hash: ["id"], buckets: 2 } } } },
    };
    const folder = tempFolder({ "s.yaml": JSON.stringify(scenario) });
    const [path, out] = [join(folder, "s.yaml"), join(folder, "run")];
    const { code, stdout, stderr } = await cli(["run", path, "--url", url, "--yes", "--rounds", "2", "--out", out], {
      env,
    });
    expect(code, stdout + stderr).toBe(0);
    expect(readRecord(out).cells.map(({ status, samples }) => `${status} ${samples.length}`)).toEqual(["ok 2", "ok 2"]);
  });

  describe("for a user who may not create databases", () => {
    const scenario = `
dataset: { tables: { terms: big.terms } }
queries: { q: { sql: SELECT * FROM terms } }
layouts: { yearly: { tables: { terms: { partition: { column: until, by: year } } } } }`;
    const folder = tempFolder({ "s.yaml": scenario, "q.sql": "SELECT until, count(*) FROM terms GROUP BY 1" });
    const asReader = (...args) =>
      cli([...args, "--url", url.replace(/\w+@/, "reader@")], { env: { LAYOUTBENCH_PASSWORD: "readers-own" } });
    const run = () => asReader("run", join(folder, "s.yaml"), "--yes", "--rounds", "0", "--out", join(folder, "run"));
    beforeAll(() =>
      ask(`CREATE TABLE big.terms AS SELECT unnest('{2023-05-01, 2024-05-01, infinity, -infinity}'::date[]) AS until;
        CREATE ROLE reader LOGIN PASSWORD 'readers-own';
        GRANT USAGE ON SCHEMA big TO reader; GRANT SELECT ON big.terms TO reader`),
    );

    test("can be counted", async () => {
      const { stdout, stderr } = await asReader(..."skew --table big.terms --key until --buckets 2 --json".split(" "));
      expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({ rows: 4, distinct: 4 });
    });

    test("are laid out in schemas, where that is allowed and nothing would publish them", async () => {
      expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("may not create schemas") });
      await ask("GRANT CREATE ON DATABASE postgres TO reader; CREATE PUBLICATION feed FOR ALL TABLES");
      const [own, workload] = [join(folder, "s.yaml"), join(folder, "q.sql")];
      const asOwner = (...args) => cli([...args, "--url", url, "--yes", "--out", tempFolder()], { env });
      const published = [
        await run(),
        await asOwner("run", own, "sort-order", "--scale", "0.01"),
        await asOwner("advise", workload, "--nodes", "3", "--database", "big"),
        await asOwner("advise", workload, "--nodes", "3", "--scenario", own),
      ];
      await ask("DROP PUBLICATION feed");
      for (const refusal of published)
        expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining("The publication feed") });

      const { code, stdout, stderr } = await run();
      expect(code, stdout + stderr).toBe(0);
      expect(stderr).toContain("2 schemas named layoutbench_… (inside your own database)");
      expect(readRecord(join(folder, "run")).scenario.layouts[0].tables[0].partition.bounds).toEqual(["2024-01-01"]);
    });
  });

  test("have the skew of the same rows in a file", () =>
    expectSameSkew("postgres", url, { env }, ["customer", "price,day,note,moment"]));

  test("can be counted by a timestamp with a time zone", async () => {
    await ask(`CREATE TABLE big.visits AS
      SELECT unnest('{2024-01-01 12:00+02, 2024-01-01 10:00Z, 2024-01-02 00:00:00.25Z}'::timestamptz[]) AS at`);
    const args = "skew --table big.visits --key at --buckets 7 --json".split(" ");
    const { stdout, stderr } = await cli([...args, "--url", url], { env });
    expect(JSON.parse(stdout).top, stderr).toMatchObject([
      { value: ["2024-01-01 10:00:00"], rows: 2 },
      { value: ["2024-01-02 00:00:00.25"], rows: 1 },
    ]);
  });

  test("are described with their hash partitions as buckets", async () => {
    await ask(`CREATE TABLE big."Split" ("Id" bigint, tag varchar(9), at timestamptz, blob bytea) PARTITION BY HASH ("Id");
      CREATE TABLE big.even PARTITION OF big."Split" FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE big.odd PARTITION OF big."Split" FOR VALUES WITH (MODULUS 2, REMAINDER 1)`);
    const reader = await postgres.server.readTables(localRequest({ url, env }), signal);
    const { columns, rows } = await reader.describe(["big", "Split"], signal);
    expect([columns.map(({ type }) => type), rows]).toEqual([["bigint", "VARCHAR", "TIMESTAMP", "bytea"], null]);
    const [declared] = readDdl(await reader.definition(["big", "Split"], signal), "definition");
    expect(declared).toMatchObject({ hash: ["Id"], buckets: 2, partitioning: undefined });
    await expect(reader.query("DELETE FROM big.orders", signal)).rejects.toThrow(/read-only/);
    reader.close();
  });

  test("get advice that the optimiser uses and a run verifies", async () => {
    const workload = tempFolder({ "q.sql": "SELECT sum(a.size * b.price) FROM orders a JOIN orders b ON a.id = b.id" });
    const args = ["advise", workload, "--url", url, "--database", "big", "--nodes", "3", "--out", tempFolder()];
    const { code, stdout, stderr } = await cli([...args, "--yes", "--verify", "--rounds", "0", "--json"], { env });
    expect(code, stdout + stderr).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      recommendations: [{ key: ["id"] }],
      whatIf: { keys: [{ verdict: "used" }] },
    });
    expect(await ours()).toEqual([]);
  });

  test("keep a view that is built on a kept table", async () => {
    const kept = databaseName(newRunId(), 1);
    await ask(`CREATE SCHEMA ${kept}; CREATE TABLE ${kept}."a b" (n int); CREATE VIEW big.mine AS TABLE ${kept}."a b"`);
    const clean = () => cli(["clean", "--url", url, "--older-than", "0", "--yes"], { env });
    const { stdout, stderr } = await clean();
    expect(stdout + stderr).toMatch(/other\s+objects\s+depend/);
    await ask("DROP VIEW big.mine");
    expect([(await clean()).code, await ours()]).toEqual([0, []]);
  });

  test("outlive clean, which drops a killed run's schemas and databases", async () => {
    const id = newRunId();
    await ask(`CREATE SCHEMA ${databaseName(id, 1)}; CREATE SCHEMA layoutbench_mine`);
    await ask(`CREATE DATABASE ${databaseName(id, 2)}`);
    const { code, stderr } = await cli(["clean", "--url", url, "--older-than", "0", "--yes"], { env });
    expect(code, stderr).toBe(0);
    expect(stderr).toContain(`schema ${databaseName(id, 1)}`);
    expect(stderr).toContain(`database ${databaseName(id, 2)}`);
    expect(await ours()).toEqual([["layoutbench_mine"]]);
    expect(await ask("SELECT count(*) FROM big.orders")).toEqual([["5000"]]);
  });
});
