import { describe, expect, test } from "vitest";
import { splitColumns, withDeclaredLayout } from "../../../src/advisor/tables/declared-layout.ts";
import { partitionChoices, sortKeyFor, whyNotHashKey } from "../../../src/advisor/tables/design-rules.ts";
import { PLAIN_TABLE } from "../../../src/advisor/tables/tables.ts";
import { adviceDdl } from "../../../src/advisor/verification/advice-ddl.ts";
import { readDdl } from "../../../src/engines/ddl/read-ddl.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { STARROCKS } from "../../engines/ddl/samples.ts";

const known = (ddl) =>
  readDdl(ddl, "t.sql").map((declared) => {
    const { name, database, columns } = declared;
    return withDeclaredLayout({ ...PLAIN_TABLE, name, database, ...splitColumns(columns) }, declared, []);
  });

/** `changes` are for the first table, or by name. */
function scriptFor(engine, ddl, changes) {
  const tables = known(ddl);
  const recommendations = tables.flatMap(({ name, current }, index) =>
    [changes].flat()[index] ? { table: name, arrangement: { ...current, ...[changes].flat()[index] } } : [],
  );
  return adviceDdl({ recommendations, settings: {} }, tables, engine);
}
const live = (script) =>
  script
    .replace(/^(--|\/\* Step).*\n/gm, "")
    .replace(/\s+/g, " ")
    .trim();
const swaps = (script) => script.match(/(?<=^-- {3}).*/gm);

test("the statement is the user's, but for its name and the advised clauses", () => {
  const script = scriptFor(starrocks, STARROCKS, { hash: ["day"], buckets: 6, sort: ["ID"], colocate: "by_day" });
  expect(script).toContain(
    STARROCKS.replace("`orders`", "`orders__advised`")
      .replace("HASH(`id`) BUCKETS 12", "HASH (`day`) BUCKETS 6")
      .replace("ORDER BY(`price`)", "ORDER BY (`id`)")
      .replace('"by_id"', '"by_day"'),
  );
  expect(swaps(script)).toEqual([
    "ALTER TABLE `orders` SWAP WITH `orders__advised`;",
    "ALTER TABLE `orders__advised` RENAME `orders__before`;",
  ]);
});

test.each([starrocks, doris, spark, postgres])("on $name, nothing that runs alters a table", (engine) => {
  const script = scriptFor(engine, 'CREATE TABLE shop."t\nDROP TABLE y" (a INT, "x\nDROP TABLE y" JSON)', {
    hash: ["a"],
    buckets: 2,
  });
  const statements = live(script).replace(/`.*?`|".*?"/g, "");
  expect(statements).toMatch(/(CLUSTERED BY|HASH) \(\)/);
  expect(statements).not.toMatch(/\b(DROP|ALTER|TRUNCATE)\b/);
  expect(swaps(script).join()).toContain("ALTER TABLE");
});

test.each([starrocks, doris, spark, postgres])("on $name, a count of the table follows the swap", (engine) => {
  const script = scriptFor(engine, "CREATE TABLE s.t (a INT)", { hash: ["a"], buckets: 2 });
  expect(script).toMatch(/must equal current_rows.*ALTER.*\nSELECT count\(\*\) AS final_rows FROM .s.\..t.;\n$/s);
});

test("no statement begins with a line comment, and no name is in a block comment", () => {
  const script = scriptFor(starrocks, "CREATE TABLE `a*/b` (a INT) USING orc", { hash: ["a"], buckets: 2 });
  for (const each of [script, script.replace(/^-- {3}/gm, "")]) expect(each).not.toMatch(/(^|\n[^-\n].*;\n)\s*--/);
  expect(script.match(/^\/\*.*/gm)).toEqual(["/* Step 1 */", "/* Step 2 */"]);
});

