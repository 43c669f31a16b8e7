import { expect, test } from "vitest";
import { Duck } from "../../../src/common/duckdb.ts";
import { loadStatements } from "../../../src/engines/duckdb/duckdb-sql.ts";

test("a partition with no bounds, as by month over one month's data, loads whole", async () => {
  using duck = await Duck.open();
  const source = "(SELECT range AS day, 0 AS file_index, range AS file_row_number FROM range(3))";
  for (const sql of loadStatements({ name: "t", partition: { column: "day", bounds: [] } }, source))
    await duck.run(sql);
  expect(await duck.rows("SELECT count(*) FROM t")).toEqual([["3"]]);
});
