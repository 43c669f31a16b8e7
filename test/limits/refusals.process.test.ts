import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { starrocks } from "../workload/support.ts";

const folder = tempFolder();
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
let files = 0;

function file(name, content = "", size = undefined) {
  const path = join(folder, String(++files), name);
  mkdirSync(dirname(path));
  writeFileSync(path, content);
  if (size) truncateSync(path, size);
  return path;
}

const capped = (args, input) =>
  spawnSync(process.execPath, ["--max-old-space-size=384", ...args], {
    input,
    encoding: "utf8",
    env: { ...process.env, LAYOUTBENCH_CACHE: join(folder, "cache") },
    timeout: 200_000,
    killSignal: "SIGKILL",
  });

const times = (count, item, separator = ",") => Array.from({ length: count }, (_, at) => item(at)).join(separator);
const nested = (depth, open, inner, close) => open.repeat(depth) + inner + close.repeat(depth);
const pipe = join(folder, "pipe");
execFileSync("mkfifo", [pipe]);

const ddlOf = (path) => ["ddl", path, "--engine", "duckdb"];
const yaml = (text) => ddlOf(file("s.yaml", text));
const scenario = (query, layouts = "{ a: }") => `queries: { q: ${JSON.stringify(query)} }\nlayouts: ${layouts}\n`;
const table = (entry) => scenario({ sql: "SELECT 1 FROM item" }, `{ a: { tables: { item: ${entry} } } }`);
const select = (list, more) => yaml(scenario({ sql: `SELECT ${list} FROM item`, ...more }));
const inspect = (content) => ["inspect", file("profile.txt", content)];
const log = file("audit.log", starrocks("SELECT 1 FROM t"));
const workload = (name, content) => ["savings", file(name, content), log];
const advise = (ddl, stats = file("s.yaml", "tables: {}")) => [
  ...["advise", file("q.sql", "SELECT a FROM t"), "--engine", "doris"],
  ...["--ddl", ddl, "--stats", stats, "--out", join(folder, "advice")],
];
const run = (sql) => [
  ...[
    "run",
    file("s.yaml", `dataset: { files: { t: ${JSON.stringify(file("t.csv", "a\n1\n"))} } }\n${scenario({ sql })}`),
  ],
  ...["--engine", "duckdb", "--out", join(folder, `run-${files}`)],
];
const postgresPlan = (more) => `[{"Plan": {"Node Type": "Aggregate", ${more}}}]`;
const laughs = times(9, (at) => `a${at + 1}: &a${at + 1} [${times(9, () => `*a${at}`)}]`, "\n");
const largeQuery = file("q.sql", `SELECT 1 FROM item -- ${"x".repeat(900_000)}`);
const DEVICE = "a pipe or a device";

