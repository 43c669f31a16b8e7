import { join } from "node:path";
import { expect, test } from "vitest";
import { Duck } from "../../src/common/duckdb.ts";
import { ENGINES } from "../../src/engines/registry.ts";
import { refuseQueries } from "../../src/run/refuse-queries.ts";
import { whyNotReadOnly, whyRefused } from "../../src/sql/read-only.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const engine = (name) => ENGINES.find((each) => each.name === name);

test.each([
  ["spark", "SELECT TRANSFORM (a) USING 'cat' FROM t", "USING"],
  ["spark", 'SELECT MAP a USING "cat" FROM t', "USING"],
  ["spark", "SELECT `Java_Method` /* */ ('java.lang.System', 'gc')", "Java_Method"],
  ["spark", "SELECT try_reflect('java.lang.System', 'gc')", "try_reflect"],
  ["spark", "SELECT IDENTIFIER('ref' || 'lect')('java.lang.System', 'gc')", "IDENTIFIER"],
  ["spark", "SELECT * FROM text.`/srv/notes`", "by its path"],
  ["starrocks", "SELECT * FROM FILES('path' = 'file:///srv/notes')", "FILES"],
  ["starrocks", "SELECT /*+ SET_USER_VARIABLE(@a = (SELECT 1)) */ @a", "SET_USER_VARIABLE"],
  ["starrocks", "SELECT /*+ SET_VAR(enable_query_cache = true) */ 1", "enable_query_cache"],
  ["doris", "SELECT /*+ LEADING(a b) SET_VAR('query_timeout' = 9999) */ 1", "query_timeout"],
  ["doris", "SELECT * FROM local('file_path' = 'log/be.out')", "local"],
  ["doris", "SELECT ai_translate(note, 'fr') FROM t", "ai_translate"],
  ["doris", "SELECT @n := 1", ":="],
  ["postgres", "SELECT pg_catalog.pg_create_physical_replication_slot('s')", "replication_slot"],
  ["postgres", "SELECT $é$'$é$, lo_unlink/**/(1), $é$'$é$", "lo_unlink"],
  ["postgres", String.raw`SELECT '\', E'\'', lo_unlink(1), '\', E'\''`, "lo_unlink"],
  ["postgres", String.raw`SELECT U&"lo\005funlink"(1)`, "U&"],
])("%s refuses %s", (name, sql, cause) => {
  expect(whyRefused(sql, engine(name).dialect)).toContain(cause);
});

test.each([
  "SELECT reflect, 'files(' FROM t JOIN u USING (k) -- lo_unlink(1)",
  "WITH files(n) AS (SELECT 1) SELECT * FROM files, (VALUES (2)) AS query(m)",
  "SELECT /*+ SET_VAR(pipeline_dop = 1) */ transform(a, x -> x + 1), query_timeout FROM t",
])("every engine takes %s", (sql) => {
  expect(whyNotReadOnly(sql)).toBeUndefined();
  for (const { dialect } of ENGINES) expect(whyRefused(sql, dialect)).toBeUndefined();
});

test("a variant is held to the rules of the engine that gets it", () => {
  const variants = [{ engine: "spark", layout: "b", sql: "SELECT reflect('java.lang.System', 'gc')" }];
  const queries = [{ name: "q", sql: "SELECT 1", parameters: {}, variants }];
  const scenario = { queries, layouts: [{ name: "a" }, { name: "b" }] };
  expect(() => refuseQueries(scenario, engine("spark"))).toThrow(/"q" is not read-only on spark: it calls reflect/);
  expect(() => refuseQueries(scenario, engine("duckdb"))).not.toThrow();
});

test("every table function and side effect in DuckDB's catalog is refused, or known to be harmless", async () => {
  const describes =
    /^(duckdb_|pragma_|icu_|pg_timezone|sql_|test_|current_|check_peg|which_secret$|stats$|vector_type$)/;
  const computes = /^(range|generate_series|repeat|unnest|json_each|json_tree|histogram|summary|query_table|seq_scan)/;
  // `glob` is an operator too, and finds no file on a confined connection.
  const others = /^(random|(gen_random_)?uuid(v\d)?|error|sleep_ms|currval|glob)$/;
  using duck = await Duck.open();
  const names = await duck.rows(
    "SELECT DISTINCT function_name FROM duckdb_functions() WHERE has_side_effects OR function_type LIKE 'table%'",
  );
  const allowed = names.flat().filter((name) => !whyNotReadOnly(`SELECT ${name}()`));
  expect(allowed).toContain("range");
  expect(allowed.filter((name) => ![describes, computes, others].some((kind) => kind.test(name)))).toEqual([]);
});

test("DuckDB's logging is refused before DuckDB reads the query or the derived column", async () => {
  const logging = "SELECT 1 FROM enable_logging(storage = 'file', storage_path = 'log')";
  const folder = tempFolder({
    "t.csv": "id\n1\n",
    "s.yaml": `dataset: { files: { t: t.csv } }
queries: { q: { sql: "${logging}, t" } }
layouts: { a: { tables: { t: { columns: { x: "${logging}" } } } } }`,
  });
  const { code, stderr } = await cli(["run", join(folder, "s.yaml"), "--engine", "duckdb", "--out", join(folder, "o")]);
  expect([code, stderr.match(/it calls enable_logging/g)?.length]).toEqual([2, 2]);
});
