import { traceMovement } from "../../../src/advisor/movement/trace-movement.ts";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { statedTables } from "../stated-tables.ts";

const NODES = 3;
const TYPES = { INT: "INTEGER", "VARCHAR(16)": "VARCHAR", "VARCHAR(32)": "VARCHAR" };

/** A column is a BIGINT unless `types` says otherwise. Its values count up from 0, and a text has 12 bytes. */
export const tablesOf = (tables) =>
  statedTables(
    Object.entries(tables).map(([name, { rows, distinct, types = {} }]) => ({
      name,
      rows,
      storedBytes: rows * 40,
      columns: Object.keys(distinct).map((name) => ({ name, type: TYPES[types[name]] ?? "BIGINT" })),
      statistics: Object.fromEntries(
        Object.entries(distinct).map(([name, count]) => [
          name,
          { distinct: count, nullShare: 0, range: [0, count - 1], meanBytes: 12 },
        ]),
      ),
    })),
  );

/**
 * Reads a layout such as "sales(item,ticket) 9 grouped partitioned; backs()". By default a table has 48 random buckets,
 * no colocation group, and one partition in place of 12 by day.
 */
export function placementsOf(layout) {
  const placementOf = (table) => {
    const [, key = "", options = ""] = new RegExp(`\\b${table}\\((.*?)\\)([^;]*)`).exec(layout) ?? [];
    return {
      key: key ? key.split(",") : [],
      buckets: Number(/\d+/.exec(options) ?? 48),
      group: options.includes("grouped") ? "g" : null,
      partitions: options.includes("partitioned") ? { columns: ["day"], count: 12 } : { columns: [], count: 1 },
      sort: [],
      rewritten: true,
    };
  };
  const known = new Map();
  return (table) => known.get(table) ?? known.set(table, placementOf(table)).get(table);
}

/** Each as "OPERATOR KIND TABLE…", with the tables whose columns are its keys. */
export async function predictedExchanges(sql, tables, placements, coresEach) {
  const plan = await planQuery(sql, tables.list, null);
  const cluster = { nodes: NODES, cores: NODES * coresEach };
  const { steps } = await traceMovement(plan, tables, doris.bucketing.advice.movement, cluster);
  return steps
    .flatMap((step) => step.at(placements))
    .map(({ operator, kind, from }) => [operator, kind, ...from.map(({ table }) => table)].join(" "));
}

/** Whether they pair off. A planned exchange names every table beneath it, so it may name more than its prediction. */
export function agree([first, ...rest], planned) {
  if (first === undefined) return planned.length === 0;
  const fits = (exchange) => first.split(" ").every((word) => exchange.split(" ").includes(word));
  return planned.some((exchange, index) => fits(exchange) && agree(rest, planned.toSpliced(index, 1)));
}
