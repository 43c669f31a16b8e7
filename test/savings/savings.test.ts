import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { advisedTables } from "../../src/savings/changed-tables.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

let records = 0;

/** A line of a Doris audit log, on a day of March. Each is a second later in its day than the last. */
function run(day, sql, { cpu, ms = 10, shuffle, state = "EOF" } = {}) {
  const time = new Date(Date.UTC(2026, 2, day, 0, 0, ++records)).toISOString().slice(0, 19).replace("T", " ");
  const figures = Object.entries({ CpuTimeMS: cpu, ShuffleSendBytes: shuffle }).filter(([, value]) => value >= 0);
  const fields = `Db=shop|State=${state}|Time(ms)=${ms}|QueryId=a${records}|IsQuery=true|isNereids=true|Stmt=${sql}`;
  return `${time},000 [query] |Client=127.0.0.1:1|User=u|Ctl=internal|${fields}${figures.map(([name, value]) => `|${name}=${value}`).join("")}\n`;
}

const byUser = (day) => `SELECT user_id, sum(total) FROM orders WHERE day = '2026-03-0${day}' GROUP BY user_id`;
const byShop = "SELECT shop_id, count(*) FROM orders GROUP BY shop_id";
const nightly = "INSERT INTO orders SELECT * FROM staging";
const elsewhere = "SELECT max(user_id) FROM users";

const BEFORE = [
  run(1, byUser(1), { cpu: 1000, ms: 300, shuffle: 5000 }),
  run(2, byUser(2), { cpu: 1400, ms: 500, shuffle: 7000 }),
  run(2, nightly, { cpu: 2000, ms: 1000 }),
  run(2, byShop, { cpu: 100, shuffle: 0 }),
  run(2, elsewhere, { cpu: 9000, shuffle: 0 }),
  run(2, "SELECT * FROM orders WHERE user_id = 7", { cpu: 40 }),
].join("");
const AFTER = [
  run(3, byUser(3), { cpu: 200, ms: 100, shuffle: 1000 }),
  run(3, byUser(3), { cpu: 400, ms: 100, shuffle: 0 }),
  run(3, nightly, { cpu: 4500, ms: 1500, shuffle: 800 }),
  run(5, byUser(5), { cpu: 300, ms: 200 }),
  run(5, byUser(5), { cpu: 1, state: "ERR" }),
  run(5, byShop, { cpu: 150, shuffle: 30 }),
  run(5, elsewhere, { cpu: 1000, shuffle: 0 }),
  run(5, "DELETE FROM orders WHERE day = 3", { cpu: 70 }),
  run(5, "SELECT a FROM (SELECT", { cpu: 5 }),
].join("");

async function savings(options, files = { before: BEFORE, after: AFTER }) {
  const folder = tempFolder(files);
  const result = await cli(["savings", join(folder, "before"), join(folder, "after"), ...options]);
  return { ...result, text: result.stdout.replace(/\s+/g, " ") };
}

