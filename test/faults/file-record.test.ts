import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cli, readRecord } from "../support/cli.ts";
import { DAMAGES } from "../support/damage.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";
import { atStep, contentOf, finishedRun, newPath, runArgs, shop } from "./file-support.ts";

const scenario = shop();
let whole = "";
beforeAll(async () => {
  whole = await finishedRun(scenario);
});

const edited = (edit) => (record) => {
  edit(record);
  return JSON.stringify(record);
};

test.each([
  ["of a newer format", () => '{"formatVersion": 99}', "Upgrade layoutbench"],
  ["that is empty", () => "", "is damaged"],
  ["that is cut short", (record) => JSON.stringify(record).slice(0, 500), "is damaged"],
  ["with a negative time", edited(({ cells }) => cells[0].samples.push({ round: 2, ms: -1 })), "at cells.0.samples"],
  ["with a cell of no layout", edited(({ cells }) => Object.assign(cells[0], { variant: "c" })), "at cells.0"],
  ["with a cell missing", edited(({ cells }) => cells.pop()), "at cells"],
  ["with a query missing", edited(({ scenario }) => scenario.queries.pop()), "at scenario"],
  ["with a layout's tables missing", edited(({ scenario }) => delete scenario.layouts[0].tables), "at scenario"],
])("a record %s is refused by every reader, and left as it is", async (_, mangle, message) => {
  const folder = tempFolder({ "run.json": mangle({ ...readRecord(whole), state: "interrupted" }) });
  const before = contentOf(folder);
  for (const args of [
    ["report", folder],
    ["compare", whole, folder],
    ["publish", folder, "--out", join(folder, "site")],
    ["run", scenario, "--resume", folder],
  ]) {
    expect(await cli(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
  expect(contentOf(folder)).toEqual(before);
});

test.each(["truncated", "missing"])("evidence that is %s costs no timing", async (damage) => {
  const folder = newPath();
  cpSync(whole, folder, { recursive: true });
  filesUnder(join(folder, "evidence")).forEach(DAMAGES[damage]);
  const rows = async (run) => JSON.parse((await cli(["report", run, "--json"])).stdout).results;
  expect(await rows(folder)).toMatchObject(
    (await rows(whole)).map(({ median_ms }) => ({ median_ms, rows_scanned: null })),
  );
  expect(await cli(["compare", whole, folder])).toMatchObject({ code: 0 });
  expect(await cli(["publish", folder, "--details", "--out", newPath()])).toMatchObject({ code: 0 });
});

test("a damaged reference answer stops a resume, and the rounds stay", async () => {
  const [own, out, stop] = [
    shop("shop", { sql: "SELECT max(id) FROM t", reference: "baseline" }),
    newPath(),
    new AbortController(),
  ];
  await cli(runArgs(own, out), { signal: stop.signal, ...atStep("Collect", () => stop.abort()) });
  const { cells } = readRecord(out);
  writeFileSync(join(out, "answers/q.json"), '[["9');
  expect(await cli(["run", own, "--resume", out])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("answers/q.json is damaged"),
  });
  expect(readRecord(out).cells.map(({ samples }) => samples)).toEqual(cells.map(({ samples }) => samples));
});
