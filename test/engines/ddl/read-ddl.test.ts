import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../src/common/errors.ts";
import { readDdl } from "../../../src/engines/ddl/read-ddl.ts";
import { DORIS, POSTGRESQL, SPARK, STARROCKS } from "./samples.ts";

const read = (text) =>
  readDdl(text, "t.sql").map(({ place: _, columns, ...table }) => ({
    ...table,
    columns: columns.map(({ name, type }) => `${name} ${type ?? "other"}`),
  }));

test("StarRocks", () => {
  expect(read(STARROCKS)).toMatchObject([
    {
      name: "orders",
      database: null,
      columns: ["day DATE", "id BIGINT", "price DECIMAL(7,2)", "tags other", "Größe VARCHAR"],
      mergeKey: { columns: ["day", "id"], aggregates: false },
      hash: ["id"],
      buckets: 12,
      colocate: "by_id",
      sort: ["price"],
      partitioning: { count: 3, ranges: { column: "day", bounds: ["2024-02-01", "2024-03-01"] } },
      replicas: 3,
    },
  ]);
});

test("Doris", () => {
  expect(read(DORIS)).toMatchObject([
    {
      columns: ["at TIMESTAMP", "user other", "site INTEGER", "hits BIGINT"],
      mergeKey: { aggregates: true },
      buckets: undefined,
      sort: ["at", "user", "site"],
      partitioning: { count: null, terms: [{ column: "at", days: 30.44 }] },
      replicas: 2,
    },
  ]);
});

test("Spark, also with Hive's partition columns", () => {
  const expected = {
    database: "shop",
    columns: ["key BIGINT", "extra other", "note VARCHAR", "region VARCHAR"],
    hash: ["KEY"],
    buckets: 8,
    sort: ["note"],
    partitioning: { count: null, terms: [{ column: "region" }] },
  };
  expect(read(SPARK)).toMatchObject([expected]);
  expect(read(SPARK.replace(",\n  region STRING", "").replace("(region)", "(region STRING)"))).toMatchObject([
    expected,
  ]);
});

test("PostgreSQL", () => {
  expect(read(POSTGRESQL)).toMatchObject([
    {
      name: "Events",
      columns: ["id INTEGER", "path VARCHAR", "amount DECIMAL(12,2)", "weight DOUBLE", "seen TIMESTAMP", "ids other"],
      mergeKey: undefined,
      partitioning: { count: 2 },
    },
  ]);
});

test.each([
  [
    "a table",
    (sql) =>
      `mysql> show create table t;\n+--+--+\n| Table | Create Table |\n+--+--+\n| t | ${sql} |\n+--+--+\n1 row in set (0.00 sec)`,
  ],
  ["a vertical row", (sql) => `*** 1. row ***\n       Table: t\nCreate Table: ${sql}\n1 row in set`],
  ["batch output", (sql) => `Table\tCreate Table\nt\t${sql.replaceAll("\n", "\\n")}`],
  ["Beeline's box", (sql) => `+----+\n| createtab_stmt |\n+----+\n${sql.replace(/.+/g, "| $&   |")}\n+----+`],
  ["a typed statement", (sql) => `mysql> ${sql.replaceAll("\n", "\n    -> ")}`],
  ["coloured text", (sql) => sql.replace(/\b[A-Z]{4,}\b/g, "\x1b[32m$&\x1b[0m")],
  ["Markdown", (sql) => `# Today's tables\n\`\`\`sql\n${sql}\n\`\`\``],
])("pasted as %s", (_, paste) => {
  const statements = [SPARK, STARROCKS, DORIS];
  expect(read(statements.map(paste).join("\n"))).toEqual(statements.flatMap(read));
});

test("refuses what is cut off or too wide, with its line", () => {
  expect(() => read(`\n\n${DORIS.slice(0, 40)}`)).toThrow("t.sql:3: A bracket in the table visits is not closed");
  expect(() => read(`Here's one:\n${DORIS}`)).toThrow("t.sql:1: A quote is not closed");
  expect(() => read(`CREATE TABLE t (${"a int,".repeat(10_001)})`)).toThrow("over 10000 columns");
  expect(() => read(`CREATE TABLE t ${"(".repeat(50_000)}`)).toThrow("not closed");
});

test("any quoted name comes back as it was", () => {
  const name = fc.string({ unit: fc.constantFrom(..."aZ9 ,;()<>'\"`\\-|#é日"), minLength: 1 });
  fc.assert(
    fc.property(name, name, (table, column) => {
      const [t, c] = [table, column].map((each) => `\`${each.replaceAll("`", "``")}\``);
      const sql = `CREATE TABLE ${t} (${c} int) DISTRIBUTED BY HASH(${c}) BUCKETS 2`;
      expect(read(sql)).toMatchObject([{ name: table, columns: [`${column} INTEGER`], hash: [column], buckets: 2 }]);
    }),
    { seed: 1 },
  );
});

test("a damaged statement is read or refused, and never crashes", () => {
  const damage = [fc.constantFrom(STARROCKS, DORIS, SPARK, POSTGRESQL), fc.nat(700), fc.nat(60), fc.string()];
  fc.assert(
    fc.property(...damage, (sql, at, length, text) => {
      try {
        for (const { columns } of read(sql.slice(0, at) + text + sql.slice(at + length)))
          expect(columns).not.toEqual([]);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a partition on a nested expression is not understood, and a bare DECIMAL keeps its fractions", () => {
  const ddl = "CREATE TABLE t (d STRING, a DECIMAL, b DECIMALV3) PARTITION BY date_trunc('day', str2date(d, '%Y%m%d'))";
  expect(read(ddl)).toMatchObject([
    { columns: ["d VARCHAR", "a DECIMAL(38,9)", "b DECIMAL(38,9)"], partitioning: { terms: null } },
  ]);
});
