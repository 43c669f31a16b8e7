import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readLoadReply } from "../../../src/engines/mpp/load-reply.ts";
import { isGroupStable, parseBackEnd, parseTablet } from "../../../src/engines/mpp/show.ts";

const samples = join(process.env.LAYOUTBENCH_REFERENCE_DIR ?? "", "engines/samples");
const read = (path) => readFileSync(join(samples, path), "utf8");

/** The rows of the mysql client's boxed or vertical output. */
function rowsOf(path) {
  const text = read(path);
  const [names, ...rows] = [...text.matchAll(/^\|(.*)\|$/gm)].map(([, line]) =>
    line.split("|").map((cell) => cell.trim()),
  );
  if (names) return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
  return [Object.fromEntries([...text.matchAll(/^ *(\w+): (.*)$/gm)].map(([, name, value]) => [name, value]))];
}

const failed = (message, fromBackEnd = true) => ({
  outcome: "failed",
  message: expect.stringContaining(message),
  fromBackEnd,
});
const STARROCKS_REPLIES = {
  "fail-too-many-filtered-rows.error-log.txt": { outcome: "unreadable" },
  "fail-too-many-filtered-rows.json": failed("too many filtered rows"),
  "fe-no-expect-header-3.1.json": failed("100-continue", false),
  "fe-no-expect-header-3.3.json": failed("100-continue", false),
  // Cut short, so it is sent again under the same label.
  "label-already-exists.truncated.txt": { outcome: "unreadable" },
  "publish-timeout.json": { outcome: "committed", rows: 8_000_000, visible: false },
  "success-with-filtered-row.json": { outcome: "committed", rows: 423_725, filtered: 1 },
  "success.json": { outcome: "committed", rows: 22_931, filtered: 0, visible: true },
};

test.each(readdirSync(join(samples, "starrocks/stream-load")))("StarRocks' reply %s", (name) => {
  expect(readLoadReply(read(`starrocks/stream-load/${name}`))).toMatchObject(STARROCKS_REPLIES[name]);
});

test("StarRocks' reply for a used label, once it is whole", () => {
  const whole = read("starrocks/stream-load/label-already-exists.truncated.txt").replace(/,\s*$/, "}");
  expect(readLoadReply(whole)).toEqual({ outcome: "committedEarlier" });
});

test.each(readdirSync(join(samples, "doris/stream-load")))("Doris' reply %s", (name) => {
  const groups = Object.values(JSON.parse(read("doris/expected.json")));
  const expected = Object.assign({}, ...groups)[`stream-load/${name}`];
  const { outcome, rows = 0 } = readLoadReply(read(`doris/stream-load/${name}`));
  expect({ outcome, rowsCommittedByThisRequest: rows }).toEqual(expected);
});

test.each([
  ["starrocks/show/backends-3.0.vertical.txt", [["172.26.195.67:8040", true, 341.965]]],
  ["starrocks/show/backends-3be.boxed.txt", [1.088, 1.169, 1.172].map((free) => ["x.x.x.x:8238", true, free * 1024])],
  ["starrocks/show/backends-not-alive.vertical.txt", [["127.0.0.1:-1", false, null]]],
  ["doris/show/show-backends.txt", [["192.0.2.23:8040", true, 26.197]]],
  ["doris/show/show-backends-alive-but-no-disk.excerpt.txt", [["10.80.240.122:8040", true, null]]],
])("the BEs in %s", (path, expected) => {
  expect(rowsOf(path).map(parseBackEnd)).toMatchObject(
    expected.map(([address, alive, gib]) => ({
      endpoints: [address],
      alive,
      freeBytes: gib && Math.round(gib * 2 ** 30),
    })),
  );
});

test("tablets and colocation groups", () => {
  expect(rowsOf("starrocks/show/tablet.vertical.txt").map(parseTablet)).toEqual([
    { id: "9588955", node: "10004", rows: 0, bytes: 0, versions: 1 },
  ]);
  expect(rowsOf("doris/show/show-tablets.txt").map(parseTablet)).toEqual([
    { id: "10017", node: "10003", rows: 0, bytes: 0, versions: null },
  ]);
  const groups = rowsOf("starrocks/show/colocation-group.boxed.txt");
  expect(["group1", "roup1"].map((name) => isGroupStable(groups, name))).toEqual([true, false]);
});
