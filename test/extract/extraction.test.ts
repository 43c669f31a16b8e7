import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { EngineFailure } from "../../src/common/errors.ts";
import { cli, readResults } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";
import { madeUpRun } from "./made-up.ts";

const read = (...path) => readFileSync(join(...path), "utf8");
const rowOf = ({ folder }, strategy, group = "promotion") =>
  readResults(folder).find((row) => row.strategy === strategy && row.group === group);
const faultsOf = ({ folder }) =>
  readResults(folder).flatMap(({ strategy, group, status }) =>
    status === "ok" ? [] : `${strategy} ${group} ${status}`,
  );

const usual = await madeUpRun({
  fetch: ({ strategy, group }) => strategy === "full-scan" && group === "seller" && { ms: 50 },
});

describe("a run", () => {
  test("gives rates, their ratio to the plain SELECT's, and the work of the timed calls", () => {
    const row = rowOf(usual, "dimension-reduction");
    expect(Number(row.rows_per_second)).toBeCloseTo(100 / 0.2013, 1);
    expect(row).toMatchObject({ rounds: "10", rate_ratio: "0.5", verdict: "slower", standing: "best" });
    expect(row).toMatchObject({ statements: "12", tasks: "5", empty_tasks: "2", largest_task_rows: "60" });
    expect(row.slowest_statement_ms).toBe("7");
    expect(rowOf(usual, "full-scan", "seller")).toMatchObject({ rate_ratio: "2", verdict: "faster" });
    expect(rowOf(usual, "vertical", "huge-ids")).toMatchObject({ status: "ok", rounds: "0", rows_per_second: "" });
  });

  test("names a winner for each group, which the plain SELECT never is", async () => {
    const { engines } = JSON.parse((await cli(["report", usual.folder, "--json"])).stdout);
    expect(engines[0].conclusion).toBe(
      "Even the fastest strategy is slower than the plain SELECT on promotion (0.50× its rate). dimension-reduction is the fastest strategy on promotion (2.00× the rate of the next). full-scan is the fastest strategy on seller (4.00× the rate of the next).",
    );
    expect(rowOf(usual, "plain-select")).toMatchObject({ verdict: "yardstick", standing: "" });
  });

  test("is reported in its own words in every format", async () => {
    const { stdout } = await cli(["report", usual.folder]);
    for (const text of [stdout, read(usual.folder, "report.md"), read(usual.folder, "report.html")]) {
      for (const part of ["Rows/s", "Empty tasks", "Slowest statement", "Tables touched", "seller 6 with 700 rows"])
        expect(text).toContain(part);
      expect(text.replace(/<style>.*<\/style>/s, "")).not.toMatch(/shuffle|TPC|\blayouts?\b|could not be drawn/i);
    }
  });

  test.each([
    ["lost", (rows) => rows.slice(1), "It gave 99 rows, and the group has 100."],
    ["doubled", (rows) => [...rows, rows[0]], "It gave 101 rows, and the group has 100."],
    ["doubled in place of another", (rows) => [rows[1], ...rows.slice(1)], "but not the group's"],
  ])("calls a row that is %s in one round a wrong answer", async (_, spoil, reason) => {
    const run = await madeUpRun({
      groups: ["promotion"],
      fetch: ({ strategy, call, rows }) => strategy === "dimension-reduction" && call === 5 && { rows: spoil(rows) },
    });
    expect(faultsOf(run)).toEqual(["dimension-reduction promotion wrong-answer"]);
    expect(rowOf(run, "dimension-reduction")).toMatchObject({ rows_per_second: "", standing: "", tasks: "" });
    expect(rowOf(run, "dimension-reduction").reason).toContain(reason);
    expect(rowOf(run, "full-scan").standing).toBe("best");
  });

  test("goes on after a fetch that takes too long", async () => {
    const run = await madeUpRun({
      groups: ["seller"],
      timeoutMs: 20,
      fetch: ({ strategy, call, signal }) => strategy === "vertical" && call === 2 && once(signal, "abort"),
    });
    expect([run.record.state, ...faultsOf(run)]).toEqual(["complete", "vertical seller timeout"]);
  });

  test("does not blame the server for this machine's full disk", async () => {
    const full = Object.assign(new Error("write failed"), { code: "ENOSPC", path: "/data/run.json" });
    const { record } = await madeUpRun({ groups: ["seller"], fetch: () => Promise.reject(full) });
    expect([record.state, record.targets[0].failure]).toEqual(["failed", null]);
    expect(record.failure).toContain("the disk is full");
  });

  function unplug({ server }) {
    server.reachable = false;
    for (const connection of server.connections) connection.closed = true;
    throw new Error("The connection was lost.");
  }

  test.each([
    ["Ctrl-C", ({ interrupt }) => interrupt.abort(), "interrupted", null],
    ["a dead server", ({ server }) => server.kill(new EngineFailure("It died.")), "failed", "It died."],
    ["a server out of reach", unplug, "failed", "<host> refused the connection."],
  ])("keeps its whole rounds after %s", async (_, end, state, failure) => {
    const run = await madeUpRun({ groups: ["seller"], fetch: (call) => (call.call === 5 ? end(call) : undefined) });
    expect([run.record.state, run.record.targets[0].failure, run.server.stopped]).toEqual([state, failure, 1]);
    expect(faultsOf(run)).toEqual([]);
    expect(rowOf(run, "vertical", "seller").rounds).toBe("3");
    expect(read(run.folder, "report.md")).toContain("results are partial");

    const { code, stderr } = await cli(["run", "--resume", run.folder]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("To start again: layoutbench extract --rows 2000")]);
  });
});

