import { lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { addVersion, readSite, storedRun } from "./stored-runs.ts";

const [START, END] = ["<!-- layoutbench:start -->", "<!-- layoutbench:end -->"];

function project(text = `${START}\n${END}\n`, edit = () => {}) {
  const folder = tempFolder({ ".git/HEAD": "", "docs/guide.md": text });
  const readme = join(folder, "docs/guide.md");
  const run = storedRun(
    (record) => {
      for (const { tables } of record.variants) Object.assign(tables[0], { loadMs: 1500, bytes: 2000 });
      edit(record);
    },
    join(folder, "results/first (run)"),
  );
  return {
    folder,
    readme,
    read: () => readFileSync(readme, "utf8"),
    publish: (...more) => cli(["publish", run, "--readme", readme, ...more]),
  };
}

test("a run is a conclusion, a table and a line of conditions with a link", async () => {
  const { read, publish } = project();
  expect((await publish()).code).toBe(0);
  expect(read().split("\n\n")).toEqual([
    START,
    "**fake at scale 0.01:** b is fastest. b takes 0.50× the time of a (95% interval 0.50–0.50).",
    [
      "| Layout | q | Load | Stored |",
      "| --- | --: | --: | --: |",
      "| a | 200 ms (baseline) | 1.50 s | 2.00 kB |",
      "| b | 100 ms (0.50×, faster) | 1.50 s | 2.00 kB |",
      "| c | 400 ms (2.00×, slower) | 1.50 s | 2.00 kB |",
    ].join("\n"),
    expect.stringMatching(
      /^.*duckdb 1\.0, one process.*12 rounds.*Test CPU.*no shuffle.*TPC results\. \[Full report\]\(\.\.\/results\/first%20%28run%29\/report\.md\)\.$/,
    ),
    `${END}\n`,
  ]);
});

test("several versions get a row each, in numeric order", async () => {
  const { read, publish } = project(undefined, (record) => {
    addVersion(record, "1.10");
    addVersion(record, "1.9");
  });
  await publish();
  expect(read().match(/^\| b \| [\d.]+/gm)).toEqual(["| b | 1.0", "| b | 1.9", "| b | 1.10"]);
});

test("every byte outside the markers stays, and the block takes the file's line ends", async () => {
  const [before, after] = [`\uFEFF# Größe $& \r\nSee \`${START}\`.\n\r\n${START}`, `${END} \t\r\nno line end`];
  const { read, publish } = project(`${before}\r\nold\r\n${after}`);
  await publish();
  const text = read();
  expect([text.slice(0, before.length), text.slice(-after.length)]).toEqual([before, after]);
  expect(text.slice(before.length)).not.toMatch(/[^\r]\n|\nold/);
});

test("--check exits 1 until the block is refreshed, and writes nothing", async () => {
  const { read, publish } = project();
  expect(await publish("--check")).toMatchObject({ code: 1, stdout: expect.stringContaining("is stale") });
  expect(read()).toBe(`${START}\n${END}\n`);
  await publish();
  expect(await publish("--check")).toMatchObject({ code: 0, stdout: expect.stringContaining("up to date") });
});

test.each([
  ["no markers", "# Title\n", /has no <!-- layoutbench:start -->\. Put these two lines/],
  ["no end", `${START}\n`, /has no <!-- layoutbench:end -->/],
  ["two pairs", `${START}\n${END}\n${START}\n${END}\n`, /on lines 1, 3\. Keep one pair/],
  ["the end first", `${END}\n${START}\n`, /Swap them/],
  ["UTF-16", Buffer.from(`\uFEFF${START}\n${END}\n`, "utf16le"), /Save it as UTF-8/],
])("a file with %s is refused before anything is written", async (_, text, message) => {
  const { folder, publish } = project(text);
  const before = readSite(folder);
  expect(await publish("--out", join(folder, "site"))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
  expect(readSite(folder)).toEqual(before);
});

test("a run outside the project is not linked, as the link would be a local path", async () => {
  const { read, readme } = project();
  const { stderr } = await cli(["publish", storedRun(), "--readme", readme]);
  expect(stderr).toContain("outside the project");
  expect(read()).toContain("| b | 100 ms");
  expect(read()).not.toContain("my-run-folder");
});

test("the report of a run on the user's own data is linked only with --details", async () => {
  const { read, publish } = project(undefined, (record) => Object.assign(record.dataset, { synthetic: false }));
  await publish();
  expect(read()).not.toContain("report.md");
  await publish("--details");
  expect(read()).toContain("report.md");
});

test("a README that is a link stays one", async () => {
  const { folder, readme, read } = project();
  symlinkSync(readme, join(folder, "README.md"));
  await cli(["publish", storedRun(), "--readme", join(folder, "README.md")]);
  expect(lstatSync(join(folder, "README.md")).isSymbolicLink()).toBe(true);
  expect(read()).toContain("| b | 100 ms");
});
