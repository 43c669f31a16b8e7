import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { planQuery } from "../../src/advisor/plan/plan-query.ts";
import { retailDataset } from "../../src/dataset/retail-dataset.ts";
import { readWorkload } from "../../src/workload/read-workload.ts";
import { reportingFiles } from "../advisor/reporting-files.ts";
import { cli, testCache } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

/** No engine is found with this, whatever the machine has. */
const env = { PATH: "", JAVA_HOME: "", SPARK_HOME: "", DOCKER_HOST: `unix://${join(tempFolder(), "none")}` };

async function advise(...args) {
  const out = join(tempFolder(), "advice");
  const result = await cli(["advise", ...args, "--out", out], { env });
  const read = (file) => readFileSync(join(out, file), "utf8");
  return { ...result, out, read, advice: existsSync(out) ? JSON.parse(read("advice.json")) : undefined };
}

const keysOf = (list) => Object.fromEntries(list.map(({ table, key }) => [table, key]));
const GENERATED = ["--scale", "0.01", "--engine", "starrocks", "--no-what-if"];

function warehouse(files, { hashed = "id", orders = "orders" } = {}) {
  const folder = tempFolder({
    "tables.ddl": `
      CREATE TABLE \`${orders}\` (id BIGINT, user_id BIGINT, total DECIMAL(10,2))
      DUPLICATE KEY(id) DISTRIBUTED BY HASH(${hashed}) BUCKETS 48 PROPERTIES ("colocate_with" = "of_${hashed}");
      CREATE TABLE visits (id BIGINT, user_id BIGINT, seconds INT, order_code VARCHAR(20))
      DUPLICATE KEY(id) DISTRIBUTED BY HASH(${hashed}) BUCKETS 48 PROPERTIES ("colocate_with" = "of_${hashed}");`,
    "stats.yaml": `tables:
  ${JSON.stringify(orders)}: { rows: 400M, size: 20GB, columns: { id: { distinct: 400M }, user_id: { distinct: 50M } } }
  visits: { rows: 900M, size: 30GB, columns: { id: { distinct: 900M }, user_id: { distinct: 60M } } }`,
    ...files,
  });
  const [workload] = Object.keys(files);
  return [join(folder, workload), "--ddl", join(folder, "tables.ddl"), "--stats", join(folder, "stats.yaml")];
}

const byUser = (seconds = 5) =>
  `SELECT o.user_id, sum(total) FROM orders o JOIN visits v ON v.user_id = o.user_id WHERE seconds > ${seconds} GROUP BY o.user_id`;

const RETURNS = `SELECT ss_store_sk, sum(sr_return_amt) FROM store_sales
  JOIN store_returns ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number GROUP BY 1`;

test("generated tables get advice, files that agree, and a scenario that loads", async () => {
  const { code, stdout, stderr, advice, out, read } = await advise(
    tempFolder({
      "q.sql": RETURNS,
      "r.sql": "SELECT ss_sold_date_sk, ss_store_sk, count(*) FROM store_sales GROUP BY 1, 2",
    }),
    ...GENERATED,
    "--rivals",
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^Advising for starrocks, as asked\.\n/);
  // On a slow machine, the reading of the workload is announced first.
  expect(stderr).toMatch(/^Advising for starrocks, as asked\.$/m);
  expect(stdout).toMatch(/not\s+checked\s+against\s+an\s+optimiser/);
  expect([advice.unread, advice.skipped, advice.verification]).toEqual([[], [], null]);
  expect(advice.bytesAfter).toBeLessThan(advice.bytesBefore);
  const net = advice.recommendations.reduce((sum, each) => sum + each.savedBytes - each.writeBytes, 0);
  expect(net / (advice.bytesBefore - advice.bytesAfter)).toBeCloseTo(1, 2);
  expect(readdirSync(out).sort().join(" ")).toBe(
    "advice.html advice.json advice.md advice.sql graph-after.svg graph-before.svg queries scenario.yaml",
  );
  expect(read("advice.sql")).toContain("DISTRIBUTED BY HASH");
  expect(parseHTML(read("advice.html")).document.querySelectorAll("figure svg")).toHaveLength(2);

  const ddl = await cli(["ddl", join(out, "scenario.yaml"), "--engine", "starrocks", "--scale", "0.01", "--json"]);
  expect(JSON.parse(ddl.stdout).layouts.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["current", "advised", "first-column", "most-joined"]),
  );
});