async function json(options, files) {
  const { code, stdout, stderr } = await savings([...options, "--json"], files);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const KEYED = ["--table", "orders:user_id"];

test("each run is set against the average before, and a dearer writer counts in full", async () => {
  const { total, days, signatures } = await json(KEYED);
  expect(total).toEqual({
    runs: 4,
    // Three reads at 1200 against 900 in all, and a write at 2000 against 4500.
    cpuMs: { saved: 200, expected: 5600, runs: 4 },
    latencyMs: { saved: 300, expected: 2200, runs: 4 },
    // The writer's shuffle is unknown before, and one read's after.
    shuffleBytes: { saved: 11_000, expected: 12_000, runs: 2 },
  });
  expect(days.map(({ day, runs, cpuMs, soFar }) => [day, runs, cpuMs.saved, soFar.cpuMs.saved])).toEqual([
    ["2026-03-03", 3, -700, -700],
    ["2026-03-05", 1, 900, 200],
  ]);
  expect(days[1].shuffleBytes).toBeNull();
  expect(signatures.map(({ role, counted, total }) => [role, counted, total.cpuMs.saved])).toEqual([
    ["unrelated", false, 8000],
    ["read", true, 2700],
    ["other-read", false, -50],
    ["write", true, -2500],
  ]);
  expect(signatures[1].days.map(({ soFar }) => soFar.cpuMs.saved)).toEqual([1800, 2700]);
});

test.each([1, 9])("%i runs at the old cost save nothing", async (count) => {
  const runs = (day, length) => Array.from({ length }, () => run(day, byShop, { cpu: 50 })).join("");
  const { total } = await json([], { before: runs(1, 3), after: runs(2, count) });
  expect(total).toMatchObject({ cpuMs: { saved: 0, runs: count }, shuffleBytes: null });
});

test.each([
  [[], 8150],
  [["--table", "ORDERS"], 150],
  [["--table", "`shop`.`orders`: user_id, shop_id"], 150],
  [["--table", "orders:shop_id"], -2550],
  [[...KEYED, "--table", "users"], 8200],
])("%j counts %i ms of CPU", async (options, saved) => {
  expect((await json(options)).total.cpuMs.saved).toBe(saved);
});

test("advice names the tables and keys", async () => {
  const recommendations = [{ table: "orders", key: ["user_id"], today: { key: [], sort: [] }, arrangement: {} }];
  const folder = tempFolder({
    "a.json": JSON.stringify({ recommendations }),
    "none.json": '{"recommendations":[]}',
    "b.json": "{",
  });
  const advice = (name) => ["--advice", join(folder, name)];
  expect((await json(advice("a.json"))).total.cpuMs.saved).toBe(200);
  expect((await savings(advice("none.json"))).stderr).toContain("advises no change");
  expect((await savings(advice("b.json"))).stderr).toContain("is not advice");
});

test.each([
  [null, ["id", "day"]],
  [{ column: "day", by: "month" }, ["id", "day"]],
  [{ column: "day", by: "day" }, ["id"]],
  [undefined, ["id"]],
])("advice to partition by day in place of %j names the keys %j", (partition, keys) => {
  const arrangement = { partition: { column: "day", by: "day" } };
  const recommendations = [{ table: "t", key: ["id"], today: { key: ["id"], sort: [], partition }, arrangement }];
  const folder = tempFolder({ "a.json": JSON.stringify({ recommendations }) });
  expect(advisedTables(join(folder, "a.json"))).toMatchObject([{ keys }]);
});

test("real advice counts the reads that lost today's key", async () => {
  const folder = tempFolder({
    "q.sql": "SELECT total, rank() OVER (PARTITION BY user_id ORDER BY total) FROM orders",
    ddl: "CREATE TABLE orders (day INT, shop_id INT, user_id INT, total INT) DISTRIBUTED BY HASH(shop_id) BUCKETS 8",
    stats: "tables: { orders: { rows: 400M, size: 20GB, columns: { user_id: { distinct: 50M } } } }",
  });
  const [sql, ddl, stats, out] = ["q.sql", "ddl", "stats", "out"].map((name) => join(folder, name));
  await cli(["advise", sql, "--ddl", ddl, "--stats", stats, "--engine", "doris", "--no-what-if", "--out", out]);
  const { tables, total } = await json(["--advice", join(out, "advice.json")]);
  expect(tables[0].keys).toEqual(["user_id", "shop_id"]);
  // The count by shop costs 50 ms more.
  expect(total.cpuMs.saved).toBe(150);
});

test("no literal or stray text reaches the JSON or the CSV", async () => {
  const log = (day) =>
    [
      run(day, `SELECT * FROM orders WHERE mail = 'private' AND pin = 987654 AND k = "private" /* private */`, {
        cpu: 1,
      }),
      run(day, `INSERT INTO FILES("aws.s3.secret_key" = "private") SELECT a${day} FROM orders`, { cpu: 1 }),
      run(day, "CREATE USER a IDENTIFIED BY 'private'", { cpu: 1 }),
      "password=private\n",
    ].join("");
  const csv = join(tempFolder(), "s.csv");
  const output = JSON.stringify(await json(["--csv", csv], { before: log(1), after: log(2) }));
  for (const text of [output, readFileSync(csv, "utf8")]) {
    expect(text).toContain("where mail = ? and pin = ?");
    expect(text).not.toMatch(/private(?!\/)|987654/);
  }
});

test("an export with no readable record is refused with the cause", async () => {
  const { code, stderr } = await savings([], { before: "time,stmt\n01/02/2026 10:00,SELECT a FROM t\n", after: AFTER });
  expect(code).toBe(2);
  expect(stderr).toContain("before:2: Its time is missing or ambiguous");
});

test("a counted signature is shown with a line of the log", async () => {
  expect((await savings(KEYED)).text).toMatch(/query-\w+ write 1 1 -2.50 s -500 ms unknown .*?after:3 Not matched/);
});

test("the text says what the totals cover and what they miss", async () => {
  const { text } = await savings([...KEYED, "--table", "ordrs", "--table", "orders:usr_id"]);
  for (const part of [
    "CPU: 200 ms saved (3.6% of 5.60 s).",
    "Shuffle: 11.0 kB saved (91.7% of 12.0 kB), over the 2 of 4 runs",
    "2026-03-03 3 -700 ms 100 ms 11.0 kB* -700 ms 2026-03-05 1 900 ms 200 ms unknown 200 ms",
    "No statement in either log names ordrs.",
    "No statement names the key orders.usr_id. If that is misspelt",
    "cost 50.0 ms more CPU, which is not in the total",
    "Only before, and would have counted: 1 digest (1 run, 40.0 ms of CPU).",
    "Only after, and would have counted: 1 digest (1 run, 70.0 ms of CPU).",
    "Not read after: 1 × The statement is cut short",
    "Left out after: 1 × Failed",
    "a lower bound",
  ]) {
    expect(text).toContain(part);
  }
  expect((await savings([])).text).toContain("Counted: every digest in both logs");
  expect((await savings(["--table", "orders:shop_id"])).text).toContain("CPU: 2.55 s more than before");
});

test("with nothing in common the saving is unknown", async () => {
  const files = { before: run(1, byShop, { cpu: 1 }), after: run(2, elsewhere, { cpu: 1 }) };
  expect((await savings([], files)).text).toContain("The saving is unknown");
  expect((await json([], files)).total.cpuMs).toBeNull();
});

test("a thousand signatures fit a screen, with the worst among them", async () => {
  const log = (day, cpu) =>
    Array.from({ length: 1001 }, (_, n) => run(day, `SELECT c${n} FROM orders`, { cpu: cpu(n) })).join("");
  const { stdout } = await savings([], { before: log(1, () => 901), after: log(2, (n) => n) });
  expect(stdout.split("\n").length).toBeLessThan(45);
  expect(stdout).toMatch(/best 10 and worst 5 of 1,001.* 901 ms .* -99\.0 ms /s);
});

test("the CSV has every signature and day, keeps text as text, and overwrites nothing", async () => {
  const path = join(tempFolder(), "savings.csv");
  await savings([...KEYED, "--csv", path], {
    before: BEFORE.replaceAll("=shop", "=@shop"),
    after: AFTER.replaceAll("=shop", "=@shop"),
  });
  const written = readFileSync(path, "utf8");
  const rows = parse(written, { columns: true });
  expect(
    rows.map((row) => [row.match, row.role, row.cpu_ms_saved, row.cpu_ms_saved_so_far, row.shuffle_bytes_saved].join()),
  ).toEqual([
    "both,unrelated,8000,8000,0",
    "both,read,1800,1800,11000",
    "both,read,900,2700,",
    "both,other-read,-50,-50,-30",
    "both,write,-2500,-2500,",
    "only-before,read,,,",
    "only-after,write,,,",
  ]);
  expect(rows[0].database).toBe("'@shop");
  expect(await savings(["--csv", path])).toMatchObject({ code: 2, stderr: expect.stringContaining("it exists") });
  expect(readFileSync(path, "utf8")).toBe(written);
});

test("folders and exports are read, and a change may fall within a day", async () => {
  const exported = `query_id,time,db,state,query_time,cpu_time_ms,shuffle_send_bytes,stmt\nb1,2026-03-02 18:00:00,shop,EOF,10,30,0,"${byShop}"\n`;
  const { total } = await json([], { "before/fe.audit.log": BEFORE, "after/audit.csv": exported });
  expect(total.cpuMs).toEqual({ saved: 70, expected: 100, runs: 1 });
});

test.each([
  ["swapped", [], { before: AFTER, after: BEFORE }],
  ["cover the same time", [], { before: BEFORE, after: BEFORE }],
  ["overlap", [], { before: BEFORE, after: BEFORE + AFTER }],
  [".sql file", [], { "before/q.sql": `${byShop};`, after: AFTER }],
  ["AFTER holds statements with no date", [], { before: BEFORE, "after/q.sql": `${byShop};`, "after/log": AFTER }],
  ["AFTER holds no record", [], { before: BEFORE, after: "" }],
  ["no such file", [], { before: BEFORE }],
  ["reads or writes other.orders", ["--table", "other.orders"], undefined],
  ["Cannot read --table", ["--table", "orders,users"], undefined],
  ["Cannot read --table", ["--table", "orders:"], undefined],
])("refuses with: %s", async (message, options, files) => {
  expect(await savings(options, files)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
