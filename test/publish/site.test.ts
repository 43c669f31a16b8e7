import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, readResults } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { onVersion, readSite, renameLayout, storedRun } from "./stored-runs.ts";

async function published(runs, out = tempFolder()) {
  const { code, stdout, stderr } = await cli(["publish", ...runs, "--out", out, "--json"]);
  expect(code, stderr).toBe(0);
  return { out, site: readSite(out), ids: JSON.parse(stdout).runs.map(({ id }) => id) };
}

test("the figures come with their conditions in HTML, Markdown and CSV", async () => {
  const { out, site } = await published([storedRun()]);
  expect(site["results.md"]).toContain("| b | 100 ms (0.50×, faster) |");
  for (const file of ["index.html", "results.md", "results.csv"]) {
    for (const text of ["2 cores of Test CPU", "scale 0.01", "not comparable with TPC"])
      expect(site[file]).toContain(text);
  }
  expect(readResults(out).map((row) => [row.layout, row.median_ms, row.verdict, row.run_state])).toEqual([
    ["a", "200", "baseline", "complete"],
    ["b", "100", "faster", "complete"],
    ["c", "400", "slower", "complete"],
  ]);
});

test("the same runs give the same bytes, in any order and however often they are named", async () => {
  const [first, second] = [onVersion("1.0"), onVersion("2.0")];
  expect((await published([first, second])).site).toEqual((await published([second, first, second])).site);
});

test("a partial run and a wrong answer are shown as such, and the wrong answer has no time", async () => {
  const run = storedRun((record) => {
    record.state = "interrupted";
    Object.assign(record.cells[1], { status: "wrong-answer", reason: "Row 1 differs." });
  });
  const { site } = await published([run]);
  expect(site["results.md"]).toContain("| b | wrong-answer |");
  for (const file of ["index.html", "results.md"]) {
    expect(site[file]).toContain("its results are partial");
    expect(site[file]).toContain("Row 1 differs.");
    expect(site[file]).not.toContain("0.50×");
  }
});

test("a run whose engine never started can be published", async () => {
  const run = storedRun((record) => {
    record.state = "failed";
    Object.assign(record.targets[0], { version: null, topology: null, failure: "No memory." });
    for (const variant of record.variants) variant.tables = null;
    for (const cell of record.cells) Object.assign(cell, { status: null, samples: [], evidence: {} });
  });
  const { site } = await published([run]);
  expect(site["index.html"]).toContain("The engine failed: No memory.");
  expect(site["index.html"]).not.toMatch(/NaN|undefined/);
});

test("names stay text", async () => {
  const run = storedRun((record) => {
    renameLayout(record, "b", "=1+1");
    renameLayout(record, "c", "<img src=x>|");
    record.scenario.name = "../[up](x)";
  });
  const { out, site, ids } = await published([run]);
  expect(ids[0]).toMatch(/^up-x-\w+$/);
  expect(readResults(out)[1].layout).toBe("'=1+1");
  expect(site["results.md"]).toContain("| \\<img src=x\\>\\| |");
  expect(site["index.html"]).not.toContain("<img");
});

