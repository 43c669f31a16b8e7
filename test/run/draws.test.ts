import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workDifferences } from "../../src/compare/comparable.ts";
import { ENGINES } from "../../src/engines/registry.ts";
import { publicLayoutRun } from "../../src/publish/layout-run.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import { runNotes } from "../../src/report/notes.ts";
import { CLIENT_DRAWS } from "../../src/run/schedule.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { literalOf } from "../../src/scenario/parameters.ts";
import { sqlFor } from "../../src/scenario/scenario.ts";
import { readSite } from "../publish/stored-runs.ts";
import { cli, readResults, testCache } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";
import { tempFolder } from "../support/folders.ts";

// Key 777 has half the rows that have a key, and keys 1 to 100 have one each.
const keys = [...Array(100).fill(777), ...Array.from({ length: 100 }, (_, index) => index + 1), ...Array(50).fill("")];
const csv = (list) => `k,twice\n${list.map((k) => `${k},${2 * k}\n`).join("")}`;

function lookup({ layouts = 2, rows = keys, ...query } = {}) {
  const sql = "SELECT count(*), sum(twice) FROM t WHERE k = {{k}}";
  const dataset = { files: { t: join(tempFolder({ "t.csv": csv(rows) }), "t.csv") } };
  return { dataset, ...fakeScenario(layouts, { q: { sql, parameters: { k: { from: "t.k" } }, ...query } }) };
}

const keyOf = ({ sql }) => sql.match(/k = (\d+)/)[1];
const queries = ({ state }) => state.calls.filter(({ kind }) => kind === "query");
const keysSent = (fake, layout) =>
  queries(fake)
    .filter((call) => call.layout === layout)
    .map(keyOf);

function storedDraws(folder, use) {
  const lines = readFileSync(join(folder, "answers/draws/q.csv"), "utf8").trim().split("\n");
  return lines.filter((line) => line.startsWith(use)).map((line) => line.split(",")[1]);
}

test("all layouts get the stored draw of each round, and the plan is of the first", async () => {
  const fake = fakeEngine();
  const { folder, record, analysis } = await runOnFake(fake, lookup());
  const stored = ["check", "warm-up", "round"].flatMap((use) => storedDraws(folder, use));
  expect(new Set(stored).size).toBeGreaterThan(4);
  expect([keysSent(fake, "a"), keysSent(fake, "b")]).toEqual([stored, stored]);
  expect(record.cells.map(({ status, samples }) => `${status} ${samples.length}`)).toEqual(["ok 12", "ok 12"]);
  expect(readFileSync(join(folder, record.cells[1].evidence["plan.txt"]), "utf8")).toContain(`k = ${stored[0]} `);
  expect(runNotes(analysis)).toContain(
    `q: Its parameters vary: each round draws new values, the same for all layouts. Plans, rows and bytes are for one set of values, k = ${stored[0]}.`,
  );
  const reseeded = { ...record, method: { ...record.method, seed: 2 } };
  expect(workDifferences(record, reseeded)).toEqual(["The parameters of q were drawn with different seeds: 1 and 2."]);
  const inTrends = (record) =>
    publicLayoutRun(RunFolder.open(folder), { ...analysis, record }, { privateText: new Map() }).identity.queries;
  expect(inTrends(reseeded)).not.toEqual(inTrends(record));
});

test("clients draw for each query, by frequency and without NULL, whatever the order of the rows", async () => {
  const run = async (rows) => {
    const fake = fakeEngine({ onQuery: (call) => Object.assign(call, { ms: 400 }) });
    return { fake, ...(await runOnFake(fake, lookup({ rows, layouts: 1 }), { rounds: 1, concurrency: 2 })) };
  };
  const { fake, folder, record } = await run(keys);
  const drawn = storedDraws(folder, "concurrent");
  expect(drawn.filter((key) => key === "777").length / CLIENT_DRAWS).toBeCloseTo(0.5, 0.7);
  expect(drawn).not.toContain("");
  // After the check, four rounds and a call of each client, the first burst begins a quarter of the way in.
  expect(keysSent(fake, "a").slice(7, 11).sort()).toEqual(drawn.slice(50, 54).sort());
  const latencies = record.cells[0].bursts.flatMap(({ latenciesMs }) => latenciesMs);
  expect([record.cells[0].status, latencies.length]).toEqual(["ok", queries(fake).length - 7]);
  expect(storedDraws((await run(keys.toReversed())).folder, "concurrent")).toEqual(drawn);
});