describe("compare", () => {
  test("fails the gate on a slowdown, and on an edge case that has gone wrong", async () => {
    const { folder } = await madeUpRun({
      fetch({ strategy, group }) {
        if (strategy === "full-scan" && group === "seller") return { ms: 500 };
        return strategy === "vertical" && group === "huge-ids" && { rows: [] };
      },
    });
    const { code, stdout } = await cli(["compare", usual.folder, folder, "--json", "--fail-on-regression"]);
    const found = JSON.parse(stdout).engines[0].cells.filter(({ outcome }) => outcome === "regression");
    expect([code, ...found.map(({ strategy, group, regressions }) => `${strategy} ${group} ${regressions}`)]).toEqual([
      1,
      "full-scan seller slower",
      "vertical huge-ids newly wrong",
    ]);
    expect((await cli(["compare", usual.folder, folder])).stdout).toMatch(/full-scan .* 10\.00× .* 1\.99 k → 199/);
  });

  test("finds repeats safe once it is calibrated on them", async () => {
    const folders = [];
    while (folders.length < 3) folders.push((await madeUpRun({ groups: ["seller"] })).folder);
    const { stdout } = await cli(["compare", folders[0], folders[2], "--calibrate", folders[0], folders[1]]);
    expect(stdout).toContain("Safe: no fetch is 5% slower. Of 5 comparisons (each of one strategy on one group)");
  });

  test("says that an untimed run shows nothing about speed, and does not call it safe", async () => {
    const { folder } = await madeUpRun({ rounds: 0 });
    const { stdout } = await cli(["compare", usual.folder, folder]);
    expect(stdout).toMatch(/Not timed: .*shows\s+nothing\s+about\s+speed/s);
    expect(stdout).not.toContain("Safe:");
  });

  test("refuses other data, and a run of layouts", async () => {
    const { folder } = await madeUpRun({ rows: 3000, rounds: 0 });
    for (const [other, message] of [
      [folder, "The data differs: 2,000 rows and 3,000 rows."],
      ["results/skew", "skew is a run of layouts, so they cannot be compared"],
    ])
      expect(await cli(["compare", usual.folder, other])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
  });
});

test("publish writes a block and a site, without what is private", async () => {
  const run = await madeUpRun({ groups: ["seller"], notes: ["Its <b>log</b> is /srv/secret/db.log."] });
  const home = tempFolder({ "README.md": "<!-- layoutbench:start -->\n<!-- layoutbench:end -->\n" });
  const args = ["publish", run.folder, "--out", join(home, "site"), "--readme", join(home, "README.md")];
  expect((await cli(args)).code).toBe(0);
  expect((await cli([...args, "--check"])).code).toBe(0);
  expect(read(home, "README.md")).toContain(
    "| seller | 100 | 248 (0.25×) | 199 (0.20×) | 124 (0.13×) | ★ 497 (0.50×) | 994 |",
  );
  expect(read(home, "site/index.html")).toContain("dimension-reduction is the fastest strategy on seller");
  expect(read(home, "site/extraction.csv")).toContain("rows_per_second");
  const everything = filesUnder(home).map((file) => read(file));
  expect(everything.join()).toContain("log&#60;/b&#62; is &#60;path&#62;");
  expect(everything.join()).not.toContain("secret");
});

test.each([
  [["--strategy", "horizontl"], 'There is no strategy "horizontl". Did you mean "horizontal"?'],
  [["--group", "all"], "Use promotion, activity"],
  [["--engine", "spark"], "Use mariadb, postgres or mysql."],
  [["--engine", "mysql"], "layoutbench does not start MySQL. Add --url"],
  [["--url", "starrocks://me:secret@127.0.0.1"], "Begin it with mariadb://, postgres:// or mysql://."],
  [["--scale", "0.0001"], "from 2,000 to"],
  [["--scale", "1", "--rows", "5000"], "cannot be used with"],
])("extract %j is refused", async (args, message) => {
  expect(await cli(["extract", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a size that will not fit the disk is refused, with one that will", async () => {
  const { checkRoom } = await import("../../src/extract/plan.ts");
  const server = { label: "postgres", request: {}, room: { freeDiskBytes: 1e9 } };
  expect(() => checkRoom({ rows: 2e6 }, server)).toThrow(/1.00 GB is free. Free some, or use --rows 500000\./);
  expect(() => checkRoom({ rows: 500_000 }, server)).not.toThrow();
});