describe("on StarRocks", () => {
  const clicks = `CREATE TABLE web.clicks (at DATETIME, id BIGINT AUTO_INCREMENT, j JSON, k INT AS j->'k')
    PARTITION BY date_trunc('day', at) DISTRIBUTED BY RANDOM PROPERTIES ("bucket_size" = "1", "partition_live_number" = "60");
    CREATE INDEX i ON web.clicks (id) USING BITMAP;`;

  test("a wider unit keeps as much history, and generated columns are not copied", () => {
    const script = scriptFor(starrocks, clicks, { hash: ["id"], buckets: 4, partition: { column: "at", by: "month" } });
    expect(live(script)).toContain(
      "INDEX i (id) USING BITMAP ) PARTITION BY date_trunc('month', `at`) DISTRIBUTED BY HASH (`id`) BUCKETS 4 " +
        'PROPERTIES ( "partition_live_number" = "4" ); INSERT INTO `web`.`clicks__advised` (`at`, `id`, `j`) SELECT',
    );
    expect(script).toContain("The counter of clicks.id starts anew");
  });

  const grouped = (name, group) =>
    `CREATE TABLE ${name} (a INT) DISTRIBUTED BY HASH(a) BUCKETS 4 ${group ? `PROPERTIES ("colocate_with" = "${group}")` : ""};`;

  test("a key of a type that no design has stays when the bucket count changes, and the group ends", () => {
    const script = scriptFor(starrocks, grouped("t", "g").replace("INT", "LARGEINT"), { buckets: 8 });
    expect(live(script)).toContain("(a LARGEINT) DISTRIBUTED BY HASH (`a`) BUCKETS 8; INSERT");
  });

  test("long names that begin alike get copies of their own", () => {
    const ddl = ["a", "b"].map((end) => grouped("t".repeat(55) + end)).join("");
    const created = scriptFor(starrocks, ddl, [{ buckets: 8 }, { buckets: 8 }]).match(/CREATE TABLE \S+/g);
    expect(new Set(created).size).toBe(2);
  });

  test("the unit stays where a condition drops partitions", () => {
    const [table] = known(clicks.replace("partition_live_number", "partition_retention_condition"));
    expect(partitionChoices(table, starrocks)).toEqual([]);
  });

  test("a table that only joins a group is not copied", () => {
    const script = scriptFor(starrocks, grouped("t") + grouped("u", "g"), { colocate: "g" });
    expect([live(script), swaps(script)]).toEqual([
      "SELECT count(*) AS final_rows FROM `t`;",
      ['ALTER TABLE `t` SET ("colocate_with" = "g");'],
    ]);
  });

  test("dynamic partitions in a group state their bucket count", () => {
    const ddl = `CREATE TABLE t (d DATE) PARTITION BY RANGE(d) () DISTRIBUTED BY RANDOM PROPERTIES ("dynamic_partition.time_unit" = "DAY")`;
    expect(scriptFor(starrocks, ddl, { hash: ["d"], buckets: 5, colocate: "g" })).toContain(
      '"dynamic_partition.buckets" = "5"',
    );
  });

  test("a group that gets other buckets gets another name, as the old tables are still in it", () => {
    const script = scriptFor(starrocks, grouped("t", "g") + grouped("u", "g"), [{ buckets: 8 }, { buckets: 8 }]);
    expect(script.match(/(?<="colocate_with" = ).*/g)).toEqual(['"g_2"', '"g_2"']);
  });

  test("a materialized view is refreshed, and one on a swapped table is made active again", () => {
    const view = "CREATE MATERIALIZED VIEW m DISTRIBUTED BY HASH(a) BUCKETS 2 REFRESH MANUAL AS SELECT a FROM t";
    const script = scriptFor(starrocks, grouped("t") + view, [{ buckets: 8 }, { buckets: 6 }]);
    expect(live(script)).toContain(
      "CREATE MATERIALIZED VIEW `m__advised` DISTRIBUTED BY HASH (`a`) BUCKETS 6 REFRESH MANUAL AS SELECT a FROM t; REFRESH MATERIALIZED VIEW `m__advised` WITH SYNC MODE;",
    );
    expect(swaps(script)).toContain("ALTER MATERIALIZED VIEW `m` ACTIVE;");
  });

  test("a statement of another engine gives only its columns", () => {
    const script = scriptFor(
      starrocks,
      "CREATE TABLE t (a INT, m MAP<INT, INT>, d DATE) USING orc PARTITIONED BY (d)",
      { hash: ["a"] },
    );
    expect(live(script)).toContain(
      "( `a` INT NULL, `d` DATE NULL ) DUPLICATE KEY (`a`) PARTITION BY (`d`) DISTRIBUTED BY HASH (`a`);",
    );
    expect(script).toContain("t lacks the columns m.");
  });
});

describe("on Doris", () => {
  test("an aggregate table keeps its model, with the new sort key first", () => {
    const ddl =
      "CREATE TABLE t (d DATE, p INT, b BITMAP BITMAP_UNION) AGGREGATE KEY(d, p) DISTRIBUTED BY HASH(d) BUCKETS 2";
    expect(live(scriptFor(doris, ddl, { hash: ["p"], sort: ["p"] }))).toContain(
      "( `p` INT, `d` DATE, `b` BITMAP BITMAP_UNION ) AGGREGATE KEY (`p`, `d`) DISTRIBUTED BY HASH (`p`) BUCKETS 2; " +
        "INSERT INTO `t__advised` (`d`, `p`, `b`) SELECT `d`, `p`, `b` FROM `t`;",
    );
  });

  test("dynamic partitions get the new count and their past, and a STRING key becomes a VARCHAR", () => {
    const ddl = `CREATE TABLE t (d DATE, s STRING NOT NULL) DUPLICATE KEY(d) PARTITION BY RANGE(d) () DISTRIBUTED BY HASH(d) BUCKETS 2
      PROPERTIES ("dynamic_partition.time_unit" = "DAY", "dynamic_partition.start" = "-9", "dynamic_partition.buckets" = "2")`;
    const script = live(scriptFor(doris, ddl, { hash: ["s"], buckets: 5 }));
    expect(script).toContain("`s` VARCHAR(65533) NOT NULL");
    expect(script).toContain(
      '"dynamic_partition.buckets" = "5", "dynamic_partition.create_history_partition" = "true" )',
    );
  });
});

