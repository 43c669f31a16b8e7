import { join } from "node:path";
import { expect, test } from "vitest";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

test("a table on the cluster that the caller does not name is not scanned", async () => {
  const sent = [];
  const reader = {
    describe: async () => ({ columns: [{ name: "day", type: "DATE" }], rows: 10, bytes: 100 }),
    async query(sql) {
      sent.push(sql);
      return [["2024-01-01", "2024-03-31"]];
    },
  };
  const byMonth = { partition: { column: "day", by: "month" } };
  const scenario = {
    dataset: { tables: { orders: "shop.orders", visits: "shop.visits" } },
    queries: { all: { sql: "SELECT count(*) FROM orders, visits" } },
    layouts: { monthly: { tables: { orders: byMonth, visits: byMonth } } },
  };
  const open = async () => ({ reader, dialect: duckdb.dialect, signal: new AbortController().signal });
  await loadScenario(join(tempFolder({ "s.yaml": JSON.stringify(scenario) }), "s.yaml"), {
    scale: 1,
    seed: 1,
    cacheFolder: testCache,
    server: { open, mayScan: true },
    onlyTables: new Set(["orders"]),
  });
  expect(sent).toEqual([expect.stringContaining('"shop"."orders"')]);
});
