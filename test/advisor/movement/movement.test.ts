import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { traceMovement } from "../../../src/advisor/movement/trace-movement.ts";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { statedTables } from "../stated-tables.ts";

const table = (name, rows, distinct, more = {}) => ({
  name,
  rows,
  storedBytes: rows * 20,
  columns: Object.keys(distinct).map((name) => ({ name, type: name === "code" ? "VARCHAR" : "BIGINT" })),
  statistics: Object.fromEntries(Object.entries(distinct).map(([name, distinct]) => [name, { distinct }])),
  ...more,
});
const lines = { item: 1e6, ticket: 1e8, buyer: 5e7, day: 2000, store: 100, paid: 1e4 };
const tables = statedTables([
  table("sales", 1e9, lines),
  table("backs", 4e8, lines),
  table("monthly", 4e8, lines, { partitions: 12 }),
  table("buyers", 5e7, { buyer: 5e7, code: 5e7, age: 80 }),
  table("items", 1e6, { item: 1e6, brand: 500 }),
  table("stores", 100, { store: 100, city: 20 }),
  table("days", 73_000, { day: 73_000, year: 200 }),
  table("bare", 1e9, { a: null, code: null }),
]);

const trace = async (sql, rules = spark.bucketing.advice.movement, known = tables) =>
  traceMovement(await planQuery(sql, known.list, null), known, rules, { nodes: 4, cores: 64 });
const on = (key, more = {}) => ({
  key: key.split(","),
  buckets: 32,
  group: null,
  partitions: { columns: [], count: 1 },
  sort: [],
  rewritten: true,
  ...more,
});
const exchangesOf = ({ steps }, layout = {}) => steps.flatMap((step) => step.at((name) => layout[name]));
const bytesOf = (movement, layout = {}) => exchangesOf(movement, layout).reduce((total, { bytes }) => total + bytes, 0);
const said = (movement, layout = {}) =>
  exchangesOf(movement, layout).map(({ operator, kind, from }) => `${operator} ${kind} ${from[0]?.table ?? ""}`.trim());

const LINES = "SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item = b.item AND s.ticket = b.ticket";
const [SALES, BACKS] = ["join shuffle sales", "join shuffle backs"];
const grouped = { group: "g" };

