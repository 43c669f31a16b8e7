// Import cycles between files are Biome's to find: see `noImportCycles` in biome.json.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { shippedPath } from "../src/common/shipped.ts";
import { engineNames, ROW_STORES } from "../src/engines/registry.ts";

const read = (path) => readFileSync(shippedPath(path), "utf8");
const folderOf = (path) => path.match(/^(src\/)?[^/]+\//)[0];

const FILES = ["datagen", "src"].flatMap((root) =>
  readdirSync(shippedPath(root), { recursive: true })
    .filter((name) => /\.[jt]s$/.test(name))
    .map((name) => `${root}/${name}`),
);

/** The rows of the architecture page's first table. */
const ORDER = [...read("docs/architecture.md").matchAll(/^\| `(datagen\/|src\/\w+\/)` \|/gm)].map(([, name]) => name);

const NAME = [...engineNames(), ...ROW_STORES.flatMap(({ name, server }) => [name, ...server.schemes])].join("|");
const ENGINE_TESTS = [
  // Only a comparison counts for DuckDB, as "duckdb" also says whose answer is the reference.
  `"(?!duckdb)(${NAME})(://)?"`,
  String.raw`([=!]==? |case |\.(includes|has|startsWith)\()"duckdb"|"duckdb" [=!]=`,
  String.raw`/\S*(${NAME})\S*/\w*\.(test|exec)\(`,
  `/engines/(${NAME})/`,
];

const matching = (pattern, text) => text.match(new RegExp(pattern, "g")) ?? [];

function backwardImports(path, text) {
  return matching(String.raw`(?<=(from |import[ (])")\.[^"]*`, text).filter((specifier) => {
    const place = ORDER.indexOf(folderOf(posix.join(posix.dirname(path), specifier)));
    return place < 0 || place > ORDER.indexOf(folderOf(path));
  });
}

const engineTests = (path, text) => (folderOf(path) === "src/engines/" ? [] : matching(ENGINE_TESTS.join("|"), text));

const PRINTING = String.raw`\bconsole\.\w+\(|\bprocess\.(stdout|stderr|exit|exitCode|emitWarning)\b|"(node:)?(process|console)"`;
const printing = (path, text) => (folderOf(path) === "src/cli/" ? [] : matching(PRINTING, text));

test("the architecture page gives every folder its place, with the generator first", () => {
  expect(ORDER.toSorted()).toEqual([...new Set(FILES.map(folderOf))].sort());
  expect(ORDER[0]).toBe("datagen/");
});

describe.each([
  [
    "a folder imports only from those before it",
    backwardImports,
    [
      ["datagen/sql/a.ts", 'import { a } from "../../src/common/errors.ts";'],
      ["src/scenario/a.ts", 'import type {\n  A,\n} from "../analysis/a.ts";'],
      ["src/report/html/a.ts", 'await import("../../cli/a.ts");'],
      ["src/common/a.ts", 'export { a } from "../sql/a.ts";'],
      ["src/cli/a.ts", 'import "../../test/a.ts";'],
    ],
  ],
  [
    "only src/engines/ tests an engine's name",
    engineTests,
    [
      ["src/run/a.ts", 'engine.name === "spark"'],
      ["src/run/a.ts", '["doris", "other"].includes(name)'],
      ["src/run/a.ts", 'name !== "duckdb"'],
      ["src/cli/a.ts", 'url.startsWith("mysql://")'],
      ["src/cli/a.ts", "/^(starrocks|other)/i.test(name)"],
      ["src/cli/a.ts", 'import { spark } from "../engines/spark/spark-engine.ts";'],
    ],
  ],
  [
    "only src/cli/ prints or sets an exit code",
    printing,
    [
      ["src/run/a.ts", "console.warn(text)"],
      ["src/engines/a.ts", "process.stderr.write(text)"],
      ["datagen/a.ts", "process.exitCode = 1"],
      ["src/run/a.ts", 'import { exit } from "node:process";'],
    ],
  ],
])("%s", (_, breaches, wrong) => {
  test("in the source", () => {
    expect(FILES.flatMap((path) => breaches(path, read(path)).map((found) => `${path}: ${found}`))).toEqual([]);
  });

  test.each(wrong)("and not in %s with %j", (path, text) => {
    expect(breaches(path, text)).toHaveLength(1);
  });
});
