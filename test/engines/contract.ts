import { statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { shuffled } from "../../src/analysis/expectation.ts";
import { sameRow, valueKind } from "../../src/answers/values.ts";
import { Duck, quoteIdentifier, quoteString, readParquet } from "../../src/common/duckdb.ts";
import { databaseName, newRunId } from "../../src/engines/database-name.ts";
import { readDdl } from "../../src/engines/ddl/read-ddl.ts";
import { TooManyRows } from "../../src/engines/engine.ts";
import { operatorsOf } from "../../src/engines/facts.ts";
import { summaryDifference, summarySql } from "../../src/run/check-load.ts";
import { Timeout, withTimeout } from "../../src/run/stopwatch.ts";
import { tempFolder } from "../support/folders.ts";

const AWKWARD_TEXTS = [
  "tab\there",
  "line\nbreak\r\n",
  "'single' \"double\"",
  "back\\slash\\",
  "\\N",
  "",
  " pad ",
  "007",
  "販売 ü 🙂",
  "NULL",
  "a,b|c\u0001d",
  `$\{x}`,
];

const TABLES = {
  facts: `SELECT (range % 1000)::INTEGER AS k, range AS id, if(range % 25 = 0, NULL, range * 7 % 100)::INTEGER AS day,
    (range / 100)::DECIMAL(9,2) AS amount FROM range(200000)`,
  other: "SELECT (range % 1000)::INTEGER AS k, range AS id FROM range(50000)",
  "Odd Names": `SELECT row_number() OVER ()::INTEGER AS "order", text AS "Größe 名", 9007199254740993 AS big,
      -12345678901234567.89::DECIMAL(20,2) AS exact, 0.1::DOUBLE AS ratio, 1.5::FLOAT AS single, text = '' AS flag,
      (-128)::TINYINT AS tiny, DATE '1999-12-31' AS day, TIMESTAMP '2024-03-31 02:30:00.123456' AS moment
    FROM unnest([${AWKWARD_TEXTS.map(quoteString)}]) t(text)
    UNION ALL SELECT 99, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL`,
};

const JOIN = `SELECT count(*), sum(a.n * b.n) FROM (SELECT k, count(*) AS n FROM facts GROUP BY k) a
  JOIN (SELECT k, count(*) AS n FROM other GROUP BY k) b ON a.k = b.k`;

const TABLE_JOIN = "SELECT count(*) FROM facts a JOIN other b ON a.k = b.k AND a.id = b.id";

const ENDLESS = "SELECT sum((a.id * b.id + c.id) % 7) FROM facts a, facts b, other c";

/** What the runner relies on, as tests that every engine must pass. `request` may be a function, called once. */
export function engineContract(engine, request) {
  const signal = new AbortController().signal;
  const quote = engine.dialect.identifier;
  const sources = {};
  const sessions = {};
  let duck;
  let cluster;

  const hashed = { hash: ["k"], buckets: 6, colocate: "g" };
  const partition = { column: "day", bounds: [10, 20, 50] };
  const layouts = {
    plain: { facts: {}, other: {}, "Odd Names": {} },
    colocated: { facts: hashed, other: hashed },
    partitioned: {
      facts: { partition, sort: ["id"] },
      "Odd Names": {
        hash: ["Größe 名"],
        buckets: 2,
        sort: ["order"],
        partition: { column: "day", bounds: ["2000-01-01"] },
      },
    },
  };
  const tableOf = (layout, name) => ({ name, columns: sources[name].columns, replicas: 1, ...layouts[layout][name] });
  const factsOf = async (layout, sql) => engine.readEvidence(await sessions[layout].probe(sql, signal));

  beforeAll(async () => {
    duck = await Duck.open();
    for (const [name, sql] of Object.entries(TABLES)) {
      const file = join(tempFolder(), "rows.parquet");
      const [[rows]] = await duck.rows(`COPY (${sql}) TO ${quoteString(file)}`);
      const { columns } = await duck.read(`FROM ${readParquet([file])} LIMIT 0`, 0);
      sources[name] = { columns, files: [file], rows: Number(rows), bytes: statSync(file).size };
    }
    const asked = typeof request === "function" ? await request() : request;
    expect(await engine.check(asked)).toMatchObject({ available: true });
    const id = newRunId();
    cluster = await engine.start(asked, { signal, id, progress() {}, notice() {} });
    for (const [layout, named] of Object.entries(layouts)) {
      const tables = Object.keys(named).map((name) => tableOf(layout, name));
      const design = engine.design({
        database: databaseName(id, Object.keys(sessions).length),
        version: cluster.version,
        nodes: asked.nodes,
        tables,
        settings: {},
      });
      expect(design.unsupported).toBeUndefined();
      sessions[layout] = await cluster.open(design, signal);
      for (const table of tables)
        expect((await sessions[layout].load(table, sources[table.name], signal)).ms).toBeGreaterThan(0);
      expect(await sessions[layout].settle(signal)).toEqual([]);
    }
  });

  afterAll(async () => {
    duck?.[Symbol.dispose]();
    await cluster?.stop();
    await cluster?.stop();
  });

  test("reports its own version and settings", () => {
    expect(cluster.version).toMatch(/^\d+\.\d+/);
    expect(Object.keys(sessions.plain.settings)).not.toEqual([]);
  });

  const loaded = Object.entries(layouts).flatMap(([layout, tables]) =>
    Object.keys(tables).map((name) => [layout, name]),
  );
  test.each(loaded)("%s: %s sums up as its source does", async (layout, name) => {
    const { columns, files } = sources[name];
    const [source] = await duck.rows(summarySql(columns, readParquet(files), quoteIdentifier));
    const [stored] = await sessions[layout].query(summarySql(columns, quote(name), quote), signal);
    expect(summaryDifference(columns, source, stored)).toBeUndefined();
  });

  test.each(["plain", "partitioned"])(
    "%s: SELECT * gives every value back intact, in the source's columns",
    async (layout) => {
      const { columns, files } = sources["Odd Names"];
      const expected = await duck.rows(`FROM ${readParquet(files)} ORDER BY 1`);
      const actual = await sessions[layout].query(
        `SELECT * FROM ${quote("Odd Names")} ORDER BY ${quote("order")}`,
        signal,
      );
      const kinds = columns.map(({ type }) => valueKind(type));
      expect(
        actual.map((row, index) =>
          row.length === kinds.length && sameRow(expected[index], row, kinds) ? expected[index] : row,
        ),
      ).toEqual(expected);
    },
  );

  test("further clients see the same tables, at the same time", async () => {
    const clients = [await sessions.partitioned.addClient(signal), await sessions.partitioned.addClient(signal)];
    const sql = `SELECT * FROM ${quote("Odd Names")} WHERE ${quote("order")} = 99`;
    const answers = await Promise.all(clients.map((client) => client.query(sql, signal)));
    expect(answers).toEqual(Array(2).fill([["99", ...Array(9).fill(null)]]));
  });

  test("columns that a top-N neither sorts nor filters by keep their values", async () => {
    const top = await sessions.plain.query("SELECT id, k FROM facts ORDER BY id LIMIT 3", signal);
    expect(top.map(String)).toEqual(["0,0", "1,1", "2,2"]);
  });

  test("a string literal stays text", async () => {
    // With a table, as Doris' FE answers a SELECT of constants itself, and sends the text \N as NULL.
    const sql = `SELECT ${AWKWARD_TEXTS.map(engine.dialect.string).join(", ")} FROM other WHERE id = 7`;
    expect(await sessions.plain.query(sql, signal)).toEqual([AWKWARD_TEXTS]);
  });

  test("partitions are pruned", async () => {
    const sql = "SELECT sum(amount) FROM facts WHERE day >= 10 AND day < 20";
    const [whole, pruned] = [
      await factsOf("plain", "SELECT sum(amount) FROM facts"),
      await factsOf("partitioned", sql),
    ];
    expect(whole).toMatchObject({ complete: true, rowsScanned: 200_000 });
    expect(operatorsOf(pruned, "scan").map(({ table }) => table)).toEqual(["facts"]);
    expect(pruned.rowsScanned).toBeGreaterThan(0);
    expect(pruned.rowsScanned).toBeLessThan(30_000);
  });

  test("colocation removes the shuffle and the buckets add up, or shuffle is unknown and not zero", async () => {
    const join = engine.bucketing?.planner.joinsOnlyTables ? TABLE_JOIN : JOIN;
    const [plain, colocated] = [await factsOf("plain", join), await factsOf("colocated", join)];
    const storage = await sessions.colocated.storage(tableOf("colocated", "facts"), signal);
    expect(await sessions.colocated.query(JOIN, signal)).toEqual([["1000", "10000000"]]);
    expect(storage.bytes).toBeGreaterThan(0);
    if (!engine.shuffles(cluster.nodes))
      return expect([plain.shuffleBytes, colocated.shuffleBytes]).toEqual([null, null]);
    const moved = plain.coordinatorRows === undefined ? "shuffleBytes" : "shuffleRows";
    expect([shuffled(plain), shuffled(colocated), colocated[moved]]).toEqual([true, false, 0]);
    expect(plain[moved]).toBeGreaterThan(0);
    expect(readDdl(storage.definition, "definition")[0].hash).toEqual(["k"]);
    expect([storage.buckets, storage.bucketRows.length, storage.bucketRows.reduce((a, b) => a + b)]).toEqual([
      6, 6, 200_000,
    ]);
  });

  test("a session outlives a failed and an oversized query", async () => {
    const session = sessions.plain;
    await expect(session.query("SELECT no_such_column FROM facts", signal)).rejects.toThrow(/no_such_column/);
    await expect(session.query("SELECT a.k FROM facts a JOIN other b ON b.id < 6", signal)).rejects.toThrow(
      TooManyRows,
    );
    expect(await session.query("SELECT count(*) FROM other", signal)).toEqual([["50000"]]);
  });

  test("explain plans a query without running it", async () => {
    const evidence = await sessions.plain.explain(JOIN, signal);
    expect(evidence["plan.txt"]).toMatch(/join/i);
    expect(engine.readEvidence(evidence).rowsScanned).toBeNull();
    if (engine.bucketing) expect(engine.readEvidence(evidence).operators.map(({ kind }) => kind)).toContain("join");
  });

  test("evidence that is missing or mangled is unknown", async () => {
    const evidence = await sessions.plain.probe(JOIN, signal);
    for (const mangled of [
      {},
      Object.fromEntries(Object.entries(evidence).map(([name, text]) => [name, text.slice(0, 40)])),
    ]) {
      expect(engine.readEvidence(mangled)).toMatchObject({
        complete: false,
        shuffleBytes: null,
        rowsScanned: null,
        gaps: expect.arrayContaining([expect.any(String)]),
      });
    }
  });

  test("dropping one layout leaves the others", async () => {
    const sql = "SELECT count(*) FROM facts WHERE day IS NULL";
    expect(await sessions.partitioned.query(sql, signal)).toEqual([["8000"]]);
    await sessions.partitioned.drop();
    expect(await sessions.plain.query(sql, signal)).toEqual([["8000"]]);
  });

  // These two come last, because Spark cannot interrupt a task inside a cross join, and 20 s later that fails the cluster.
  test("a session outlives a cancelled query", async () => {
    await expect(withTimeout(1000, signal, (each) => sessions.plain.query(ENDLESS, each))).rejects.toThrow(Timeout);
    expect(await sessions.plain.query("SELECT count(*) FROM other", signal)).toEqual([["50000"]]);
  });

  test("the server itself ends a query at its limit, on further clients too", async ({ skip }) => {
    skip(!cluster.ping && !sessions.colocated.limitQueries, "an engine in this process has no server");
    await sessions.colocated.limitQueries(1, signal);
    const clients = [sessions.colocated, await sessions.colocated.addClient(signal)];
    await Promise.all(clients.map((client) => expect(client.query(ENDLESS, signal)).rejects.toThrow(/timeout/)));
  });
}
