import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Duck, quoteString } from "../../src/common/duckdb.ts";
import { cli, readRecord, readResults } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

test.each([
  [
    "odd names",
    {
      "My #1: Orders.csv": 'id,Клиент id,"Order ""Date""",null\n1,1,01/02/2024,a\n2,1,01/03/2024,b\n3,2,01/04/2024,c\n',
      "клиент.csv": "id,select\n1,x\n2,y\n",
    },
    ["plain", "colocated", "partitioned"],
  ],
  [
    "one table",
    { "007.csv": "k,d\na,2024-01-01\na,9999-12-31\n", "notes.txt": "x" },
    ["plain", "hashed", "partitioned"],
  ],
  ["no key or date", { "t.csv": "x,y\n1.5,2.5\n" }, ["plain"]],
])("the starter for %s runs as written", async (_, files, layouts) => {
  const [scenario, out] = ["new/s.yaml", "run"].map((name) => join(tempFolder(), name));
  expect((await cli(["init", tempFolder(files), "--out", scenario, "--date-format", "%d/%m/%Y"])).code).toBe(0);
  expect(await cli(["run", scenario, "--engine", "duckdb", "--rounds", "1", "--out", out])).toMatchObject({ code: 0 });
  expect([...new Set(readResults(out).map(({ layout }) => layout))]).toEqual(layouts);
});

test.each([
  ["files:\n    t: gone.csv", [], /s\.yaml:3: There is no file at .*gone\.csv/],
  ["files:\n    t:\n      path: t.csv\n      types: { k: MONEY }", [], /s\.yaml:5: "MONEY" is not a type/],
  ["files:\n    t:\n      path: t.csv\n      dateformat: x", [], /s\.yaml:5: .*Did you mean "dateFormat"/],
  ["files:\n    t:\n      path: t.csv\n      encoding: ascii", [], /s\.yaml:5: .*latin-1/],
  ["files: { t: t.csv }", ["--data", "."], /s\.yaml:2: --data replaces generated data/],
  ["skew: { item: 0.05 }", ["--data", "."], /s\.yaml:2: .*hot key/],
])("%j is refused with its line", async (dataset, args, message) => {
  const yaml = `dataset:\n  ${dataset}\nqueries: { q: { sql: SELECT * FROM t } }\nlayouts: { a: {} }\n`;
  const folder = tempFolder({ "s.yaml": yaml, "t.csv": "k\n1\n" });
  const result = await cli([
    "run",
    join(folder, "s.yaml"),
    "--engine",
    "duckdb",
    "--out",
    join(folder, "run"),
    ...args,
  ]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test("a table that no query names is not read, and a guessed header is shown", async () => {
  const files = { Used: "used.csv", broken: "broken.csv", big: "big.csv" };
  const layouts = { a: { tables: { big: { sort: ["k"] } } } };
  const folder = tempFolder({
    "s.yaml": JSON.stringify({ dataset: { files }, queries: { q: { file: "q.sql" } }, layouts }),
    "q.sql": 'SELECT * FROM "USED" -- not big',
    "used.csv": "name\nAnn\n",
    "broken.csv": "k,v\n1\n2,3\n",
    "big.csv": "k\n1\n",
  });
  const env = { LAYOUTBENCH_CACHE: tempFolder() };
  const args = ["run", join(folder, "s.yaml"), "--engine", "duckdb", "--rounds", "0", "--out", join(folder, "run")];
  expect(await cli(args, { env })).toMatchObject({ code: 0, stderr: expect.stringContaining('is a guess: "name"') });
  expect(readdirSync(join(env.LAYOUTBENCH_CACHE, "tables"))).toHaveLength(1);
});

test("a run's reports tell what was assumed, and its copies of the data are private until clean removes them", async () => {
  const folder = tempFolder({
    "s.yaml": "dataset: { files: { t: t.csv } }\nqueries: { q: { sql: SELECT * FROM t } }\nlayouts: { a: {} }",
    "t.csv": "id,salary\n1,10\n,\n",
  });
  const [cache, out, site] = [tempFolder(), join(folder, "run"), join(folder, "site")];
  const env = { LAYOUTBENCH_CACHE: cache, DOCKER_HOST: `unix://${cache}/none.sock` };
  await cli(["run", join(folder, "s.yaml"), "--engine", "duckdb", "--rounds", "0", "--out", out], { env });
  for (const report of ["report.md", "report.html"]) {
    expect(readFileSync(join(out, report), "utf8")).toMatch(
      /Line 1 is taken as the header.*salary BIGINT.*Left out 1 row/s,
    );
  }
  const under = (root) => readdirSync(root, { recursive: true }).map((name) => join(root, name));
  expect((await cli(["publish", out, "--out", site])).code).toBe(0);
  expect(under(site).filter((path) => statSync(path).isFile() && readFileSync(path).includes("salary"))).toEqual([]);

  const copies = () => under(cache).filter((path) => path.endsWith(".parquet"));
  const modes = [...copies(), join(cache, "tables"), join(out, "answers")].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o600, 0o700, 0o700]);
  expect((await cli(["clean"], { env })).stdout).toMatch(/--data\s+removes\s+it/);
  expect(copies()).toHaveLength(1);
  await cli(["clean", "--data"], { env });
  expect(copies()).toEqual([]);
});

test("an array column stops neither init nor skew, unless it is the key", async () => {
  const folder = tempFolder();
  const [file, scenario] = [join(folder, "t.parquet"), join(tempFolder(), "s.yaml")];
  using duck = await Duck.open();
  await duck.run(`COPY (SELECT range AS id, [range % 5] AS tags FROM range(10)) TO ${quoteString(file)}`);
  const init = await cli(["init", folder, "--out", scenario]);
  expect(init).toMatchObject({
    stdout: expect.stringContaining("Key: t.id"),
    stderr: expect.stringContaining("Kept as text: tags"),
  });
  expect((await cli(["run", scenario, "--engine", "duckdb", "--rounds", "0", "--out", join(folder, "run")])).code).toBe(
    0,
  );
  const skew = (key) => cli(["skew", file, "--key", key, "--buckets", "2", "--engine", "starrocks"]);
  expect((await skew("id")).code).toBe(0);
  expect(await skew("tags")).toMatchObject({ code: 2, stderr: expect.stringContaining("The key tags has a type") });
});

test("the limit on partitions × buckets holds on one node", async () => {
  const t = { hash: ["k"], buckets: 1000, partition: { column: "k", bounds: [...Array(60).keys()] } };
  const scenario = {
    dataset: { files: { t: "t.csv" } },
    queries: { q: { sql: "SELECT * FROM t" } },
    layouts: { a: { tables: { t } } },
  };
  const folder = tempFolder({ "s.yaml": JSON.stringify(scenario), "t.csv": "k\n1\n" });
  const result = await cli(["run", join(folder, "s.yaml"), "--engine", "duckdb", "--out", join(folder, "run")]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("61 partitions × 1000 buckets") });
});

