import { readFileSync } from "node:fs";
import { parse as parseCsv } from "csv-parse/sync";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { traceMovement } from "../../../src/advisor/movement/trace-movement.ts";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { openTables } from "../../../src/advisor/tables/open-tables.ts";
import { movement } from "../../../src/engines/spark/movement.ts";
import { tempFolder } from "../../support/folders.ts";

// measured.csv is five columns of the results.csv of
// `npm run bench -- test/advisor/movement/calibration.yaml --engine spark --scale 0.1 --rounds 0`, on two cores.
const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const scenario = parse(read("calibration.yaml"));
const measured = parseCsv(read("measured.csv"), { columns: true });
const maxBytes = scenario.settings.spark["spark.sql.autoBroadcastJoinThreshold"];
const rules = { ...movement, broadcast: { ...movement.broadcast, maxBytes } };

const tables = await openTables(
  { kind: "generator", scale: 0.1, seed: 42 },
  {
    names: [["store_sales"], ["store_returns"], ["item"], ["customer"], ["date_dim"]],
    cacheFolder: tempFolder(),
    signal: new AbortController().signal,
    update() {},
  },
);
afterAll(() => tables[Symbol.asyncDispose]());

/** By query and layout: the bytes predicted and the bytes measured. */
const moved = Object.fromEntries(
  await Promise.all(
    Object.entries(scenario.queries).map(async ([query, { sql }]) => {
      const { steps } = await traceMovement(await planQuery(sql, tables.list, null), tables, rules, {
        nodes: 1,
        cores: 2,
      });
      const layouts = measured
        .filter((row) => row.query === query)
        .map(({ layout, shuffle_bytes, broadcast_bytes }) => {
          const placements = (name) => {
            const table = scenario.layouts[layout].tables?.[name];
            return (
              table && {
                key: table.hash,
                buckets: table.buckets,
                group: null,
                partitions: { columns: [], count: 1 },
                sort: [],
                rewritten: true,
              }
            );
          };
          const predicted = steps.flatMap((step) => step.at(placements)).reduce((sum, { bytes }) => sum + bytes, 0);
          return [layout, { predicted, real: Number(shuffle_bytes) + Number(broadcast_bytes) }];
        });
      return [query, Object.fromEntries(layouts)];
    }),
  ),
);

const cases = measured.map(({ query, layout }) => ({ name: `${query} ${layout}`, ...moved[query][layout] }));

const KNOWN_MISSES = [
  // A table lies so near the broadcast threshold that Spark's own files fall on the other side of it.
  ...["baskets plain", "baskets by-item", "baskets by-customer", "balance by-customer"],
  // Few rows, so each of 200 partitions' blocks is mostly overhead.
  ...["best plain", "best by-customer", "buyers by-customer"],
];

test("the bytes moved are within a factor of two of Spark's, but for the documented misses", () => {
  const misses = cases.filter(({ predicted, real }) => predicted > 2 * real || real > 2 * predicted);
  expect(cases).toHaveLength(45);
  expect(KNOWN_MISSES).toEqual(expect.arrayContaining(misses.map(({ name }) => name)));
});

test.each(["by-item", "by-customer"])("the saving of %s over all queries is within a factor of 1.25", (layout) => {
  const saved = (figure) =>
    Object.values(moved).reduce((sum, each) => sum + each.plain[figure] - each[layout][figure], 0);
  expect(Math.abs(Math.log(saved("predicted") / saved("real")))).toBeLessThan(Math.log(1.25));
});
