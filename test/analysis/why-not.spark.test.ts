import { join } from "node:path";
import { expect, test } from "vitest";
import { cacheFolder } from "../../src/common/cache.ts";
import { cli, readResults } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { COMMON_CAUSES } from "./pitfalls.ts";

async function run(scenario, ...options) {
  const out = join(tempFolder(), "run");
  const args = ["run", scenario, "--engine", "spark", "--rounds", "1", "--out", out, ...options];
  const { code, stdout, stderr } = await cli(args, { env: { LAYOUTBENCH_CACHE: cacheFolder() } });
  expect(code, stdout + stderr).toBe(0);
  return readResults(out);
}

test("each pitfall gets its own cause, and no other", async () => {
  const results = await run("pitfalls", "--scale", "0.01");
  expect(
    Object.fromEntries(results.map(({ layout, status, causes }) => [layout, status === "ok" ? causes : status])),
  ).toEqual({
    ...COMMON_CAUSES,
    "no-group": "unsupported",
    "partitions-without-group": "unsupported",
    "colocation-off": "unsupported",
    "too-few-buckets": "unsupported",
    "subset-rule": "setting",
    broadcast: "broadcast",
  });
  expect(results[2].reason).toContain("ss_item_sk is INT and sr_item_sk is BIGINT");
});

test("an empty table, bucketing switched off and an aliased key, on a user's oddly named files", async () => {
  const hashed = { hash: ["Order Key"], buckets: 2 };
  const folder = tempFolder({
    "orders.csv": "Order Key,Größe\n1,5\n2,6\n2,7\n",
    "none.csv": "Order Key\n",
    "s.yaml": JSON.stringify({
      dataset: { files: { "My Orders": "orders.csv", none: { path: "none.csv", types: { "Order Key": "BIGINT" } } } },
      queries: {
        empty: { sql: 'SELECT count(*) FROM "My Orders" JOIN none USING ("Order Key")' },
        aliased: { sql: 'SELECT k, count(*) FROM (SELECT "Größe" AS k FROM "My Orders") t GROUP BY k' },
      },
      layouts: {
        on: { tables: { "My Orders": hashed, none: hashed } },
        off: { tables: { "My Orders": hashed }, settings: { spark: { "spark.sql.sources.bucketing.enabled": false } } },
      },
    }),
  });
  const results = await run(join(folder, "s.yaml"));
  expect(results.map(({ causes }) => causes)).toEqual(["empty-table", "missing-column", "empty-table", "setting"]);
});