test("infinite dates go to the outer partitions, and a far one is named", async () => {
  const layouts = (column) => `layouts: { a: { tables: { t: { partition: { column: ${column}, by: year } } } } }`;
  const scenario = (column) =>
    `dataset: { files: { t: t.parquet } }\nqueries: { q: { sql: "SELECT min(open), max(open) FROM t" } }\n${layouts(column)}`;
  const folder = tempFolder({ "open.yaml": scenario("open"), "far.yaml": scenario("far") });
  using duck = await Duck.open();
  await duck.run(`COPY (SELECT unnest(['2023-05-01', '2024-05-01', 'infinity', '-infinity']::DATE[]) AS open,
    unnest(['2023-05-01', '9999-12-31']::DATE[]) AS far) TO ${quoteString(join(folder, "t.parquet"))}`);
  const out = join(folder, "run");
  const run = (name) => cli(["run", join(folder, name), "--engine", "duckdb", "--rounds", "0", "--out", out]);

  expect((await run("far.yaml")).stderr).toContain("from 2024-01-01 to 9999-01-01. Use a wider unit, or give bounds.");
  expect(await run("open.yaml")).toMatchObject({ code: 0 });
  expect(readRecord(out).scenario.layouts[0].tables[0].partition.bounds).toEqual(["2024-01-01"]);
  expect(readFileSync(join(out, "answers/q.csv"), "utf8")).toContain("-infinity,infinity");
});
