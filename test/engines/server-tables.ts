import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Duck, quoteString } from "../../src/common/duckdb.ts";
import { cli, readRecord, readResults } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

/** In SQL that Spark and DuckDB read alike. Customers 0 to 399 have ten orders each, and 1,000 orders have none. */
export const TABLES = {
  orders: `SELECT id, CAST(CASE WHEN id < 4000 THEN id % 400 END AS INT) AS customer, CAST(id % 7 - 3 AS SMALLINT) AS size,
    DATE '2024-01-15' + CAST(id % 60 AS INT) AS day, CAST((id % 9 - 4) / 4 AS DECIMAL(9,2)) AS price,
    CASE WHEN id % 5 = 1 THEN '' WHEN id % 5 > 1 THEN 'größe ' || CAST(id % 31 AS STRING) END AS note,
    CAST('2024-03-31 02:30:00.' || CAST(id % 13 AS STRING) AS TIMESTAMP) AS moment FROM range(5000) t(id)`,
  "the-users": "SELECT id, 'u' || CAST(id AS STRING) AS name FROM range(400) t(id)",
};

export function scenarioFile({
  from = "big.`the-users`",
  users = "columns: [id, name]",
  sql,
  bonus = "CAST(`id` % 4 AS SMALLINT)",
} = {}) {
  const text = `
dataset:
  sample: 0.25
  tables:
    orders: { from: big.orders, key: customer }
    All Users: { from: "${from}", key: id, ${users} }
queries:
  spend:
    sql: ${sql ?? 'SELECT u.id, count(*) AS n FROM orders o JOIN "All Users" u ON o.customer = u.id GROUP BY u.id ORDER BY 1'}
layouts:
  plain: {}
  hashed:
    tables:
      orders:
        columns: { customer: CAST(customer AS BIGINT), bonus: "${bonus}" }
        hash: [customer]
        buckets: 2
        partition: { column: day, by: month }
      All Users: { hash: [id], buckets: 2 }
`;
  return join(tempFolder({ "big.yaml": text }), "big.yaml");
}

const md5 = (id) => createHash("md5").update(String(id)).digest("hex");
const SAMPLED = [...Array(400).keys()].filter((id) => md5(id) < "4");

/** Runs the scenario, checks what every engine must give, and returns what it printed and stored. */
export async function expectSampledJoin(url, options, scenario = scenarioFile()) {
  const out = join(tempFolder(), "run");
  const args = ["run", scenario, "--url", url, "--yes", "--rounds", "1", "--out", out];
  const { code, stdout, stderr } = await cli(args, options);
  expect(code, stdout + stderr).toBe(0);
  expect(readResults(out).map(({ status }) => status)).toEqual(["ok", "ok"]);

  const read = (file) => readFileSync(join(out, file), "utf8");
  const answer = read("answers/spend.csv").trim().split(/\r?\n/).slice(1);
  expect(answer).toEqual(SAMPLED.map((id) => `${id},10`));
  const { dataset, variants, scenario: stored } = readRecord(out);
  const [orders, users] = dataset.tables.map(({ rows }) => rows);
  expect(users).toBe(SAMPLED.length);
  // About a quarter of the orders without a customer.
  expect(Math.abs(orders - 10 * users - 250)).toBeLessThan(50);
  expect(variants.map(({ tables }) => tables.map(({ rows }) => rows))).toEqual(Array(2).fill([orders, users]));
  expect(stored.layouts[1].tables[0].partition.bounds).toEqual(["2024-02-01", "2024-03-01"]);
  expect(stdout).toMatch(/checked\s+against\s+the\s+baseline/);
  expect(stdout).toMatch(/25%\s+sample/);

  const ddl = [`ddl/${variants[0].target}.copy.sql`, ...variants.map((variant) => variant.ddl)].map(read).join("\n");
  const everything = [stdout, ...filesUnder(out).map((file) => readFileSync(file, "utf8"))].join("\n");
  return { stderr, ddl, everything };
}

/** `skew --url` on big.orders against `skew` on the same rows as a file. */
export async function expectSameSkew(engine, url, options, keys) {
  const file = join(tempFolder(), "orders.parquet");
  using duck = await Duck.open();
  await duck.run(`COPY (${TABLES.orders}) TO ${quoteString(file)}`);
  for (const key of keys) {
    const skew = async (...source) => {
      const args = ["skew", ...source, "--key", ...key.split(" "), "--buckets", "7", "--json"];
      const { code, stdout, stderr } = await cli(args, options);
      expect(code, stderr).toBe(0);
      return { ...JSON.parse(stdout), source: undefined };
    };
    expect(await skew("--url", url, "--table", "big.orders"), key).toEqual(await skew(file, "--engine", engine));
  }
}