describe("a join", () => {
  test.each([
    ["no keys", spark, {}, [SALES, BACKS]],
    ["part of the key", spark, { sales: on("item"), backs: on("item") }, []],
    ["one side", spark, { backs: on("ticket") }, [SALES]],
    ["another order", spark, { sales: on("item,ticket"), backs: on("ticket,item") }, [BACKS]],
    ["another count", spark, { sales: on("item"), backs: on("item", { buckets: 64 }) }, [SALES]],
    ["a column too many", spark, { sales: on("item,day") }, [SALES, BACKS]],
    ["no group", starrocks, { sales: on("item"), backs: on("item") }, [BACKS]],
    ["one group", starrocks, { sales: on("item", grouped), backs: on("item", grouped) }, []],
    ["only the smaller side", starrocks, { backs: on("item") }, [SALES, BACKS]],
  ])("with %s", async (_, engine, layout, expected) => {
    expect(said(await trace(LINES, engine.bucketing.advice.movement), layout)).toEqual(expected);
  });

  test("of a table with itself needs no group", async () => {
    expect(
      said(await trace(LINES.replace("backs", "sales"), starrocks.bucketing.advice.movement), { sales: on("item") }),
    ).toEqual([]);
  });

  test("demands each side's columns in step with the other's", async () => {
    const columns = ["item", "ticket"];
    expect((await trace(LINES)).requirements).toMatchObject([
      { table: "sales", columns, partners: [{ table: "backs", columns }] },
      { table: "backs", columns, partners: [{ table: "sales", columns }] },
    ]);
  });

  test.each([spark, starrocks])(
    "broadcasts a small table, which then takes no part in the choice: $name",
    async (engine) => {
      const sql = "SELECT item, city, sum(paid) FROM stores JOIN sales USING (store) GROUP BY item, city";
      const movement = await trace(sql, engine.bucketing.advice.movement);
      expect(said(movement, { sales: on("item") })).toEqual(["join broadcast stores"]);
      expect(movement.steps.flatMap((step) => step.tables)).toEqual(["sales"]);
    },
  );

  test("by cost sends a middling table to the buckets instead of broadcasting it to four nodes", async () => {
    const movement = await trace(
      "SELECT paid, brand FROM sales JOIN items USING (item) WHERE day = 7",
      doris.bucketing.advice.movement,
    );
    expect(bytesOf(movement, { sales: on("item", grouped), items: on("item", grouped) })).toBe(0);
    expect(bytesOf(movement, { items: on("item") })).toBeLessThan(bytesOf(movement));
  });

  test("on Spark is blind to a filter until the shuffle is written", async () => {
    const filtered = "JOIN buyers u ON u.buyer = s.buyer WHERE code = 'x'";
    const late = ["join shuffle buyers", "join broadcast buyers"];
    expect(said(await trace(`SELECT paid FROM sales s ${filtered}`))).toEqual([SALES, ...late]);
  });

  test.each([
    ["u.code = s.buyer", [SALES, "join shuffle buyers"]],
    ["CAST(u.code AS BIGINT) = s.buyer", ["join shuffle"]],
  ])("on %s is listed as a cast, and the cast side's key is of no use", async (condition, expected) => {
    const movement = await trace(`SELECT paid FROM sales s JOIN buyers u ON ${condition}`);
    expect(said(movement, { sales: on("buyer"), buyers: on("code") })).toEqual(expected);
    expect(bytesOf(movement, { buyers: on("code") })).toBe(bytesOf(movement));
    expect(movement.unusableKeys).toMatchObject([
      { table: "buyers", columns: ["code"], cause: "cast", comparison: expect.stringContaining("code (VARCHAR)") },
    ]);
  });

  describe.each([spark, starrocks, doris])("of an INT with a BIGINT on $name", (engine) => {
    const narrow = table("narrow", 4e8, lines, { columns: [{ name: "ticket", type: "INTEGER" }] });
    const known = statedTables([table("sales", 1e9, lines), narrow]);
    const NARROW = "join shuffle narrow";
    const both = { sales: on("ticket", grouped), narrow: on("ticket", grouped) };

    test.each([
      ["s", both, [NARROW]],
      ["s", {}, [NARROW, SALES]],
      ["n", both, ["aggregate shuffle narrow", NARROW]],
      ["n", {}, ["aggregate shuffle narrow", NARROW, SALES]],
    ])("leaves only the BIGINT hashed (%#)", async (side, layout, expected) => {
      const sql = `SELECT sum(paid) FROM narrow n JOIN sales s ON n.ticket = s.ticket GROUP BY ${side}.ticket`;
      expect(said(await trace(sql, engine.bucketing.advice.movement, known), layout).sort()).toEqual(expected);
    });
  });

  test.each([
    [spark, ["join broadcast backs"]],
    [starrocks, ["join broadcast backs"]],
    [doris, []],
    [postgres, [SALES, BACKS]],
  ])("for NOT IN on colocated columns that are NOT NULL, on $0.name", async (engine, expected) => {
    const declared = { columns: [{ name: "TICKET", notNull: true }] };
    const known = statedTables([table("sales", 1e9, lines, { declared }), table("backs", 4e8, lines, { declared })]);
    const sql = "SELECT paid FROM sales WHERE ticket NOT IN (SELECT ticket FROM backs)";
    const layout = { sales: on("ticket", grouped), backs: on("ticket", grouped) };
    expect(said(await trace(sql, engine.bucketing.advice.movement, known), layout)).toEqual(expected);
  });

  test.each([
    ["JOIN", "b", []],
    ["LEFT JOIN", "s", []],
    ["LEFT JOIN", "b", ["aggregate shuffle backs"]],
    ["FULL JOIN", "s", ["aggregate shuffle sales"]],
  ])("passes its distribution on as far as it holds: %s, grouped by %s", async (join, side, expected) => {
    const sql = `SELECT count(*) FROM sales s ${join} backs b ON s.item = b.item GROUP BY ${side}.item`;
    expect(said(await trace(sql), { sales: on("item"), backs: on("item") })).toEqual(expected);
  });

  test("through a coordinator pulls both sides or neither, and nothing after", async () => {
    const rules = {
      ...starrocks.bucketing.advice.movement,
      exchangeTo: "coordinator",
      bucketShuffleSide: "neither",
      broadcast: { by: "never" },
    };
    const movement = await trace("SELECT count(*) FROM sales s JOIN backs USING (item) GROUP BY s.day", rules);
    expect(said(movement, { sales: on("item") })).toEqual([SALES, BACKS]);
    const together = { sales: on("item", grouped), backs: on("item", grouped) };
    expect(said(movement, together)).toEqual(["aggregate shuffle sales"]);
  });
});