describe("trends", () => {
  test("versions are in numeric order", async () => {
    const { site } = await published(["1.10.0", "1.9.2", "1.2.0"].map((version) => onVersion(version)));
    expect(site["results.md"]).toContain("| Layout | 1.2.0 | 1.9.2 | 1.10.0 |");
    expect(site["results.md"]).toContain("separate runs");
  });

  test.each([
    ["data", (record) => Object.assign(record.dataset, { fingerprint: "other" })],
    ["query text", (record) => Object.assign(record.scenario.queries[0], { sql: "SELECT 2" })],
    ["parameters", (record) => Object.assign(record.scenario.queries[0], { parameters: { n: 1 } })],
    ["hardware", (record) => Object.assign(record.hardware, { cores: 64 })],
    ["nodes", (record) => Object.assign(record.targets[0], { nodes: 3 })],
  ])("runs with other %s share no line", async (_, edit) => {
    const { site } = await published([onVersion("1.0"), onVersion("2.0", edit)]);
    expect(site["results.md"]).not.toContain("Trend of");
  });

  test("a layout that was redefined starts a new line", async () => {
    const first = onVersion("1.0");
    const redefined = onVersion("2.0", (record) => Object.assign(record.scenario.layouts[1].tables[0], { buckets: 7 }));
    const { site } = await published([first, redefined]);
    expect(site["results.md"]).toContain("| b (definition 2) | not run | 100 ms");
  });

  test("a point whose answer was not checked in full says so", async () => {
    const unchecked = (record) => Object.assign(record.cells[0], { status: "unchecked", reason: "Ties." });
    const [, trend] = (await published([onVersion("1.0"), onVersion("2.0", unchecked)])).site["results.md"].split(
      "Trend of",
    );
    expect(trend.match(/unchecked/g)).toHaveLength(1);
  });

  test("a complete run gives the point, even when a partial one is later", async () => {
    const runs = [
      onVersion("1.0"),
      onVersion("2.0"),
      onVersion("2.0", (run) => Object.assign(run, { state: "running" })),
    ];
    const [, trend] = (await published(runs)).site["results.md"].split("Trend of");
    expect(trend).not.toContain("partial");
  });
});

describe("the folder", () => {
  test("publishing again removes our stale pages and nothing else", async () => {
    const [kept, dropped, edited] = [storedRun(), storedRun(), storedRun()];
    const { out, ids } = await published([kept, dropped, edited], tempFolder({ CNAME: "x", "runs/mine.txt": "y" }));
    writeFileSync(join(out, "runs", ids[2], "report.html"), "my edit");
    const { site } = await published([kept], out);
    expect(existsSync(join(out, "runs", ids[1]))).toBe(false);
    expect(site).toEqual({
      ...(await published([kept])).site,
      CNAME: "x",
      "runs/mine.txt": "y",
      [`runs/${ids[2]}/report.html`]: "my edit",
    });
  });

  test("a file of the user's in the way stops everything", async () => {
    const out = tempFolder({ "results.csv": "mine" });
    const { code, stderr } = await cli(["publish", storedRun(), "--out", out]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/results\.csv is in the way.*Move it/)]);
    expect(readSite(out)).toEqual({ "results.csv": "mine" });
  });

  test("an edited page is not overwritten, but one whose line ends Git changed is", async () => {
    const { out, site } = await published([storedRun()]);
    writeFileSync(join(out, "results.md"), site["results.md"].replaceAll("\n", "\r\n"));
    await published([storedRun()], out);
    writeFileSync(join(out, "index.html"), "my edit");
    expect((await cli(["publish", storedRun(), "--out", out])).code).toBe(2);
    expect(readFileSync(join(out, "index.html"), "utf8")).toBe("my edit");
  });

  test("nothing is written through a link", async () => {
    const [out, elsewhere] = [tempFolder(), tempFolder()];
    symlinkSync(elsewhere, join(out, "runs"));
    expect((await cli(["publish", storedRun(), "--out", out])).code).toBe(2);
    expect(readdirSync(elsewhere)).toEqual([]);
  });

  test("--check finds a stale site and writes nothing", async () => {
    const run = storedRun();
    const { out, site } = await published([run]);
    expect((await cli(["publish", run, "--out", out, "--check"])).code).toBe(0);
    expect((await cli(["publish", storedRun(), "--out", out, "--check"])).code).toBe(1);
    expect(readSite(out)).toEqual(site);
  });

  test.each([
    ["no destination", () => [storedRun()], /Give --out DIR/],
    ["no run", () => [tempFolder(), "--out", tempFolder()], /holds no run\.json/],
    ["a file as the folder", () => [storedRun(), "--out", join(tempFolder({ f: "" }), "f")], /another folder/],
    [
      "a damaged list of files",
      () => [storedRun(), "--out", tempFolder({ ".layoutbench-site.json": '{"../x":[]}' })],
      /is damaged/,
    ],
  ])("%s is refused", async (_, args, message) => {
    const { code, stderr } = await cli(["publish", ...args()]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
