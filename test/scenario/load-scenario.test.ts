import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/common/errors.ts";
import { spark } from "../../src/engines/spark/spark-engine.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { sqlFor } from "../../src/scenario/scenario.ts";
import { scenarioJsonSchema } from "../../src/scenario/schema.ts";
import { findScenario } from "../../src/scenario/shipped.ts";
import { testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const options = { scale: 1, seed: 1, cacheFolder: testCache };
const QUERIES =
  "queries:\n  q: { sql: SELECT count(*) FROM store_sales JOIN store_returns ON ss_item_sk = sr_item_sk }\n";
/** The first line given is line 6. */
const withTables = (...lines) =>
  `${QUERIES}layouts:\n  a:\n    tables:\n${lines.map((line) => `      ${line}\n`).join("")}`;
const load = async (text, extra = {}, files = {}) =>
  (await loadScenario(join(tempFolder({ "s.yaml": text, ...files }), "s.yaml"), { ...options, ...extra })).scenario;

describe("a mistake gets its file, line, cause and fix", () => {
  test.each([
    [
      withTables("store_sales: { hash: [ss_item_sk], bukets: 3 }"),
      '6: Unknown key "bukets" in layouts.a.tables.store_sales. Did you mean "buckets"?',
    ],
    [
      withTables("store_sales:", "  hash:", "    - ss_item_sk", "    - ss_tiket_number"),
      '9: store_sales has no column "ss_tiket_number". Did you mean "ss_ticket_number"?',
    ],
    [withTables("store_sale: {}"), '6: The dataset has no table "store_sale". Did you mean "store_sales"?'],
    [
      withTables("store_sales: { buckets: 0 }"),
      "6: 0 is not valid for layouts.a.tables.store_sales.buckets. Write at least 1.",
    ],
    [
      withTables("store_sales: { buckets: many }"),
      '6: "many" is not valid for layouts.a.tables.store_sales.buckets. Write a whole number from 1 to 1024, auto',
    ],
    [
      withTables(
        "store_sales: { hash: ss_item_sk, buckets: 13, colocate: g }",
        "store_returns: { hash: sr_item_sk, buckets: 7, colocate: g }",
      ),
      '7: Colocation group "g" has unequal bucket counts: 13 for store_sales and 7 for store_returns. Give both the same count.',
    ],
    [
      withTables(
        "store_sales: { hash: ss_item_sk, colocate: g }",
        "store_returns: { hash: sr_item_sk, colocate: g, columns: { sr_item_sk: 'sr_item_sk::BIGINT' } }",
      ),
      '7: Colocation group "g" has unequal key types: INTEGER for store_sales and BIGINT for store_returns. Hash on',
    ],
    [withTables("store_sales: { colocate: g }"), "6: Only hashed tables can be colocated."],
    [
      withTables(
        "store_sales:",
        "  partition:",
        "    column: ss_sold_date_sk",
        "    bounds:",
        "      - 20",
        "      - 10",
      ),
      "11: Bound 10 is not above 20. List the bounds in ascending order",
    ],
    [
      withTables("store_sales: { partition: { column: ss_sold_date_sk, bounds: [2000-01-01] } }"),
      '6: "ss_sold_date_sk" is INTEGER. Write 2000-01-01 as a whole number.',
    ],
    [withTables("store_sales: { partition: { column: ss_quantity, by: month } }"), '6: "ss_quantity" holds no dates'],
    [
      withTables("store_sales: { partition: { column: ss_sold_date_sk, by: decade } }"),
      "Write hour, day, week, month, quarter, year or value.",
    ],
    [withTables("store_sales: { columns: { x: sum(ss_quantity) } }"), '6: Cannot compute column "x"'],
    [
      withTables("store_sales: { buckets: [1, 2] }", "item: { buckets: [1] }"),
      "7: The lists of bucket counts in one layout are paired by position.",
    ],
    [`${QUERIES}layouts:\n  a: { expect: { qq: { shuffle: false } } }`, '4: There is no query "qq". Did you mean "q"?'],
    [
      `${QUERIES}layouts:\n  a: { settings: { sprak: {} } }`,
      '4: Unknown key "sprak" in layouts.a.settings. Did you mean "spark"?',
    ],
    [`${QUERIES}baseline: plain\nlayouts: { plane: {} }`, '3: There is no layout "plain". Did you mean "plane"?'],
    [
      `dataset: { scale: 3 }\n${QUERIES}layouts: { a: {} }`,
      '1: Unknown key "scale" in dataset. Give it on the command line, as --scale.',
    ],
    [`${QUERIES}layouts:\n  a: {}\n  A: {}`, '5: Two layouts are named "A".'],
    [`${QUERIES}layouts:\n\ta: {}`, "4: Tabs are not allowed as indentation. Indent with spaces."],
    [
      `dataset:\n  generator: retail\n  skew: { item: 0.5 }\n${QUERIES}layouts: { a: {} }`,
      "3: The item skew 0.5 is out of range.",
    ],
    [
      `${QUERIES}settings:\n  spark: { fs.s3a.secret.key: x }\nlayouts: { a: {} }`,
      "4: fs.s3a.secret.key looks like a credential",
    ],
    [
      `${QUERIES}layouts:\n  a: { settings: { duckdb: { temp_directory: /home/x } } }`,
      "4: temp_directory is a local path",
    ],
    [
      `layouts: { a: {} }\nqueries:\n  q: { sql: "SELECT '{{ n }}' FROM item", parameters: { n: x } }`,
      "3: {{n}} is inside a string",
    ],
    [`\`\`\`yaml\n${QUERIES}\`\`\``, "Remove the ``` lines"],
    [`description:\u00a0x\n${QUERIES}`, "no-break spaces"],
    ["layouts: { a: {} }\nqueries:\n  q:", "3: Nothing is given for queries.q."],
    [QUERIES, "1: Nothing is given for layouts."],
    ["", "1: Nothing is given for the scenario."],
    [
      "layouts: { a: {} }\nqueries:\n  q: { sql: SELECT ss_itm_sk FROM store_sales }",
      '3: In query "q": Referenced column "ss_itm_sk" not found',
    ],
    [
      "layouts: { a: {} }\nqueries:\n  q: { sql: DROP TABLE item }",
      "3: The query is not read-only: it begins with DROP.",
    ],
    [
      "layouts: { a: {} }\nqueries:\n  q: { sql: 'SELECT {{n}} FROM item' }",
      "3: The query uses {{n}}, which has no value.",
    ],
    ["layouts: { a: {} }\nqueries:\n  q: { file: gone.sql }", "gone.sql: there is no such file."],
  ])("%#: %s", async (text, message) => {
    const error = await load(text).catch((cause) => cause);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/s\.yaml:\d+: /);
    expect(error.message).toContain(message);
  });

  test("all mistakes come at once, in the order of their lines", async () => {
    await expect(load(withTables("item: { sort: x }", "store: { hash: y }"))).rejects.toThrow(
      /:6: item .*\n.*:7: store /,
    );
  });
});