const counted = (name) => `(SELECT item, count(*) AS n FROM ${name} GROUP BY item)`;
test.each([
  ["SELECT item, count(DISTINCT s.day) FROM sales s JOIN backs USING (item) GROUP BY item", []],
  [`SELECT s.n, b.n FROM ${counted("sales")} s JOIN ${counted("backs")} b USING (item)`, [SALES, BACKS]],
  [`SELECT paid, n FROM sales JOIN ${counted("backs")} b USING (item)`, [SALES, BACKS]],
  ["SELECT paid FROM sales s WHERE NOT EXISTS (SELECT 1 FROM backs b WHERE b.item = s.item)", [SALES, BACKS]],
  ["SELECT sum(paid) OVER (PARTITION BY item) FROM sales", ["window shuffle sales"]],
])("PostgreSQL's shards only join tables and group once: %s", async (sql, expected) => {
  expect(said(await trace(sql, postgres.bucketing.advice.movement), { sales: on("item"), backs: on("item") })).toEqual(
    expected,
  );
});

test.each([
  [spark, [SALES, BACKS]],
  [postgres, [SALES, BACKS]],
  [starrocks, []],
  [doris, []],
])("a null-safe join over equal buckets on $0.name", async (engine, expected) => {
  const sql = "SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item <=> b.item";
  const layout = { sales: on("item", grouped), backs: on("item", grouped) };
  expect(said(await trace(sql, engine.bucketing.advice.movement), layout)).toEqual(expected);
});

describe("sizes", () => {
  test("keys from two tables narrow a many-to-many join independently", async () => {
    const known = statedTables([
      table("orders", 1e8, { shop: 100, buyer: 1e6 }),
      table("shops", 100, { shop: 100, zip: 50 }),
      table("buyers", 1e6, { buyer: 1e6, country: 200 }),
      table("homes", 6e6, { zip: 1e4, country: 1, street: 1e5 }),
    ]);
    const sql = `SELECT count(*) OVER (PARTITION BY street) FROM orders JOIN shops s USING (shop) JOIN buyers b USING (buyer)
      JOIN homes h ON h.zip = s.zip AND h.country = b.country`;
    // A zip has 600 homes, and one buyer in 200 is from their country.
    expect(exchangesOf(await trace(sql, undefined, known)).at(-1).rows).toBeCloseTo(3e8, -6);
  });

  test("the engine's estimate of a join replaces ours", async () => {
    const sql = "SELECT sum(s.paid) OVER (PARTITION BY b.buyer) FROM sales s JOIN backs b ON s.store = b.store";
    const rowsWith = async (engineJoins) =>
      exchangesOf(await trace(sql, undefined, { ...tables, engineJoins })).at(-1).rows;
    expect(await rowsWith(undefined)).toBe(4e15);
    expect(await rowsWith([{ tables: ["backs", "sales"], rows: 7e6 }])).toBe(7e6);
    expect(await rowsWith([{ tables: ["sales", "stores"], rows: 3e9 }])).toBe(3e9);
  });

  test("a year of a wide calendar is a share of the facts' days, not of the calendar's", async () => {
    const moved = async (where) => {
      const sql = `SELECT sum(paid) OVER (PARTITION BY item) FROM sales JOIN days USING (day) ${where}`;
      return exchangesOf(await trace(sql)).at(-1).bytes;
    };
    expect((await moved("WHERE year = 2001")) / (await moved(""))).toBeCloseTo(365 / 2000);
  });

  test("a key's attributes add no groups", async () => {
    const moved = async (keys) => {
      const sql = `SELECT count(*) FROM sales JOIN items i USING (item) GROUP BY ${keys}`;
      return exchangesOf(await trace(sql, starrocks.bucketing.advice.movement)).at(-1).bytes;
    };
    expect((await moved("i.item, brand")) / (await moved("i.item"))).toBeCloseTo(24 / 16);
  });

  test("a key that scatters a ticket's lines is charged for it, and one that keeps them together is not", async () => {
    const ordered = { ...tables, changeShare: async (_, [column]) => (/ticket|buyer/.test(column) ? 0.1 : 1) };
    const movement = await trace(
      "SELECT sum(paid) FROM sales GROUP BY ticket",
      spark.bucketing.advice.movement,
      ordered,
    );
    expect(bytesOf(movement, { sales: on("item") })).toBeGreaterThan(8 * bytesOf(movement));
    expect(bytesOf(movement, { sales: on("buyer") })).toBeCloseTo(bytesOf(movement), -3);
  });

  test("unknown statistics give no zero", async () => {
    expect(bytesOf(await trace("SELECT code FROM bare WHERE a > 5 GROUP BY code"))).toBeGreaterThan(1e9);
  });
});