test.each(["duckdb", "baseline"])("a list is used up, and one wrong key is found against %s", async (reference) => {
  const definition = lookup({ reference, parameters: { k: { values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] } } });
  const fake = fakeEngine({
    onQuery(call, { calls }) {
      const isLastRound = calls.filter(({ kind, layout }) => kind === "query" && layout === "b").length === 16;
      if (call.layout === "b" && isLastRound) call.rows[0][1] = "-1";
    },
  });
  const { folder, record } = await runOnFake(fake, definition);
  const rounds = storedDraws(folder, "round");
  expect(new Set(rounds).size).toBe(12);
  expect(record.cells.map(({ status, reason, samples }) => [status, reason, samples.length])).toEqual([
    ["ok", null, 12],
    ["wrong-answer", `With k = ${rounds[11]}: Row 1 is (1, -1), not (1, ${2 * rounds[11]}).`, 11],
  ]);
});

test("the baseline is asked for a draw's reference only after the round, so it is no warmer than the others", async () => {
  const fake = fakeEngine();
  const values = Array.from({ length: 1000 }, (_, index) => index);
  const { folder } = await runOnFake(fake, lookup({ reference: "baseline", parameters: { k: { values } } }));
  const layoutsOf = (key) => queries(fake).flatMap((call) => (keyOf(call) === key ? call.layout : []));
  expect(new Set(storedDraws(folder, "round").map((key) => layoutsOf(key).join("")))).toEqual(new Set(["aba", "baa"]));
});

test("a baseline that has failed is asked for no further reference", async () => {
  const fake = fakeEngine({
    onQuery({ layout }) {
      if (layout === "a" && queries(fake).length > 2) throw new Error("Out of memory.");
    },
  });
  const { record } = await runOnFake(fake, lookup({ reference: "baseline" }));
  expect(record.cells.map(({ status }) => status)).toEqual(["error", "unchecked"]);
  expect(keysSent(fake, "a")).toHaveLength(2);
});

test("a wrong answer under several clients is found", async () => {
  const fake = fakeEngine({
    onQuery(call, { calls }) {
      call.ms = 700;
      if (call.layout === "b" && queries(fake).length > 16 && calls.some(({ kind }) => kind === "floor"))
        call.rows.pop();
    },
  });
  const { record } = await runOnFake(fake, lookup(), { rounds: 1, concurrency: 2 });
  expect(record.cells.map(({ status, bursts }) => `${status} ${bursts.length}`)).toEqual(["ok 4", "wrong-answer 0"]);
});

test("a resume goes on with the same draws", async () => {
  const definition = lookup();
  const interruption = new AbortController();
  const first = fakeEngine({ onQuery: () => queries(first).length === 2 + 6 + 11 && interruption.abort() });
  const { folder } = await runOnFake(first, definition, { signal: interruption.signal });
  const rounds = storedDraws(folder, "round");
  const again = fakeEngine();
  const { record } = await runOnFake(again, definition, { resume: folder });
  expect([record.state, keysSent(again, "a").slice(4)]).toEqual(["complete", rounds.slice(5)]);
});

test("keys of every type come from one row and match it, and are not published", async () => {
  const names = [`O'Hara\\`, "{{id}} -- x", `"; SELECT 1`, "größe"].map((name) => `SECRET ${name}`);
  const lines = names.map(
    (name, n) =>
      `900719925474099${2 * n + 3},"${name.replaceAll('"', '""')}",-1.${n}1,2024-02-2${n},2024-03-31 02:30:00.12345${n},${n > 1}`,
  );
  const columns = ["id", "full.name", "price", "day", "moment", "flag"];
  const matches = columns.map((column) => `"${column}" = {{${column}}}`).join(" AND ");
  const folder = tempFolder({
    "t.csv": [columns.join(), ...lines].join("\n"),
    "keys.csv": "n\n0\n",
    "s.yaml": JSON.stringify({
      dataset: { files: { t: "t.csv", keys: "keys.csv" } },
      queries: {
        q: {
          sql: `SELECT CASE count(*) WHEN 1 THEN 1 + {{n}} ELSE error('no row') END FROM t WHERE ${matches}`,
          parameters: {
            n: { from: "keys.n" },
            ...Object.fromEntries(columns.map((column) => [column, { from: `T.${column}` }])),
          },
        },
      },
      layouts: { a: {} },
    }),
  });
  const [run, site] = [join(folder, "run"), join(folder, "site")];
  const { code, stdout, stderr } = await cli(["run", join(folder, "s.yaml"), "--engine", "duckdb", "--out", run]);
  expect(code, stdout + stderr).toBe(0);
  expect(readResults(run)).toMatchObject([{ status: "ok", rounds: "12" }]);
  expect(stdout).toContain("SECRET");

  await cli(["publish", run, "--out", site]);
  const published = Object.values(readSite(site)).join("\n");
  expect(published).toContain("Plans, rows and bytes are for one set of values.");
  expect(published).not.toMatch(/SECRET|900719925474099|2024-0/);
});

test("a column without values stops the run before any load", async () => {
  const fake = fakeEngine();
  const { record } = await runOnFake(fake, lookup({ rows: ["", ""], sql: "SELECT {{k}} FROM t" }));
  expect([record.failure, fake.state.calls]).toEqual([expect.stringContaining("No row of t has a value in k"), []]);
});

