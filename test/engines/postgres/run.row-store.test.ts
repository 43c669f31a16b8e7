import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, readResults } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { localRequest } from "../row-servers/support.ts";

const lines = (count, line) => Array.from({ length: count }, (_, id) => line(id)).join("\n");

const SCENARIO = `
dataset:
  files: { Sales: sales.csv, returns: returns.csv }
queries:
  per-item:
    sql: |
      SELECT s.Item, count(*) AS n, count(r.id) / count(*) AS rate, round(CAST(sum(day) AS DOUBLE) / 7, 2) AS weeks
      FROM sales s LEFT JOIN returns r ON r.item = s.ITEM AND r.id = s.id
      WHERE day >= 10 GROUP BY s.Item ORDER BY s.Item
  counts:
    sql: |
      SELECT a, n, m FROM (SELECT item AS a, count(*) AS n FROM "SALES" GROUP BY item)
      JOIN (SELECT item AS b, count(*) AS m FROM returns GROUP BY item) ON a = b ORDER BY a DESC
layouts:
  plain:
    expect: { per-item: { shuffle: true, join: coordinator } }
  hashed:
    tables:
      Sales: { hash: [Item], buckets: 3, partition: { column: day, bounds: [5, 10] } }
      returns: { hash: [item], buckets: 3, primaryKey: [item, id] }
    expect:
      per-item: { shuffle: false, join: colocate }
      counts: { cause: grouped-first }
  other-type:
    tables:
      Sales: { hash: [Item], buckets: 3, sort: [day] }
      returns: { columns: { item: CAST(item AS SMALLINT) }, hash: [item], buckets: 3 }
    expect: { per-item: { cause: cast } }
`;

test("a run on shards has right answers, and counts the rows that reach the coordinator", async () => {
  const folder = tempFolder({
    "s.yaml": SCENARIO,
    "sales.csv": `id,Item,day\n${lines(6000, (id) => [id, id % 100 === 0 ? "" : id % 30, Math.floor(id / 300)])}`,
    "returns.csv": `id,item\n${lines(1500, (id) => [id * 4, (id * 4) % 30])}`,
  });
  const out = join(folder, "run");
  const args = ["run", join(folder, "s.yaml"), "--engine", "postgres", "--nodes", "2", "--rounds", "0", "--out", out];
  const { code, stdout, stderr } = await cli(args, { env: localRequest().env });
  expect(code, stdout + stderr).toBe(0);

  const figures = readResults(out)
    .filter(({ query }) => query === "per-item")
    .map((row) => [row.expectation, row.coordinator_rows, row.shuffle_rows, row.shuffle_bytes]);
  expect(figures).toEqual([
    ["met", "4500", "4500", ""],
    ["met", "31", "0", ""],
    ["met", "4500", "4500", ""],
  ]);
  const reports = ["report.md", "report.html"].map((file) => readFileSync(join(out, file), "utf8"));
  for (const text of [stdout, ...reports]) expect(text).toContain("Rows to coordinator");
  expect(reports[1]).toContain("1 of 3 partitions");
});