test.each([starrocks, doris])("$name uses a partitioned table's buckets only in a group", async (engine) => {
  const sql = "SELECT count(*) FROM monthly GROUP BY item";
  const movement = await trace(sql, engine.bucketing.advice.movement);
  const partitions = { columns: ["day"], count: 12 };
  expect(said(await trace(sql), { monthly: on("item", { partitions }) })).toEqual([]);
  expect(said(movement, { monthly: on("item", { partitions }) })).toHaveLength(1);
  expect(said(movement, { monthly: on("item", { partitions, ...grouped }) })).toEqual([]);
  const ofOneDay = await trace(sql.replace("GROUP", "WHERE day = 7 GROUP"), engine.bucketing.advice.movement);
  expect(said(ofOneDay, { monthly: on("item", { partitions }) })).toEqual([]);
});

test.each([
  ["ticket <> ALL", ["join broadcast backs"]],
  ["paid > ALL", []],
  ["NOT EXISTS", []],
])("of the anti joins, only NOT IN is always broadcast: %s", async (test, expected) => {
  const sql = `SELECT paid FROM sales s WHERE ${test} (SELECT ticket FROM backs b WHERE b.item = s.item)`;
  expect(said(await trace(sql), { sales: on("item"), backs: on("item") })).toEqual(expected);
});

test("a correlated NOT IN is an ordinary anti join on Doris", async () => {
  const sql = "SELECT paid FROM sales s WHERE ticket NOT IN (SELECT ticket FROM backs b WHERE b.item = s.item)";
  const layout = { sales: on("item", grouped), backs: on("item", grouped) };
  expect(said(await trace(sql, doris.bucketing.advice.movement), layout)).toEqual([]);
});

test("a union keeps its inputs' hashing only on Spark, and only when all share it", async () => {
  const sql = "SELECT count(*) FROM (SELECT item FROM sales UNION ALL SELECT item FROM backs) u GROUP BY item";
  const [movement, same] = [await trace(sql), { sales: on("item", grouped), backs: on("item", grouped) }];
  expect(movement.requirements.map(({ table }) => table)).toEqual(["sales", "backs"]);
  expect(said(movement, same)).toEqual([]);
  expect(said(movement, { ...same, backs: on("item", { buckets: 8 }) })).toHaveLength(1);
  expect(said(await trace(sql, starrocks.bucketing.advice.movement), same)).toHaveLength(1);
});