test("every statement of the retail example is planned", async () => {
  const { tables } = retailDataset({ scale: 0.01, seed: 1 }, testCache);
  const known = tables.map((table) => ({ ...table, database: null, otherColumns: [] }));
  const { patterns } = await readWorkload(["examples/retail-workload"]);
  const plans = await Promise.all(patterns.map(({ sql }) => planQuery(sql, known, null)));
  expect(plans.length).toBeGreaterThanOrEqual(15);
});

test("on small data it says that the engine broadcasts, and what to do", async () => {
  const { stdout, advice } = await advise(
    tempFolder({ "q.sql": RETURNS }),
    "--scale",
    "0.01",
    "--engine",
    "spark",
    "--no-what-if",
  );
  expect(advice.rejected.at(-1)).toMatchObject({ key: ["ss_item_sk", "ss_ticket_number"], cause: "broadcast" });
  expect(stdout).toMatch(/Change nothing.*At this size spark broadcasts.*--stats.*Analysed/s);
});

test("a key that is advised on even data is refused once it is hot", async () => {
  const folder = tempFolder({
    "q.sql": "SELECT ss_net_paid, rank() OVER (PARTITION BY ss_customer_sk ORDER BY ss_net_paid) FROM store_sales",
  });
  const even = await advise(folder, ...GENERATED);
  expect(keysOf(even.advice.recommendations)).toEqual({ store_sales: ["ss_customer_sk"] });
  const { advice } = await advise(folder, ...GENERATED, "--skew", "customer=0.5");
  expect(advice.recommendations).toEqual([]);
  expect(advice.rejected).toMatchObject([{ table: "store_sales", key: ["ss_customer_sk"], cause: "skewed" }]);
});

test("an audit log with DDL and statistics: its engine's rules, skew unchecked, and no password kept", async () => {
  const line = (day, sql) =>
    `2025-03-0${day} 10:00:00.000+08:00 [query] |Timestamp=${Date.UTC(2025, 2, day, 2)}|User=bi|Catalog=default_catalog|Db=shop|State=EOF|Time=900000|CpuCostNs=5000000|IsQuery=true|Stmt=${sql}|Digest=\n`;
  const secrets = [
    "SET PASSWORD = PASSWORD('hunter2')",
    'SELECT * FROM FILES("path" = "s3://b/f", "aws.s3.secret_key" = "hunter2")',
    'INSERT INTO FILES("aws.s3.secret_key" = "hunter2") SELECT * FROM elsewhere',
  ];
  const log = [...[1, 2, 3].map((day) => line(day, byUser(day))), ...secrets.map((sql) => line(3, sql))].join("");
  const { code, stdout, stderr, advice, out } = await advise(...warehouse({ "fe.audit.log": log }), "--payback", "365");
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/^Advising for starrocks, which wrote the logs\.$/m);
  expect(advice.workload).toEqual({ queries: 1, runs: 3, days: 3 });
  expect(keysOf(advice.recommendations)).toEqual({ orders: ["user_id"], visits: ["user_id"] });
  expect(advice.recommendations.map(({ maxOverMean }) => maxOverMean)).toEqual([null, null]);
  expect(stdout).toMatch(/visits +user_id .* unchecked/);
  const places = [...advice.unread, ...advice.skipped].flatMap((each) => each.places.map((place) => basename(place)));
  expect(places.sort()).toEqual(["fe.audit.log:4", "fe.audit.log:5", "fe.audit.log:6"]);
  expect([stdout, stderr, ...filesUnder(out).map((file) => readFileSync(file))].join()).not.toContain("hunter2");
});

test("tables that are laid out well get 'change nothing'", async () => {
  const { code, stdout, out, advice } = await advise(
    ...warehouse({ "q.sql": byUser() }, { hashed: "user_id" }),
    ...["--engine", "starrocks", "--json"],
  );
  expect([code, advice.recommendations, advice.bytesAfter]).toEqual([0, [], 0]);
  expect(JSON.parse(stdout)).toEqual({ folder: out, ...advice });
  expect(readFileSync(join(out, "advice.md"), "utf8")).toContain("Change nothing.");
  expect(existsSync(join(out, "scenario.yaml"))).toBe(false);
});

