import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { compare, readRun, run } from "../../src/api/index.ts";
import { cli, readRecord, readResults } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const rows = (count, row) => Array.from({ length: count }, (_, index) => row(index)).join("\n");
const scenario = (dataset = {}) =>
  JSON.stringify({
    dataset: {
      files: { orders: { path: "orders.csv", key: "customer" }, customers: { path: "customers.csv", key: "id" } },
      sample: [0.5, 0.1],
      ...dataset,
    },
    queries: { secret: { sql: "SELECT count(*), count(id) FROM orders LEFT JOIN customers ON customer = id" } },
    layouts: { plain: {}, sorted: { tables: { orders: { sort: ["customer"] } } } },
  });
const folder = tempFolder({
  "orders.csv": `customer,amount\n${rows(3000, (index) => `${index % 1000},${index}`)}\n`,
  "customers.csv": `id,weight\n${rows(1000, (index) => `${index},${index}.5`)}\n`,
  "own.yaml": scenario(),
  "off-key.yaml": scenario({
    files: { orders: { path: "orders.csv", key: "amount" }, customers: { path: "customers.csv", key: "id" } },
  }),
  "no-key.yaml": scenario({ files: { orders: "orders.csv", customers: "customers.csv" } }),
  "bad-key.yaml": scenario({ files: { orders: "orders.csv", customers: { path: "customers.csv", key: "weight" } } }),
});
const at = (...names) => join(folder, ...names);
const read = (...names) => readFileSync(at(...names), "utf8");
const QUICK = ["--engine", "duckdb", "--rounds", "2"];

function copyOfSweep(name) {
  cpSync(at("sweep"), at(name), { recursive: true });
  return at(name);
}

describe("a list of samples of files", () => {
  let result;
  beforeAll(async () => {
    result = await cli(["run", at("own.yaml"), ...QUICK, "--project", "1", "--out", at("sweep"), "--json"]);
    expect(result.code, result.stderr).toBe(0);
  });

  test("is measured from the smallest up, and a sample keeps every match of its keys", () => {
    expect(readResults(at("sweep")).map(({ sample, layout, status }) => `${sample} ${layout} ${status}`)).toEqual([
      "0.1 plain ok",
      "0.1 sorted ok",
      "0.5 plain ok",
      "0.5 sorted ok",
    ]);
    for (const share of [0.1, 0.5]) {
      const [orders, customers] = ["orders", "customers"].map(
        (table) => readRecord(at("sweep", `sample-${share}`)).dataset.tables.find(({ name }) => name === table).rows,
      );
      expect(Math.abs(customers - 1000 * share)).toBeLessThan(40);
      expect(orders).toBe(3 * customers);
      expect(read("sweep", `sample-${share}`, "answers", "secret.csv")).toContain(`${orders},${orders}`);
    }
  });

  test("has its projection in JSON and in a file of its own, and the library reads the same", () => {
    const { sweep, results } = JSON.parse(result.stdout);
    const { estimate } = sweep.engines[0].projection.figures.find(({ metric }) => metric === "rowsScanned");
    expect([estimate.low < 4000, 4000 < estimate.high]).toEqual([true, true]);
    expect(read("sweep", "projection.csv")).toMatch(/^target,sample,layout,query,figure,projected,/);
    expect(JSON.parse(JSON.stringify(readRun(at("sweep"))))).toMatchObject({ sweep, results });
  });

  test("takes a further sample on a resume, which is then held back from a projection", async () => {
    const more = copyOfSweep("more");
    const resume = (list) => cli(["run", at("own.yaml"), "--resume", more, "--sample", list]);
    expect((await resume("0.1,0.5")).stderr).toContain("This run is complete");
    expect((await resume("0.5,1")).stderr).toContain("Keep all values that it has measured");
    const { code, stdout } = await resume("0.1,0.5,1");
    expect([code, read("more", "sample-0.1", "run.json")]).toEqual([0, read("sweep", "sample-0.1", "run.json")]);
    expect(stdout).toMatch(/Projected from sample 10% and 50%/);
    expect(stdout).toMatch(/measured 4\.00 k/);
    expect((await cli(["report", more, "--project", "50"])).stdout).toMatch(/No\s+projection\s+to\s+sample\s+5000%/);
    expect(existsSync(at("more", "projection.csv"))).toBe(false);
  });

  test("is compared point by point, and a point that was not reached fails the gate", async () => {
    const same = await compare(at("sweep"), copyOfSweep("same"));
    expect([same.passesGate, same.engines.map(({ point }) => point)]).toEqual([true, ["sample 10%", "sample 50%"]]);
    rmSync(join(copyOfSweep("cut"), "sample-0.5"), { recursive: true });
    const cut = await compare(at("sweep"), at("cut"));
    expect([cut.passesGate, cut.failures]).toEqual([false, ["cut stopped before sample 50%."]]);
    const mixed = await cli(["compare", at("sweep"), at("same", "sample-0.1")]);
    expect([mixed.code, mixed.stderr]).toEqual([2, expect.stringContaining("link rates. Give one of its runs")]);
  });

  test("is published with its chart beside the README, and with no name of a table", async () => {
    writeFileSync(at("README.md"), "<!-- layoutbench:start -->\n<!-- layoutbench:end -->\n");
    const publish = (...more) =>
      cli(["publish", at("sweep"), "--readme", at("README.md"), "--out", at("site"), ...more]);
    expect((await publish()).code).toBe(0);
    expect(read("README.md")).toContain("](readme-own-sample.svg)");
    expect(read("readme-own-sample.svg")).toMatch(/<svg xmlns=.*>sorted</s);
    expect(readResults(at("site"))).toHaveLength(4);
    const pages = readdirSync(at("site", "runs")).map((id) => read("site", "runs", id, "report.html"));
    expect(pages).toHaveLength(3);
    expect([...pages, read("site", "index.html"), read("README.md")].join()).not.toMatch(/customer/);

    expect((await publish("--check")).code).toBe(0);
    rmSync(at("readme-own-sample.svg"));
    expect((await publish("--check")).code).toBe(1);
    writeFileSync(at("readme-own-sample.svg"), "<svg/>");
    expect([(await publish()).code, read("readme-own-sample.svg")]).toEqual([2, "<svg/>"]);
  });
});

