import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Duck, quoteString } from "../../src/common/duckdb.ts";
import { cli, testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const folder = tempFolder({
  "ids-1.csv": "Id,note\n1,a\n2,b\n3,c\n4,d\n",
  "ids-2.csv": "Id,note\n5,e\n6,f\n7,g\n8,h\n",
  "names.csv": "ann,red\nbob,blue\ncy,green\n",
  "dates.csv": "id,day\n1,01/02/2024\n",
  "header.csv": "id,note\n",
  "codes.tsv": "code\tday\n007\t2024-01-31\n007\t2024-01-31\n7\t\n\t2024-02-01\n",
});
const [ids, codes, typed, empty] = ["ids-*.csv", "codes.tsv", "typed.parquet", "empty.parquet"].map((name) =>
  join(folder, name),
);
{
  using duck = await Duck.open();
  const row = `SELECT true AS flag, -1.50::DECIMAL(7,2) AS "a,b", TIMESTAMP '2024-01-31 01:02:03.5' AS moment, 0.5::DOUBLE AS ratio`;
  await duck.run(`COPY (${row}) TO ${quoteString(typed)}`);
  await duck.run(`COPY (${row} LIMIT 0) TO ${quoteString(empty)}`);
}

const skew = (files, line) => cli(["skew", ...files, "--buckets", "5", "--engine", "doris", ...line.split(" ")]);
const json = async (files, line) => JSON.parse((await skew(files, `${line} --json`)).stdout);

test("hashes a text file's column at the stated width, and says when it assumed one", async () => {
  expect(await json([ids], "--key id --type id=int")).toMatchObject({
    bucketRows: [1, 4, 0, 1, 2],
    key: [{ name: "Id", type: "INTEGER", assumed: false }],
    distinct: 8,
    maxOverMean: 2.5,
  });
  expect((await json([ids], "--key id --type id=bigint")).bucketRows).not.toEqual([1, 4, 0, 1, 2]);
  const { stdout } = await skew([ids], "--key id");
  expect(stdout).toMatch(/Id \w+ \(assumed\)/);
  expect(stdout).toContain("Id=TYPE");
  expect(readdirSync(join(testCache, "work"))).toEqual([]);
});

test("says when a header is a guess", async () => {
  expect((await skew([join(folder, "names.csv")], "--key ann")).stderr).toMatch(
    /is a guess: "ann,red"\. If that is a row, add a line of names above it/,
  );
  expect((await skew([ids], "--key id")).stderr).not.toContain("is a guess");
});

test("counts a composite key with NULLs", async () => {
  const result = await json([codes], "--key code,day");
  expect(result).toMatchObject({ rows: 4, distinct: 3, nullShare: 0.5 });
  expect(result.top.map(({ value }) => value)).toEqual([
    ["007", "2024-01-31"],
    [null, "2024-02-01"],
    ["7", null],
  ]);
});

test("takes Parquet's own types, and shows values as they are", async () => {
  const { key, top } = await json([typed], "--key flag,moment --key a,b");
  expect(key.map(({ assumed }) => assumed)).toEqual([false, false, false]);
  expect(top[0].value).toEqual(["true", "2024-01-31 01:02:03.5", "-1.50"]);
});

test("finds the hot customer of a generated table", async () => {
  const line = "--table store_sales --scale 0.01 --skew customer=0.4 --key ss_customer_sk";
  const { culprit, cause, verdict } = await json([], line);
  expect([verdict, cause, culprit.value]).toEqual(["skewed", "hot-value", ["1"]]);
  expect(culprit.share).toBeCloseTo(0.4, 1);
  expect((await skew([], line)).stdout).toContain("The key is skewed");
});

test.each([
  [[codes], "--key cod", 'Did you mean "code"?'],
  [[codes], "--key code,CODE", "twice"],
  [[codes], "--key code --type code=BLOB", "not a type"],
  [[codes], "--key code --type code", "COLUMN=TYPE"],
  [[codes], "--key code --engine duckdb", "duckdb"],
  [[codes], "--key code --scale 10", "--scale is for a generated table"],
  [[typed], "--key ratio", "cannot bucket by the DOUBLE column ratio"],
  [[empty], "--key flag", "no rows"],
  [[join(folder, "none.csv")], "--key id", "no file"],
  [[join(folder, "header.csv")], "--key id", "--type COLUMN=TYPE"],
  [[join(folder, "dates.csv")], "--key id", "--type COLUMN=TYPE"],
  [[], "--key id", "--table"],
  [[], "--table item --scale 0.01 --key i_item_sk --type i_item_sk=TINYINT", "does not fit"],
])("refuses bad input %#", async (files, line, cause) => {
  expect(await skew(files, line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
