import { expect, test } from "vitest";
import { InputError } from "../../src/common/errors.ts";
import { originSql, parseTableName } from "../../src/dataset/server-rows.ts";
import { dialect } from "../../src/engines/mpp/dialect.ts";
import { layoutType } from "../../src/engines/table-reader.ts";

test("a source's name stays a name", () => {
  const from = parseTableName('hive."a.b".`x``; DROP TABLE y`');
  expect(from).toEqual(["hive", "a.b", "x`; DROP TABLE y"]);
  expect(originSql({ from, columns: [{ name: "a`b", type: "DATE" }] }, dialect)).toBe(
    "SELECT `a``b`\nFROM `hive`.`a.b`.`x``; DROP TABLE y`",
  );
});

test.each(["orders", "a.b c", "a.b;", "a..b", "a.b--c", "a.b-c", "a.``", "parquet.`/data/x`"])("refuses %s", (name) => {
  expect(() => parseTableName(name)).toThrow(InputError);
});

test.each([
  ["int(11)", "INTEGER"],
  ["bigint(20)", "BIGINT"],
  ["tinyint(4)", "TINYINT"],
  ["tinyint(1)", "BOOLEAN"],
  ["DECIMALV3(9, 2)", "DECIMAL(9,2)"],
  ["varchar(65533)", "VARCHAR"],
  ["text", "VARCHAR"],
  ["datetime(6)", "TIMESTAMP"],
  ["timestamp_ntz", "TIMESTAMP"],
  ["largeint(40)", undefined],
  ["decimal(76,2)", undefined],
  ["array<int>", undefined],
  ["string collate UTF8_LCASE", undefined],
])("%s is held as %s", (spelling, type) => {
  expect(layoutType(spelling)).toBe(type);
});