test("unreadable statements and casts are listed, and the rest is used", async () => {
  const cast = "SELECT count(*) FROM orders o JOIN visits v ON o.id = v.order_code";
  const sql = `${byUser()};\nSELECT FROM WHERE orders;\nSELECT totl FROM orders;\n${cast};`;
  const { code, stdout, advice } = await advise(...warehouse({ "q.sql": sql }), "--engine", "doris");
  expect([code, advice.workload.queries]).toEqual([0, 2]);
  expect(advice.unread.flatMap(({ places }) => places.map((place) => place.split(":").at(-1)))).toEqual(["2", "3"]);
  expect(stdout).toMatch(/Could not be read \(2 runs\).*q\.sql:3.*"totl"/s);
  expect(stdout).toMatch(/Casts on join keys.*order_code/s);
  expect(keysOf(advice.recommendations)).toEqual({ orders: ["user_id"], visits: ["user_id"] });
});

test("names stay text in the drawings, the page, the Markdown and the terminal", async () => {
  const orders = '<b>a&"\\N|[x](y)\u0008z';
  const sql = byUser().replace("orders", `\`${orders}\``);
  const { stdout, stderr, read } = await advise(...warehouse({ "q.sql": sql }, { orders }), "--engine", "starrocks");
  const shown = orders.replace("\u0008", " ");
  expect(stdout, stderr).toContain(shown);
  expect(stdout).not.toContain("\u0008");
  for (const file of ["graph-before.svg", "advice.html"]) {
    const labels = [...parseHTML(read(file)).document.querySelectorAll("svg text")];
    expect(labels.map((label) => label.textContent)).toContain(shown);
  }
  expect(read("advice.html")).not.toContain("<b>a&");
  expect(read("advice.md").replace(/```sql.*```/s, "")).not.toMatch(/<b>|[^\\]\[x\]/);
});

test.each([
  [["--data", "d", "--url", "URL"], "--data and --url do not go together"],
  [["--ddl", "a", "--stats", "b", "--verify"], "--stats and --verify do not go together"],
  [["--scenario", "skew", "--skew", "item=0.05"], "--scenario and --skew do not go together"],
  [["--ddl", "a"], "--ddl needs --stats or --data"],
  [["--rounds", "0"], "--rounds needs --verify"],
  [["--engine", "postgres"], "One postgres server has no shuffle"],
  [["--engine", "duckdb"], "Use --engine starrocks, doris"],
  [["--engine", "spark", "--verify"], "--verify needs a running engine. spark cannot run here"],
  [["--min-edge", "500"], "has no unit"],
  [GENERATED, "Give your own tables with --data DIR"],
])("refuses %j, and leaves no folder", async (args, message) => {
  const { code, stderr, advice } = await advise(tempFolder({ "q.sql": byUser() }), ...args);
  expect([code, advice]).toEqual([2, undefined]);
  expect(stderr).toContain(message);
});

test("a folder that holds anything is refused before the workload is read", async () => {
  const { code, stderr } = await cli(["advise", "missing.sql", "--out", tempFolder({ "notes.txt": "mine" })]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("it is not empty")]);
});

test("a hundred reporting queries over 25 tables are all analysed, and the terminal keeps to the heads of lists", async () => {
  const folder = tempFolder(reportingFiles());
  const tables = ["--ddl", join(folder, "tables.ddl"), "--stats", join(folder, "stats.yaml")];
  // With this limit the search stops at its first answer on any machine.
  const { code, stdout, stderr, advice, read } = await advise(
    ...[join(folder, "queries.sql"), ...tables, "--engine", "starrocks", "--time-limit", "0.000001"],
  );
  expect(code, stderr).toBe(0);
  expect([advice.forecasts.length, advice.unread, advice.skipped]).toEqual([100, [], []]);
  expect(advice.bytesAfter).toBeLessThan(advice.bytesBefore);
  expect(stdout.split("\n").length).toBeLessThan(160);
  const markdown = read("advice.md");
  expect(advice.forecasts.filter(({ name }) => !markdown.includes(`| ${name} |`))).toEqual([]);
});
