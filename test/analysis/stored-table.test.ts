import { expect, test } from "vitest";
import { storedTable } from "../../src/analysis/explain-query.ts";

const read = (definition) => storedTable({ name: "t", definition, groupStable: true })[0];

test("Spark's form", () => {
  const sql =
    "CREATE TABLE spark_catalog.db.t (\n  `a, b` INT,\n  c DECIMAL(7,2))\nUSING parquet\nCLUSTERED BY (`a, b`, c)\nSORTED BY (c)\nINTO 6 BUCKETS";
  expect(read(sql)).toEqual({
    name: "t",
    storedAs: "t",
    columns: [
      { name: "a, b", type: "INT" },
      { name: "c", type: "DECIMAL" },
    ],
    hash: ["a, b", "c"],
    colocation: null,
  });
});

test("StarRocks' and Doris' form", () => {
  const sql = `CREATE TABLE \`t\` (\n  \`k\` bigint(20) NULL COMMENT "BY HASH(x)"\n) ENGINE=OLAP\nDUPLICATE KEY(\`k\`)
    DISTRIBUTED BY HASH(\`k\`) BUCKETS 3\nPROPERTIES (\n"colocate_with" = "g1",\n"replication_num" = "1"\n);`;
  expect(read(sql)).toEqual({
    name: "t",
    storedAs: "t",
    columns: [{ name: "k", type: "BIGINT" }],
    hash: ["k"],
    colocation: { group: "g1", stable: true },
  });
  expect(read(sql.replace("HASH(`k`)", "RANDOM")).hash).toEqual([]);
});

test.each([null, "", "CREATE TABLE t (a INT", "CREATE TABLE t (`a INT)"])("%j defines no table", (definition) => {
  expect(read(definition)).toBeUndefined();
});