test.each([
  [
    "duckdb",
    String.raw`'a''\', (-5), CAST('2024-02-29' AS DATE), CAST('2024-02-29 01:02:03.5' AS TIMESTAMP), '1 OR 1'`,
  ],
  [
    "spark",
    String.raw`'a\'\\', (-5), CAST('2024-02-29' AS DATE), CAST('2024-02-29 01:02:03.5' AS TIMESTAMP), '1 OR 1'`,
  ],
  ["doris", String.raw`'a''\\', (-5), CAST('2024-02-29' AS DATE), '2024-02-29 01:02:03.5', '1 OR 1'`],
])("%s gets drawn values as literals", (name, literals) => {
  const parameters = {
    a: literalOf("a'\\", "VARCHAR"),
    b: literalOf("-5", "BIGINT"),
    c: literalOf("2024-02-29", "DATE"),
    d: literalOf("2024-02-29 01:02:03.5", "TIMESTAMP"),
    e: literalOf("1 OR 1", "INTEGER"),
  };
  const query = { sql: "SELECT {{a}}, {{b}}, {{c}}, {{d}}, {{e}}", parameters, variants: [] };
  const engine = ENGINES.find((each) => each.name === name);
  expect(sqlFor(query, engine, "a")).toBe(`SELECT ${literals}`);
});

test("a drawn time may follow the name of its type", () => {
  const parameters = { d: literalOf("2024-02-29", "DATE"), t: literalOf("2024-02-29 01:02:03", "TIMESTAMP") };
  const query = { sql: "SELECT date {{d}}, TIMESTAMP {{t}}, date = {{d}}", parameters, variants: [] };
  const duckdb = ENGINES.find(({ name }) => name === "duckdb");
  expect(sqlFor(query, duckdb, "a")).toBe(
    "SELECT date '2024-02-29', TIMESTAMP '2024-02-29 01:02:03', date = CAST('2024-02-29' AS DATE)",
  );
});

async function parametersOf(yaml, sql = "SELECT {{k}} FROM item") {
  const text = `layouts: { a: {} }\nqueries:\n  q:\n    sql: ${sql}\n    parameters: ${yaml}`;
  const path = join(tempFolder({ "s.yaml": text }), "s.yaml");
  return (await loadScenario(path, { scale: 1, seed: 1, cacheFolder: testCache })).scenario.queries[0].parameters;
}

test("a long number keeps its digits, and names may be quoted", async () => {
  const long = { type: "NUMBER", text: "9007199254740993" };
  const yaml = `{ k: ${long.text}, l: { values: [1700000000000000, ${long.text}] }, m: { from: 'Item."I_ITEM_SK"' } }`;
  expect(await parametersOf(yaml, "SELECT {{k}}, {{l}}, {{m}} FROM item")).toEqual({
    k: long,
    // One that a number holds is stored as a number, so a stored run's still equals it.
    l: { values: [1700000000000000, long] },
    m: { from: { table: "item", column: "i_item_sk", type: "INTEGER" } },
  });
});

test("a fixed parameter need not be used", async () => {
  expect(await parametersOf("{ k: 1, l: 2 }")).toEqual({ k: 1, l: 2 });
});

test("a fixed parameter with a leading zero is a number, as in version 0.1.0", async () => {
  expect(await parametersOf("{ k: 01 }")).toEqual({ k: 1 });
});

test("a code in quotes stays text, and a number may begin with its only zero", async () => {
  expect(await parametersOf('{ k: { values: ["01234", 0, -0.5] } }')).toEqual({ k: { values: ["01234", 0, -0.5] } });
});

test.each([
  ["{ k: { values: [10115, 01234] } }", 'Write "01234" in quotes for the text, or 1234.'],
  ["{ k: 1, l: { from: item.i_item_sk } }", 'The query does not use "l". Write {{l}} in it'],
  ["{ k: { values: [+49] } }", 'Write "+49" in quotes'],
  ["{ k: { values: [0x1F] } }", 'Write "0x1F" in quotes'],
  ["{ k: { values: [1, null] } }", "without any NULL"],
  ["{ k: { from: i_item_sk } }", "Write it as TABLE.COLUMN"],
  ["{ k: { from: items.i_item_sk } }", 'There is no table "items". Did you mean "item"?'],
  ["{ k: { from: item.i_itemsk } }", 'item has no column "i_itemsk". Did you mean "i_item_sk"?'],
  ["{ k: { values: [] } }", "not empty"],
  ["{ k: [1, 2] }", "{ values: [1, 2] }"],
  ["{ l: &long { values: [9007199254740993] }, k: *long }", "would be rounded"],
])("%s is refused", async (yaml, message) => {
  await expect(parametersOf(yaml)).rejects.toThrow(message);
});
