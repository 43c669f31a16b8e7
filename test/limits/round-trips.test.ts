import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as toCsv } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseSize } from "../../src/buckets/sizes.ts";
import { Duck, quoteIdentifier, quoteString } from "../../src/common/duckdb.ts";
import { MAX_JSON_DEPTH, parseBoundedJson } from "../../src/common/json.ts";
import { parseCount, parseMs } from "../../src/engines/mpp/evidence/units.ts";
import { readLoadReply } from "../../src/engines/mpp/load-reply.ts";
import { parseClusterUrl } from "../../src/engines/mpp/url.ts";
import { translate } from "../../src/engines/postgres/translate.ts";
import { parseServerUrl } from "../../src/engines/spark/server-url.ts";
import { standardSql } from "../../src/scenario/scenario.ts";
import { ScenarioFile } from "../../src/scenario/scenario-file.ts";
import { tempFolder } from "../support/folders.ts";
import { doris, read, starrocks } from "../workload/support.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 100 });
const checkAsync = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 1, numRuns: 20 });
const awkward = fc.string({ unit: fc.constantFrom(..."ab '\"`\\/*-{}[],;:@?&%#=|é😀"), minLength: 1 });

test("YAML with aliases reads as the library reads it with all its own checks", () => {
  const path = join(tempFolder(), "s.yaml");
  check(fc.dictionary(awkward, fc.jsonValue({ maxDepth: 3 })), fc.constantFrom("block", "flow"), (shared, style) => {
    const text = stringify({ first: shared, again: [shared, { shared }] }, { collectionStyle: style });
    writeFileSync(path, text);
    expect(new ScenarioFile(path).value).toEqual(parse(text));
  });
});

test("brackets in JSON count towards its depth only outside strings", () => {
  check(awkward, (text) => {
    const nested = (depth) => "[".repeat(depth) + JSON.stringify(text) + "]".repeat(depth);
    expect(JSON.stringify(parseBoundedJson(nested(MAX_JSON_DEPTH)))).toBe(nested(MAX_JSON_DEPTH));
    expect(() => parseBoundedJson(`[${JSON.stringify(text)},${nested(MAX_JSON_DEPTH)}]`)).toThrow("nests deeper");
  });
});

test("DuckDB gives back any name, string and parameter that went through the rewriting", async () => {
  using duck = await Duck.open();
  await checkAsync(awkward, awkward, awkward, fc.integer(), async (name, text, value, number) => {
    const sql = `SELECT ${quoteString(text)} AS \`${name.replaceAll("`", "``")}\`, {{value}}, 0-{{number}}::BIGINT -- {{value}}`;
    const { columns, rows } = await duck.read(standardSql(sql, { value, number }), 1);
    expect([columns[0].name, ...rows[0]]).toEqual([name, text, value, String(0 - number)]);
  });
});

test("the translation for PostgreSQL leaves strings, names and comments alone", () => {
  check(awkward, (text) => {
    const inert = `${text} / CAST(x AS DOUBLE) ORDER BY 1`;
    const sql = `SELECT ${quoteString(inert)} AS ${quoteIdentifier(inert)} -- ${inert}`;
    expect(translate(sql)).toBe(sql);
  });
});

test("translated, a query gives the reference's answer where division truncates and NULL sorts last", async () => {
  using reference = await Duck.open();
  using other = await Duck.open();
  await other.run("SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "b", "3"),
      fc.tuple(tie("term"), fc.constantFrom("+", "-", "*"), tie("term")).map((parts) => parts.join(" ")),
      fc.tuple(tie("term"), fc.constantFrom(2, 4)).map(([left, by]) => `(${left} / ${by})`),
    ),
  }));
  await checkAsync(term, fc.constantFrom("", "DESC", "ASC NULLS LAST"), async (value, order) => {
    const rows = "(VALUES (1, 7), (NULL, 2), (5, NULL), (-3, 3)) t(a, b)";
    const sql = `SELECT CAST(${value} AS DECIMAL(30, 6)) AS v, a FROM ${rows} ORDER BY v ${order}, a`;
    expect(await other.rows(translate(sql))).toEqual(await reference.rows(sql));
  });
});

test("a URL gives back its user, host and port, and no refusal repeats a password", () => {
  check(awkward, fc.domain(), fc.integer({ min: 1, max: 65_535 }), (user, host, port) => {
    for (const [scheme, parseUrl] of [
      ["doris", (text) => parseClusterUrl(text, "doris")],
      ["spark", parseServerUrl],
    ]) {
      expect(parseUrl(`${scheme}://${encodeURIComponent(user)}@${host}:${port}`)).toMatchObject({ user, host, port });
      const refuse = () => parseUrl(`${scheme}://ann:sEcret${user}sEcret=@${host}:${port}`);
      expect(refuse).toThrow();
      expect(refuse).not.toThrow(/secret/i);
    }
  });
});

test("sizes, counts and times read back as they were printed", () => {
  check(fc.integer({ min: 1, max: 999 }), fc.nat(5), fc.nat(999), (whole, power, part) => {
    expect(parseSize(`${whole}.5 ${["B", "KB", "MiB", "g", "tb", "P"][power]}`)).toBe((whole + 0.5) * 1024 ** power);
    expect(parseCount(`${whole}.${part}K (${whole * 1000 + part})`)).toBe(whole * 1000 + part);
    expect(parseMs(`${power}min${whole}sec${part}ms`)).toBe(power * 60_000 + whole * 1000 + part);
  });
});

test("a Stream Load reply commits only by its status, and only when whole", () => {
  const status = fc.constantFrom("Success", "Publish Timeout", "Fail", "Label Already Exists");
  check(status, awkward, fc.nat(), fc.nat(), (Status, words, rows, cut) => {
    const body = JSON.stringify({ Status, Message: `Success ${words}`, NumberLoadedRows: rows });
    const reply = readLoadReply(body);
    expect(reply.outcome === "committed" && reply.rows).toBe(/Success|Publish/.test(Status) && rows);
    expect(readLoadReply(body.slice(0, cut % body.length))).toEqual({ outcome: "unreadable" });
  });
});

test("a statement is the same in a SQL file, either log and an export", async () => {
  await checkAsync(awkward, async (value) => {
    const sql = `SELECT a FROM t WHERE b = ${quoteString(value.replaceAll("\\", ""))}`;
    const header = ["queryId", "timestamp", "state", "queryTime", "stmt"];
    const table = toCsv([header, ["1", "2025-03-01 10:00:00", "EOF", "20", sql]]);
    for (const files of [{ "q.sql": sql }, { "a.log": starrocks(sql) }, { "b.log": doris(sql) }, { "c.csv": table }]) {
      expect((await read(files)).patterns.map((query) => query.sql)).toEqual([sql]);
    }
  });
});
