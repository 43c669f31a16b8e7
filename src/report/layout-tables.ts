import { type CellAnalysis, cellsOf, type TargetAnalysis } from "../analysis/analyse-run.ts";
import { balanceOf, rowsByNode } from "../analysis/balance.ts";
import type { UnderLoad } from "../analysis/under-load.ts";
import { formatBytes, formatCount, formatDuration, plural } from "../common/format.ts";
import type { RunRecord } from "../record/record.ts";
import { formatRate, formatRatio, orUnknown, UNKNOWN } from "./figures.ts";
import { type Table, tabulate } from "./tables.ts";

function spreadText(rows: number[] | null): string {
  const spread = balanceOf(rows);
  return spread ? `${formatCount(spread.least)} – ${formatCount(spread.most)}` : "";
}

const unevenness = (rows: number[] | null): string => {
  const spread = balanceOf(rows);
  return spread ? formatRatio(spread.maxOverMean) : "";
};

/** The buckets as read back from the engine: the count that it really chose, and how evenly they are filled. */
export function bucketTable({ target, layouts }: TargetAnalysis, { scenario }: RunRecord): Table {
  const tables = layouts.flatMap(({ name: layout, variant }) =>
    (variant.tables ?? []).flatMap((table) => {
      const asked = scenario.layouts
        .find(({ name }) => name === layout)
        ?.tables.find(({ name }) => name === table.name);
      const partitions = (asked?.partition?.bounds.length ?? 0) + 1;
      const pieces = partitions * (asked?.replicas ?? 1) * (table.buckets ?? 0);
      return table.buckets === null
        ? []
        : { layout, table, partitions, pieces, byNode: rowsByNode(table, target.nodes) };
    }),
  );
  return tabulate("Buckets", tables, [
    { heading: "Layout", text: ({ layout }) => layout },
    { heading: "Table", text: ({ table }) => table.name },
    {
      heading: "Buckets",
      numeric: true,
      text: ({ table, partitions }) => `${partitions > 1 ? `${partitions} × ` : ""}${table.buckets}`,
    },
    {
      heading: "Size each",
      numeric: true,
      text: ({ table, pieces }) => orUnknown(table.bytes, (bytes) => formatBytes(bytes / pieces)),
    },
    {
      heading: "Rows per bucket",
      numeric: true,
      text: ({ table }) => (table.bucketRows ? spreadText(table.bucketRows) : UNKNOWN),
    },
    { heading: "Max ÷ mean", numeric: true, text: ({ table }) => unevenness(table.bucketRows) },
    { heading: "Empty", numeric: true, text: ({ table }) => String(balanceOf(table.bucketRows)?.empty || "") },
    { heading: "Rows per node", numeric: true, text: ({ byNode }) => spreadText(byNode) },
    { heading: "Node max ÷ mean", numeric: true, text: ({ byNode }) => unevenness(byNode) },
  ]);
}

export function concurrencyTable(analysis: TargetAnalysis, { method, tasks }: RunRecord): Table {
  const measured = tasks.flatMap(({ name }) =>
    cellsOf(analysis).flatMap((cell): (CellAnalysis & UnderLoad)[] =>
      cell.query === name && cell.underLoad ? [{ ...cell, ...cell.underLoad }] : [],
    ),
  );
  const latency = (heading: string, figure: "medianMs" | "p95Ms" | "p99Ms" | "maxMs") => ({
    heading,
    numeric: true,
    text: (cell: UnderLoad) => (cell[figure] === null ? "" : formatDuration(cell[figure])),
  });
  return tabulate<CellAnalysis & UnderLoad>(`Under ${plural(method.concurrency ?? 0, "client")}`, measured, [
    { heading: "Query", text: ({ query }) => query },
    { heading: "Layout", text: ({ layout }) => layout },
    {
      heading: "Queries a second (range)",
      numeric: true,
      text: ({ perSecond, perSecondRange }) => `${formatRate(perSecond)} (${perSecondRange.map(formatRate).join("–")})`,
    },
    latency("Median", "medianMs"),
    latency("p95", "p95Ms"),
    latency("p99", "p99Ms"),
    latency("Max", "maxMs"),
    { heading: "Queries", numeric: true, text: ({ queries }) => String(queries) },
  ]);
}