test("on Spark the partitions stay, and the new table is not written into the old one's folder", () => {
  const ddl =
    "CREATE EXTERNAL TABLE s.t (a INT, d DATE) USING parquet PARTITIONED BY (d) LOCATION 's3://b/t' TBLPROPERTIES ('x' = 'y')";
  expect(live(scriptFor(spark, ddl, { hash: ["a"], buckets: 2, sort: ["a"] }))).toContain(
    "CREATE TABLE `s`.`t__advised` (a INT, d DATE) USING parquet PARTITIONED BY (d) CLUSTERED BY (`a`) SORTED BY (`a`) INTO 2 BUCKETS " +
      "TBLPROPERTIES ('x' = 'y'); INSERT INTO `s`.`t__advised` (`a`, `d`) SELECT /*+ REPARTITION(2, `a`) */ `a`, `d` FROM `s`.`t`;",
  );
});

test("on PostgreSQL each bucket has the table's own partitions", () => {
  const ddl =
    "CREATE TABLE s.t (a int, c text) PARTITION BY LIST (c); CREATE TABLE s.x PARTITION OF s.t FOR VALUES IN ('x', 'y')";
  expect(live(scriptFor(postgres, ddl, { hash: ["a"], buckets: 1 })).replaceAll('"', "")).toContain(
    "CREATE TABLE s_advised.t (LIKE s.t INCLUDING ALL) PARTITION BY HASH (a); " +
      "CREATE TABLE s_advised.t__b0of1 PARTITION OF s_advised.t FOR VALUES WITH (MODULUS 1, REMAINDER 0) PARTITION BY LIST (c); " +
      "CREATE TABLE s_advised.t__b0of1__r0of1 PARTITION OF s_advised.t__b0of1 FOR VALUES IN ('x', 'y');",
  );
});

test("only designs that the engine accepts are offered", () => {
  const [aggregate, folders, indexed, plain] = known(`
    CREATE TABLE a (d DATE, p INT, n INT SUM) AGGREGATE KEY(d, p) PARTITION BY date_trunc('day', d) DISTRIBUTED BY HASH(d);
    CREATE TABLE f (p INT, d DATE) USING parquet PARTITIONED BY (d);
    CREATE TABLE i (p int PRIMARY KEY, q int); CREATE UNIQUE INDEX ON i USING btree (q);
    CREATE TABLE p (at DATETIME NOT NULL, d DATE) DISTRIBUTED BY RANDOM`);
  const refused = (table, column) => whyNotHashKey(table, [column]) !== undefined;
  expect([
    refused(aggregate, "p"),
    refused(aggregate, "n"),
    refused(folders, "p"),
    refused(folders, "d"),
    refused(indexed, "p"),
  ]).toEqual([false, true, false, true, true]);
  expect([sortKeyFor(aggregate, ["p"]), sortKeyFor(aggregate, ["n"]), sortKeyFor(folders, ["d"])]).toEqual([
    ["p", "d"],
    undefined,
    undefined,
  ]);
  const choices = (table, engine) => partitionChoices(table, engine).map(({ column, by }) => `${column} ${by}`);
  expect(choices(aggregate, starrocks)).toEqual(["d month", "d year"]);
  expect(choices(plain, doris)).toEqual(["at hour", "at day", "at month", "at year"]);
  expect(choices(plain, spark)).toEqual([]);
});

test.each([
  ["USING org.apache.spark.sql.jdbc OPTIONS (dbtable 't')", "t is stored as org.apache.spark.sql.jdbc,"],
  ["USING bigquery OPTIONS (table 'd.t')", "t is stored as bigquery,"],
  ['ENGINE=olap PROPERTIES ("host" = "fe", "password" = "x")', "t is an external table"],
  ["DISTRIBUTED BY RANDOM; ALTER TABLE t ADD COLUMN b INT", "alters the columns of t"],
])("a table with %s is not copied", (rest, reason) => {
  expect(whyNotHashKey(known(`CREATE TABLE t (a INT) ${rest}`)[0], ["a"])).toContain(reason);
});