test("return-rate is partitioned by calendar quarter, and loads only the tables that it reads", async () => {
  const { scenario } = await loadScenario(findScenario("return-rate"), options);
  const { tables } = scenario.layouts.at(-1);
  expect(tables.map(({ name }) => name)).toEqual(["store_sales", "store_returns", "item"]);
  const { bounds } = tables[0].partition;
  expect([bounds.length, bounds[0], bounds[7], bounds.at(-1)]).toEqual([20, 2450905, 2451545, 2452641]);
});

test.each([
  [9.9, 50],
  [10, 100],
])("at scale %s the year variant's threshold is %i", async (scale, threshold) => {
  const { scenario } = await loadScenario(findScenario("return-rate"), { ...options, scale });
  expect(scenario.queries[1].parameters.min_sales).toBe(threshold);
});

test("a file as people save it gives the clean file's scenario", async () => {
  const clean = await load(
    "queries: { q: { sql: SELECT * FROM item } }\nlayouts: { a: {}, b: { tables: { item: { hash: [i_item_sk] } } } }",
  );
  const saved =
    "\uFEFFqueries:\r\n  q: { file: q.sql }\r\nlayouts:\r\n  a:\r\n  b:\r\n    tables:\r\n      ITEM: { hash: I_Item_Sk }\r\n";
  expect(await load(saved, {}, { "q.sql": "\uFEFFSELECT * FROM item;\r\n-- the end\r\n" })).toEqual(clean);
});

