import { expect, test } from "vitest";
import { readDefinition } from "../../src/engines/definition.ts";

test("Spark's form", () => {
  const sql =
    "CREATE TABLE spark_catalog.db.t (\n  `a, b` INT,\n  c DECIMAL(7,2))\nUSING parquet\nCLUSTERED BY (`a, b`, c)\nSORTED BY (c)\nINTO 6 BUCKETS";
  expect(readDefinition(sql)).toEqual({
    name: "t",
    columns: [
      { name: "a, b", type: "INT" },
      { name: "c", type: "DECIMAL" },
    ],
    hash: ["a, b", "c"],
    group: null,
  });
});

test("StarRocks' and Doris' form", () => {
  const sql = `CREATE TABLE \`t\` (\n  \`k\` bigint(20) NULL COMMENT "BY HASH(x)"\n) ENGINE=OLAP\nDUPLICATE KEY(\`k\`)
    DISTRIBUTED BY HASH(\`k\`) BUCKETS 3\nPROPERTIES (\n"colocate_with" = "g1",\n"replication_num" = "1"\n);`;
  expect(readDefinition(sql)).toEqual({
    name: "t",
    columns: [{ name: "k", type: "BIGINT" }],
    hash: ["k"],
    group: "g1",
  });
  expect(readDefinition(sql.replace("HASH(`k`)", "RANDOM")).hash).toEqual([]);
  expect(readDefinition("")).toBeUndefined();
});
