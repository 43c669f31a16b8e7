// Everything in recorded/ is the output of StarRocks 3.5 at commit 7e63e32, with 1 FE and 3 BEs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { analyseRun, cellsOf, runSucceeded } from "../../../src/analysis/analyse-run.ts";
import { LogTail } from "../../../src/cluster/log-tail.ts";
import { readLoadReply } from "../../../src/engines/mpp/load-reply.ts";
import { parseBackEnd } from "../../../src/engines/mpp/show.ts";
import { inspect } from "../../../src/engines/starrocks/evidence/index.ts";
import { RunFolder } from "../../../src/record/run-folder.ts";
import { analyseFolder } from "../../../src/report/stored-run.ts";
import { COLOCATION_CAUSES, COMMON_CAUSES } from "../../analysis/pitfalls.ts";
import { cli } from "../../support/cli.ts";
import { pick } from "../mpp/evidence/support.ts";

const pathOf = (name) => join(import.meta.dirname, "recorded", name);
const read = (name) => readFileSync(pathOf(name), "utf8");
const RETURN_RATE = join(import.meta.dirname, "../../../results/return-rate-two-engines");

const causesByLayout = (analysis, query) =>
  Object.fromEntries(
    cellsOf(analysis.targets[0])
      .filter((cell) => cell.query === query && cell.status === "ok")
      .map(({ layout, diagnoses }) => [layout, [...new Set(diagnoses.map(({ cause }) => cause))].join()]),
  );

describe("stored runs", () => {
  test("pitfalls names each mistake", () => {
    const analysis = analyseFolder(RunFolder.open(pathOf("runs/pitfalls")));
    expect(runSucceeded(analysis)).toBe(true);
    expect(causesByLayout(analysis, "returned-lines")).toEqual({
      ...COMMON_CAUSES,
      ...COLOCATION_CAUSES,
    });
  });

  test("a forced broadcast, an unstable group and an empty table are named", () => {
    const analysis = analyseFolder(RunFolder.open(pathOf("runs/causes")));
    expect(causesByLayout(analysis, "joined")).toEqual({ hinted: "broadcast", unstable: "unstable-group" });
    expect(causesByLayout(analysis, "empty")).toEqual({ hinted: "empty-table", unstable: "empty-table" });
  });

  test("return-rate shuffles until it is colocated, and a key that a join made equal is not missing", () => {
    const analysis = analyseFolder(RunFolder.open(RETURN_RATE));
    const cells = cellsOf(analysis.targets[0]).filter(({ query }) => query === "return-rate");
    expect(
      cells.map(({ layout, facts, expectation }) => [layout, facts.shuffleBytes > 0, expectation.outcome]),
    ).toEqual([
      ["unbucketed", true, "met"],
      ["partitioned", true, "met"],
      ["bucketed", true, "met"],
      ["colocated", false, "met"],
      ["colocated-partitioned", false, "met"],
    ]);
    expect(causesByLayout(analysis, "return-rate").bucketed).toBe("no-group");
  });

  test("with one BE, expectations on the plan are neither met nor missed", () => {
    const record = JSON.parse(read("runs/pitfalls/run.json"));
    record.targets[0].nodes = 1;
    const evidenceOf = ({ evidence }) => ({ "plan.txt": read(`runs/pitfalls/${evidence["plan.txt"]}`) });
    const [cell] = cellsOf(analyseRun(record, evidenceOf).targets[0]);
    expect(cell.expectation).toEqual({ outcome: null, details: [expect.stringContaining("With one node")] });
  });
});

describe("one query in the mysql client's frame", () => {
  test.each(["plain", "verbose", "costs", "analyze"])("EXPLAIN, %s", (form) => {
    const { facts } = inspect(read(`explain/${form}.txt`));
    expect(facts.complete).toBe(true);
    expect(pick(facts, "join", "strategy", "type", "keys")).toEqual([
      ["broadcast", "inner", [["ss_item_sk", "sr_item_sk"]]],
    ]);
    expect(pick(facts, "exchange", "distribution", "keys")).toEqual([
      ["gather", []],
      ["hash", ["ss_store_sk"]],
      ["broadcast", []],
    ]);
    expect(pick(facts, "aggregate", "phase").flat()).toEqual(["final", "partial"]);
    expect(pick(facts, "scan", "table").flat()).toEqual(["sales", "returns"]);
  });

  test("EXPLAIN ANALYZE has rows but no bytes, and none once it is cut short", () => {
    const text = read("explain/analyze.txt");
    // Seven stores from each of three BEs.
    expect(inspect(text).facts).toMatchObject({ shuffleRows: 21, shuffleBytes: null, rowsScanned: null });
    expect(inspect(text.slice(0, text.lastIndexOf("Fragment"))).facts).toMatchObject({
      complete: false,
      shuffleRows: null,
    });
  });

  test("EXPLAIN LOGICAL is not taken for a plan", () => {
    expect(inspect(read("explain/logical.txt"))).toBeUndefined();
  });
});

test.each([
  ["success", { outcome: "committed", rows: 2, filtered: 0, visible: true }],
  ["label-taken", { outcome: "committedEarlier" }],
  ["rejected-row", { outcome: "failed", errorUrl: expect.stringContaining("_load_error_log") }],
  ["wrong-password", { outcome: "failed", message: expect.stringContaining("Access denied") }],
])("Stream Load's reply: %s", (name, reply) => {
  expect(readLoadReply(read(`stream-load/${name}.txt`))).toMatchObject(reply);
});

test("SHOW BACKENDS", () => {
  const backEnds = parse(read("show-backends.tsv"), { columns: true, delimiter: "\t", quote: false }).map(parseBackEnd);
  expect(backEnds.map(({ alive, httpPort, freeBytes }) => [alive, httpPort, freeBytes > 1e9])).toEqual(
    Array(3).fill([true, 8040, true]),
  );
});

test("savings reads fe.audit.log, which has no shuffle bytes before 3.5.2", async () => {
  const logs = ["audit-before.txt", "audit-after.txt"];
  const { code, stdout } = await cli(["savings", ...logs.map(pathOf), "--table", "sales:ss_item_sk", "--json"]);
  const cpuMs = (log) => [...read(log).matchAll(/CpuCostNs=(\d+)/g)].reduce((sum, [, ns]) => sum + ns / 1e6, 0);
  const { total } = JSON.parse(stdout);
  expect([code, total.runs, total.shuffleBytes]).toEqual([0, 5, null]);
  expect(total.cpuMs.saved).toBeCloseTo(cpuMs(logs[0]) - cpuMs(logs[1]), 3);
});

test("a BE's stack trace leaves room for the cause of its crash", () => {
  const tail = new LogTail();
  const frame = "    @          0x20730e2 starrocks::Thread::supervise_thread(void*)";
  for (const line of ["*** SIGABRT", ...Array(30).fill(frame)]) tail.add(line);
  expect(tail.text).toBe("*** SIGABRT");
});