test("a key left empty counts as left out, and a number in quotes as that number", async () => {
  const typed = `description:\n${withTables('store_sales: { buckets: "13", sort: }')}    expect:\n`;
  expect(await load(typed)).toEqual(await load(withTables("store_sales: { buckets: 13 }")));
});

test("bucket lists step together, layouts keep their written order, and filters keep the baseline", async () => {
  const text = `${QUERIES}layouts:\n  z: {}\n  7: {}\n  n:\n    tables:\n      store_sales: { buckets: [4, auto] }\n      store_returns: { buckets: [2, 8] }`;
  const shape = ({ layouts }) => layouts.map(({ name, tables }) => `${name} ${tables.map(({ buckets }) => buckets)}`);
  expect(shape(await load(text))).toEqual(["z ,", "7 ,", "n-4 4,2", "n-auto auto,8"]);
  expect(shape(await load(text, { layouts: ["n"] }))).toEqual(["z ,", "n-4 4,2", "n-auto auto,8"]);
  await expect(load(text, { layouts: ["n-5"] })).rejects.toThrow(
    'The scenario has no layout "n-5". Did you mean "n-4"?',
  );
});

test("a derived date can be partitioned by calendar", async () => {
  const scenario = await load(
    withTables(
      "store_sales:",
      "  columns: { day: \"DATE '2000-01-01' + (ss_sold_date_sk - 2451545)\" }",
      "  partition: { column: day, by: year }",
    ),
  );
  const [table] = scenario.layouts[0].tables;
  expect(table.columns.at(-1)).toEqual({ name: "day", type: "DATE" });
  expect(table.partition.bounds.slice(0, 4)).toEqual(["1999-01-01", "2000-01-01", "2001-01-01", "2002-01-01"]);
});

test("the most specific variant of a query is sent", async () => {
  const variants = [{ engine: "spark" }, { engine: "spark", layout: "b" }, { layout: "b" }].map((each, index) => ({
    ...each,
    sql: `SELECT ${index}`,
  }));
  const { queries } = await load(
    JSON.stringify({ queries: { q: { sql: "SELECT 9 FROM item", variants } }, layouts: { a: {}, b: {} } }),
  );
  const sent = ["duckdb a", "spark a", "spark b", "duckdb b"].map((cell) =>
    sqlFor(queries[0], { name: cell.split(" ")[0], dialect: spark.dialect }, cell.at(-1)),
  );
  expect(sent).toEqual(["SELECT 9 FROM item", "SELECT 0", "SELECT 1", "SELECT 2"]);
});

test("parameters are filled after a string with an apostrophe, in standard SQL and in an engine's own", () => {
  const query = { sql: `SELECT 'O''Brien', {{n}}, "a b"`, parameters: { n: "it's" }, variants: [] };
  expect(sqlFor(query, spark, "a")).toBe("SELECT 'O\\'Brien', 'it\\'s', `a b`");
  expect(sqlFor({ ...query, variants: [{ engine: "spark", sql: "SELECT 'O\\'B', {{n}}" }] }, spark, "a")).toBe(
    "SELECT 'O\\'B', 'it\\'s'",
  );
});

test("the published JSON Schema is the current one (npm run schema)", () => {
  expect(JSON.parse(readFileSync("scenarios/schema.json", "utf8"))).toEqual(scenarioJsonSchema());
});