const REFUSED = [
  ["a large scenario", ddlOf(file("s.yaml", "", 1_000_001)), "limit of 1.00 MB"],
  ["a device as a scenario", ddlOf("/dev/zero"), DEVICE],
  ["a pipe as a query", yaml(scenario({ file: pipe })), DEVICE],
  [
    "a pipe as data",
    yaml(`dataset: { files: { t: ${JSON.stringify(pipe)} } }\n${scenario({ sql: "SELECT 1 FROM t" })}`),
    DEVICE,
  ],
  ["aliases of aliases", yaml(`a0: &a0 []\n${laughs}`), "values than the limit of 200,000"],
  [
    "aliases of a long text",
    yaml(`a: &a ${"x".repeat(900_000)}\nb: [${times(20, () => "*a")}]`),
    "limit of 10,000,000",
  ],
  ["many aliases", yaml(`a: &a 1\nb: [${times(1001, () => "*a")}]`), "aliases than the limit of 1,000"],
  ["an alias of itself", yaml("queries: &a [*a]"), "inside its own anchor"],
  ["deep brackets", yaml("[".repeat(999_000)), "limit of 50 levels"],
  ["deep lists", yaml("- ".repeat(499_000)), "limit of 50 levels"],
  ["stray brackets", yaml("]".repeat(999_000)), "Check the brackets"],
  ["many anchors", yaml("&a ".repeat(333_000)), "anchors and tags"],
  ["a name of spaces", select(`"${" ".repeat(900_000)}x"`), "Correct the name"],
  ["a wide mapping", yaml(times(10_001, (at) => `k${at}: 1`, "\n")), "limit of 10,000"],
  [
    "a mistake in every entry",
    yaml(`layouts: {}\nqueries: {${times(2000, (at) => `q${at}: {x: , sql: }`)}}`),
    "at least 180 more",
  ],
  ["a long sweep", yaml(table(`{ buckets: [${times(1000, (at) => at + 1)}] }`)), "the limit is 100"],
  ["many queries", yaml(`layouts: { a: }\nqueries: {${times(501, (at) => `q${at}: {sql: a}`)}}`), "the limit is 500"],
  [
    "many partitions",
    yaml(table(`{ partition: { column: i_item_sk, bounds: [${times(4096, String)}] } }`)),
    "limit is 4096",
  ],
  [
    "one query file many times",
    select("1", { variants: Array(60).fill({ engine: "spark", file: largeQuery }) }),
    "50.0 MB",
  ],
  ["deep SQL", select(nested(101, "(", "1", ")")), "100 levels"],
  ["a deep derived column", yaml(table(`{ columns: { a: "${nested(5000, "(", "1", ")")}" } }`)), "100 levels"],
  ["long SQL", select(times(400_000, () => 1)), "100,000 words"],
  [
    "a long parameter many times",
    select(
      times(9000, () => "{{p}}"),
      { parameters: { p: "x".repeat(500_000) } },
    ),
    "1,000,000 characters",
  ],
  ["many unions", select(times(5000, () => 1, " UNION ALL SELECT ")), "1,000 SELECTs"],
  ["many rows", run("SELECT a FROM t, range(1000000000)"), "1,000,000 rows"],
  ["wide rows", run("SELECT repeat('x', 20000 + a) FROM t, range(900000)"), "250 MB"],
  ["a pipe as a profile", ["inspect", pipe], DEVICE],
  ["a profile that unpacks hugely", inspect(Buffer.concat(Array(500).fill(gzipSync(Buffer.alloc(1e7))))), "100 MB"],
  ["a profile of line ends", inspect(`x${"\n".repeat(20e6)}`), "limit of 2,000,000"],
  ["a profile of one line", inspect("a ".repeat(10e6)), "limit of 4,000,000"],
  ["a deep plan", inspect(postgresPlan(`"Plans": ${nested(1e6, "[", "", "]")}`)), "500 levels"],
  ["a plan with a deep key", inspect(postgresPlan(`"Group Key": ["${nested(20_000, "(", "a", ")")}"]`)), "100 levels"],
  ["a wide plan", inspect(postgresPlan(`"Plans": [${times(5000, () => '{"Node Type": "Sort"}')}]`)), "limit of 5,000"],
  ["a device as a log", ["savings", "/dev/zero", log], DEVICE],
  [
    "a log that unpacks hugely",
    workload(
      "a.log.gz",
      Buffer.concat([gzipSync(starrocks("SELECT 1")), ...Array(500).fill(gzipSync("x".repeat(1e7)))]),
    ),
    "500 times",
  ],
  ["many statements", workload("q.sql", "SELECT 1;".repeat(1_800_000)), "limit of 100,000"],
  ["a long comment as a log", workload("q.sql", `/* ${"*".repeat(900_000)} */ SELECT 1 FROM t`), "no date"],
  ["a row of empty fields", workload("e.csv", `timestamp,stmt\n1,2\n${",".repeat(17e6)}`), "the row is over"],
  ["DDL of symbols", advise(file("t.sql", "(".repeat(4_999_999))), "2,000,000 words"],
  ["a pipe as statistics", advise(file("t.sql", "CREATE TABLE t (a int)"), pipe), DEVICE],
  ["a large run.json", ["report", file("run.json", "", 500_000_001)], "500 MB"],
  ["a deep run.json", ["report", file("run.json", "[".repeat(20e6))], "500 levels"],
  ["a deep advice.json", ["savings", log, log, "--advice", file("advice.json", "[".repeat(20e6))], "is not advice"],
];

const later = file("audit.log", starrocks("SELECT 1 FROM t", { at: "2025-04-01 10:00:00" }));
const logged = (sql) => ["savings", file("a.log", starrocks("SELECT 1 FROM t") + starrocks(sql)), later];

/** Within the limits. Recursion or quadratic work on any of these would end the process or outlast it. */
const ACCEPTED = [
  ["a long sum", select(times(900, () => 1, "+"))],
  ["the deepest SQL", select(nested(100, "(SELECT ", "1", ")"))],
  ["a long run of digits", logged(`SELECT ${"1".repeat(900_000)}x FROM t`)],
  ["deep lists in a log", logged(`SELECT ${nested(150_000, "[", "1", "]")} FROM t`)],
  ["the longest plan", inspect(`PLAN FRAGMENT 0\nRESULT SINK\n${times(5000, (at) => `${at}:Project\n| x`, "\n")}`)],
];

const CASES = [
  ...REFUSED.map(([name, args, says]) => ({ name: `${name} is refused`, args, says, code: 2 })),
  ...ACCEPTED.map(([name, args]) => ({ name: `${name} is read`, args, says: "", code: 0 })),
].map((each, index) => ({ ...each, index }));

let [outcomes, crash] = [[], ""];
beforeAll(() => {
  const { stdout, stderr } = capped(
    ["--import", "tsx", here("try-commands.ts")],
    JSON.stringify(CASES.map(({ args }) => args)),
  );
  [outcomes, crash] = [
    stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
    stderr,
  ];
});

test.each(CASES)("$name under a memory cap", ({ code, says, index }) => {
  expect(outcomes[index], crash).toMatchObject({ code, message: expect.stringContaining(says) });
});

test("the binary itself exits with code 2", () => {
  const { status, stderr } = capped([here("../../bin/layoutbench.js"), ...yaml(`a0: &a0 x\n${laughs}`)]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("limit of 200,000")]);
});