test("a sweep of scales that was interrupted resumes at its point, and leaves no data in the cache", async () => {
  const env = { ...process.env, LAYOUTBENCH_CACHE: tempFolder() };
  const interruption = new AbortController();
  const options = { engine: "duckdb", layout: "by-item", query: "one-item", rounds: 2, scale: [0.002, 0.001] };
  const onProgress = (line) => line.includes("(2 of 2)") && interruption.abort();
  await expect(
    run("sort-order", { ...options, out: at("scales"), env, signal: interruption.signal, onProgress }),
  ).rejects.toThrow();
  expect(read("scales", "report.md")).toContain("It has not finished scale 0.002.");
  const first = read("scales", "scale-0.001", "run.json");

  const { code, stderr } = await cli(["run", "--resume", at("scales")], { env });
  expect([readRun(at("scales")).state, read("scales", "scale-0.001", "run.json")], `${code} ${stderr}`).toEqual([
    "complete",
    first,
  ]);
  expect(readResults(at("scales")).map(({ scale, rounds }) => `${scale} ${rounds}`)).toEqual([
    "0.001 2",
    "0.001 2",
    "0.002 2",
    "0.002 2",
  ]);
  expect(readdirSync(env.LAYOUTBENCH_CACHE, { recursive: true }).filter((name) => name.endsWith(".parquet"))).toEqual(
    [],
  );
});

test.each([
  [["--scale", "1,,3"], "Give a number above 0"],
  [["--scale", "1,", "3"], "with no space after its commas"],
  [["--scale", "1,3", "--keep"], "--keep leaves one cluster"],
  [["--scale", "1,3", "--network", "unlimited,1Gbit"], "one thing at a time"],
  [["--scale", rows(21, (index) => index + 1).replaceAll("\n", ",")], "the limit is 20"],
  [["--project", "10"], "--project needs a run of several sizes"],
  [["--sample", "10"], "Give a share from"],
  [["--sample", "0.1,0.2"], "--scale sizes generated data"],
  [[at("own.yaml"), "--scale", "1,3", "--sample", "0.1"], "--scale sizes only generated data"],
  [[at("no-key.yaml")], "No table has a key to sample by"],
  [[at("bad-key.yaml")], "Sample by whole numbers, text or dates"],
])("run %j is refused before anything is written", async (args, message) => {
  const { code, stderr } = await cli(["run", ...args, ...QUICK, "--out", at("refused")]);
  expect([code, stderr, existsSync(at("refused"))]).toEqual([2, expect.stringContaining(message), false]);
});

test("an empty sample stops the run, and no resume is suggested", async () => {
  const { code, stderr } = await cli(["run", at("own.yaml"), ...QUICK, "--sample", "0.000001", "--out", at("empty")]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/sample.*no rows/is)]);
  expect(stderr).not.toContain("--resume");
});

test("the projection of one layout says that it has no other to compare", async () => {
  const alone = ["--layout", "plain", "--project", "1", "--out", at("alone")];
  const { stdout } = await cli(["run", at("own.yaml"), ...QUICK, ...alone]);
  expect(stdout.replace(/\s+/g, " ")).toContain("names no fastest layout, as there is only one.");
});

test("a join that the sample breaks is named before the run, and beside its published figures", async () => {
  const warning = 'Query "secret" joins sampled tables on other columns';
  const { stderr } = await cli(["run", at("off-key.yaml"), ...QUICK, "--out", at("off-key")]);
  expect(stderr).toContain(warning);
  writeFileSync(at("off-key.md"), "<!-- layoutbench:start -->\n<!-- layoutbench:end -->\n");
  await cli(["publish", at("off-key"), "--readme", at("off-key.md")]);
  expect(read("off-key.md")).toContain(warning);
});
