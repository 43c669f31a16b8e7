import { type CellAnalysis, cellsOf, type TargetAnalysis } from "../../analysis/analyse-run.ts";
import { balanceOf, rowsByNode } from "../../analysis/balance.ts";
import { type Payback, paybacks } from "../../analysis/payback.ts";
import type { UnderLoad } from "../../analysis/under-load.ts";
import { formatBytes, formatCount, formatDuration, formatList, formatWhole, plural } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import { partitionColumns, partitionCount } from "../../common/table.ts";
import type { RunRecord } from "../../record/record.ts";
import type { ScenarioTable } from "../../scenario/scenario.ts";
import { type Content, remark, table } from "../document.ts";
import { formatRate, formatRatio, orUnknown, UNKNOWN } from "../figures.ts";
import { type Table, tabulate } from "../tables.ts";

const PARTITIONS_NOTE =
  "For a partitioned table, Buckets is partitions × buckets. The size is of one bucket in one partition, and the rows are summed over the partitions.";

function rangeText(rows: number[] | null): string {
  const balance = balanceOf(rows);
  return balance ? `${formatCount(balance.least)} – ${formatCount(balance.most)}` : "";
}

const unevenness = (rows: number[] | null): string => {
  const balance = balanceOf(rows);
  return balance ? formatRatio(balance.maxOverMean) : "";
};

/** The buckets as read back from the engine: the count that it really chose, and how evenly they are filled. */
export function bucketTable({ target, layouts }: TargetAnalysis, { scenario }: RunRecord): Content {
  const tables = layouts.flatMap(({ name: layout, variant }) =>
    (variant.tables ?? []).flatMap((table) => {
      const asked = scenario.layouts
        .find(({ name }) => name === layout)
        ?.tables.find(({ name }) => name === table.name);
      const partitions = partitionCount(asked?.partition);
      const pieces = partitions * (asked?.replicas ?? 1) * (table.buckets ?? 0);
      return table.buckets === null
        ? []
        : { layout, table, partitions, pieces, byNode: rowsByNode(table, target.nodes) };
    }),
  );
  const buckets = tabulate("", tables, [
    { heading: "Layout", text: ({ layout }) => layout },
    { heading: "Table", text: ({ table }) => table.name },
    {
      heading: "Buckets",
      numeric: true,
      text: ({ table, partitions }) => `${partitions > 1 ? `${partitions} × ` : ""}${table.buckets}`,
    },
    {
      heading: "Size per bucket",
      numeric: true,
      text: ({ table, pieces }) => orUnknown(table.bytes, (bytes) => formatBytes(bytes / pieces)),
    },
    {
      heading: "Rows per bucket",
      numeric: true,
      text: ({ table }) => (table.bucketRows ? rangeText(table.bucketRows) : UNKNOWN),
    },
    { heading: "Skew (max ÷ mean)", numeric: true, text: ({ table }) => unevenness(table.bucketRows) },
    { heading: "Empty buckets", numeric: true, text: ({ table }) => String(balanceOf(table.bucketRows)?.empty || "") },
    { heading: "Rows per node", numeric: true, text: ({ byNode }) => rangeText(byNode) },
    { heading: "Node skew", numeric: true, text: ({ byNode }) => unevenness(byNode) },
  ]);
  return [table(buckets), tables.some(({ partitions }) => partitions > 1) && remark(PARTITIONS_NOTE)];
}

export function concurrencyTable(analysis: TargetAnalysis, { tasks }: RunRecord): Table {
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
  return tabulate<CellAnalysis & UnderLoad>("", measured, [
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

export function paybackTable(target: TargetAnalysis): Table {
  const found = paybacks(target);
  const compared = target.ranking.filter(({ overBaseline }) => overBaseline);
  const after = (heading: string, cost: Exclude<keyof Payback, "savedMs">) => ({
    heading,
    numeric: true,
    text({ name }: { name: string }) {
      const queries = found.get(name)?.[cost];
      if (queries === undefined) return "";
      if (queries === 0) return "no extra load";
      return `${formatCount(queries)} ${queries === 1 ? "query" : "queries"}`;
    },
  });
  return tabulate("", found.size > 0 ? compared : [], [
    { heading: "Layout", text: ({ name }) => name },
    {
      heading: "Saves per query",
      numeric: true,
      text({ name }) {
        const payback = found.get(name);
        return payback ? formatDuration(payback.savedMs) : "no proven gain";
      },
    },
    after("Extra load time repaid after", "extraLoad"),
    after("Whole load time repaid after", "wholeLoad"),
  ]);
}

function definitionOf({ hash, buckets, bucketSize, colocate, partition, sort, primaryKey }: ScenarioTable): string {
  const count = typeof buckets === "number" ? plural(buckets, "bucket") : undefined;
  const features = [
    hash && `hash(${hash.join(", ")})`,
    count && (hash ? count : `random distribution, ${count}`),
    bucketSize && `more buckets past ${formatWhole(bucketSize)} bytes each`,
    colocate && `colocation group ${colocate}`,
    partition && `${plural(partitionCount(partition), "partition")} by ${partitionColumns(partition).join(", ")}`,
    sort && `sorted by (${sort.join(", ")})`,
    primaryKey && `primary key (${primaryKey.join(", ")})`,
  ];
  return features.filter(Boolean).join(", ");
}

/** What the scenario asks of each layout. A table with no physical design of its own is not named. */
export function definitionTable({ scenario }: RunRecord): Table {
  return tabulate("", scenario.layouts, [
    { heading: "Layout", text: ({ name }) => (name === scenario.baseline ? `${name} (baseline)` : name) },
    { heading: "Description", text: ({ description }) => description },
    {
      heading: "Physical design",
      text({ tables }) {
        const designs = [...groupBy(tables, definitionOf)].filter(([definition]) => definition);
        const lines = designs.map(
          ([definition, alike]) => `${formatList(alike.map(({ name }) => name))}: ${definition}.`,
        );
        return lines.join(" ") || "No distribution key, partitions or sort key.";
      },
    },
  ]);
}