test("a write shuffles its rows unless they have the target's distribution", async () => {
  const sql = "INSERT INTO backs SELECT * FROM sales";
  const movement = await trace(sql);
  const same = { sales: on("item"), backs: on("item") };
  expect(movement.writes).toBe("backs");
  expect(said(movement)).toEqual([]);
  expect(said(movement, same)).toEqual([]);
  expect(said(movement, { ...same, sales: on("item", { buckets: 8 }) })).toEqual(["write shuffle sales"]);
  expect(said(await trace(sql, starrocks.bucketing.advice.movement), same)).toEqual(["write shuffle sales"]);
});

test("each step depends on its own tables alone, and gives finite bytes", async () => {
  const sql = `WITH t AS (SELECT s.buyer, s.item, sum(b.paid) AS paid FROM sales s LEFT JOIN backs b USING (item, ticket) GROUP BY 1, 2)
    SELECT age, brand, rank() OVER (PARTITION BY age ORDER BY sum(paid)) FROM t JOIN buyers USING (buyer) JOIN items USING (item)
    WHERE paid > (SELECT avg(paid) FROM t) GROUP BY ROLLUP (age, brand)`;
  const placement = (...keys) => fc.constantFrom(undefined, ...keys.flatMap((key) => [on(key), on(key, grouped)]));
  const layouts = fc.record({
    sales: placement("item", "buyer", "ticket,item"),
    backs: placement("item", "ticket"),
    buyers: placement("buyer"),
    items: placement("item"),
  });
  for (const engine of [spark, doris]) {
    const { steps } = await trace(sql, engine.bucketing.advice.movement);
    const holds = (layout) =>
      steps.every(({ tables, at }) =>
        at((name) => (tables.includes(name) ? layout[name] : expect.unreachable())).every(
          ({ bytes }) => bytes > 0 && bytes < Infinity,
        ),
      );
    fc.assert(fc.property(layouts, holds), { seed: 1 });
  }
});

test("a group that lies in one task is sent once, however many tasks there are", async () => {
  const bytesAt = (movement, buckets, key) =>
    exchangesOf(movement, { sales: on(key, { buckets }) }).findLast(({ operator }) => operator === "aggregate").bytes;
  const JOINED = "FROM sales s JOIN stores t ON s.store = t.store";
  const sets = await trace(`SELECT sum(paid) ${JOINED} GROUP BY GROUPING SETS ((item, city), (item))`);
  expect(bytesAt(sets, 400, "item")).toBe(bytesAt(sets, 4, "item"));
  expect(bytesAt(sets, 400, "ticket")).toBeGreaterThan(10 * bytesAt(sets, 400, "item"));

  // The buyer decides the code, by which the last join deals out the rows.
  const chain = await trace(`SELECT s.buyer, sum(paid) FROM sales s JOIN buyers b ON s.buyer = b.buyer
    JOIN bare r ON r.code = b.code GROUP BY s.buyer`);
  const [few, many] = [4, 400].map((buckets) => exchangesOf(chain, { bare: on("code", { buckets }) }).at(-1));
  expect(many).toMatchObject({ operator: "aggregate", bytes: few.bytes });
});

describe("an aggregate on StarRocks", () => {
  const shuffledRows = async (rows, groups, layout) => {
    const known = statedTables([table("t", rows, { k: groups, other: rows })]);
    const movement = await trace("SELECT k, count(*) FROM t GROUP BY k", starrocks.bucketing.advice.movement, known);
    return exchangesOf(movement, { t: layout }).map((exchange) => Math.round(exchange.rows));
  };

  test.each([
    ["few groups", 3e6, 2e4, 4 * 2e4],
    ["many groups of few rows", 3e6, 1e5, 3e6],
    ["many groups of many rows", 3e9, 1e5, 4 * 1e5],
  ])("of %s shuffles what partial aggregation leaves", async (_, rows, groups, expected) => {
    expect(await shuffledRows(rows, groups, on("other"))).toEqual([expected]);
  });

  test("of one tablet needs no exchange", async () => {
    expect(await shuffledRows(3e6, 1e5, on("other", { buckets: 1 }))).toEqual([]);
  });
});
