import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { agree, placementsOf, predictedExchanges, tablesOf } from "./doris-plans.ts";

// Recorded from the FE that test/engines/doris/recordings.ts describes, which was told the statistics in this file.
const recorded = parse(readFileSync(new URL("../../engines/doris/recorded/exchanges.yaml", import.meta.url), "utf8"));
const tables = tablesOf(recorded.tables);

/** Where the advisor is known to differ: a part of the statement, with $ for its end, and the layouts. */
const DIFFERENCES = [
  // A negligible broadcast is not taken to depend on the layout.
  ["s JOIN items", "sales(item)", "sales(item) grouped; items(item) grouped"],
  ["s LEFT JOIN items", "sales(item)"],
  ["s.paid, t.city FROM sales s JOIN stores t ON s.store = ", "sales(store)"],
  // The FE's costs choose the side that moves, the join order, or a grouping before the join.
  ["backs b WHERE EXISTS", "sales(ticket); backs(ticket)"],
  ["backs b WHERE NOT EXISTS", "sales(ticket); backs(ticket)"],
  ["SELECT s.total, b.total", "sales(ticket)"],
  ["t.store JOIN backs", "sales(ticket) 9"],
  ["INTERSECT", "random", "sales(ticket)"],
  // It shuffles by fewer keys, so that the next operator needs no shuffle.
  ["max(total)", "random"],
  ["LEFT JOIN buyers y", "random"],
  // Exactly at its threshold for sets of values.
  ["count(DISTINCT store), count(DISTINCT day)", "random", "sales(ticket)", "sales(item)"],
  // Every reader of a CTE shuffles it, and ungrouped DISTINCT aggregates become such readers.
  ["WITH t AS", "random", "sales(ticket)"],
  ["SELECT count(DISTINCT ticket), count", "random", "sales(ticket)", "sales(item)"],
  // It repeats an exchange that the advisor counts once.
  ["sales b ON a.ticket = b.ticket$", "random"],
];

test.each(Object.keys(recorded.statements))("Doris plans the predicted exchanges: %s", async (sql) => {
  const differing = [];
  for (const [layout, planned] of Object.entries(recorded.statements[sql])) {
    const cores = Number(/on (\d+) cores/.exec(layout)?.[1] ?? 8);
    if (!agree(await predictedExchanges(sql, tables, placementsOf(layout), cores), planned)) differing.push(layout);
  }
  const [, ...known] = DIFFERENCES.find(([part]) => `${sql}$`.includes(part)) ?? [];
  expect(differing).toEqual(known);
});
