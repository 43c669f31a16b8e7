import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, readRun, registerEngine, run } from "layoutbench";
import { describe, expect, test } from "vitest";
import { engineContract } from "../engines/contract.ts";
import { tempFolder } from "../support/folders.ts";
import { toy } from "./toy-engine.ts";

describe("the contract", () => engineContract(toy, { nodes: 1, cacheFolder: tempFolder(), env: process.env }));

test("it imports nothing but the public API, its driver and Node", () => {
  const source = readFileSync(new URL("toy-engine.ts", import.meta.url), "utf8");
  const imported = source.match(/(?<=from |import\()"[^"]+"/g).filter((name) => !name.startsWith('"node:'));
  expect(imported).toEqual(['"@duckdb/node-api"', '"layoutbench"']);
});

test("once it is registered, a scenario can name it and run on it", async () => {
  const folder = tempFolder({
    "own.yaml": `
queries:
  one-item:
    sql: SELECT count(*) FROM store_sales WHERE ss_item_sk = 7
    variants: [{ engine: toy, sql: "SELECT count(ss_item_sk) FROM store_sales WHERE ss_item_sk = 7" }]
settings: { toy: { threads: 1 } }
layouts:
  natural:
  sorted:
    engines: [toy]
    tables: { store_sales: { sort: ss_item_sk } }
    expect: { one-item: { toy: { maxScanned: 0.5 } } }
`,
  });
  const env = { LAYOUTBENCH_CACHE: tempFolder() };
  const runIt = () =>
    run(join(folder, "own.yaml"), { engine: "toy", scale: 0.01, rounds: 2, out: join(folder, "run"), env });
  await expect(runIt()).rejects.toThrow('Unknown key "toy"');

  registerEngine(toy);
  const result = await runIt();
  expect(result.ok).toBe(true);
  expect(result.results).toMatchObject([
    { engine: "toy", layout: "natural", status: "ok", rounds: 2 },
    { engine: "toy", layout: "sorted", status: "ok", expectation: "met" },
  ]);
  expect(readRun(result.folder).record.variants[0].settings).toEqual({ threads: "1" });
});

test.each([
  [{ name: "spark" }, 'already an engine named "spark"'],
  [{ name: "mariadb" }, 'already an engine named "mariadb"'],
  [{ name: "My@Engine" }, "lower-case letters"],
  [{ name: undefined }, "lower-case letters"],
  [{ name: "half", design: undefined, start: undefined }, "lacks design and start"],
])("an engine with %j is refused", (changes, message) => {
  expect(() => registerEngine({ ...toy, ...changes })).toThrow(InputError);
  expect(() => registerEngine({ ...toy, ...changes })).toThrow(message);
});
