import { balanceOf } from "../../analysis/balance.ts";
import { formatCount, formatDuration, formatWhole } from "../../common/format.ts";
import type { ExtractionRecord, Work } from "../../record/extraction.ts";
import { formatRatio, NOT_TIMED } from "../../report/figures.ts";
import { type Metric, metricColumns } from "../../report/metrics.ts";
import { ratioText, type Table, type TableColumn, tabulate } from "../../report/tables.ts";
import type { Fetch, GroupAnalysis, ServerAnalysis } from "../analyse-extraction.ts";

export const rowsText = (rows: number): string => `${formatWhole(rows)} ${rows === 1 ? "row" : "rows"}`;

export const RATE: Metric<"rowsPerSecond"> = {
  key: "rowsPerSecond",
  heading: "Rows/s",
  csv: "rows_per_second",
  format: formatCount,
};

/** Of one fetch. `compared` ones also stand in the tables of `compare`. */
export const WORK_METRICS: (Metric<keyof Work> & { compared?: boolean })[] = [
  { key: "statements", heading: "Statements", csv: "statements", format: formatWhole, compared: true },
  { key: "tasks", heading: "Tasks", csv: "tasks", format: formatWhole, compared: true },
  { key: "emptyTasks", heading: "Empty tasks", csv: "empty_tasks", format: formatWhole },
  { key: "largestTaskRows", heading: "Largest task", csv: "largest_task_rows", format: rowsText },
  { key: "slowestStatementMs", heading: "Slowest statement", csv: "slowest_statement_ms", format: formatDuration },
];

export const isTimed = ({ fetches }: GroupAnalysis): boolean => fetches.some(({ medianMs }) => medianMs !== null);

const numeric = <Item>(heading: string, text: (item: Item) => string): TableColumn<Item> => ({
  heading,
  numeric: true,
  text,
});

/** Empty for a strategy that another beats, and where none was beaten. */
export function rankText(fetch: Fetch, { ranking, leaders }: GroupAnalysis): string {
  if (leaders.length === ranking.length || !leaders.includes(fetch)) return "";
  return leaders.length > 1 ? "tied best" : "best";
}

export const groupTitle = ({ group: { name, rows } }: GroupAnalysis): string =>
  rows === null ? name : `${name} (${rowsText(rows)})`;

export function verdictText({ status, medianMs, strategy, comparison }: Fetch): string {
  if (status !== "ok") return status;
  if (medianMs === null) return NOT_TIMED;
  return strategy.yardstick ? "baseline" : (comparison?.verdict ?? "");
}

export function speedTable(analysis: GroupAnalysis): Table {
  return tabulate("", analysis.fetches, [
    { heading: "Strategy", text: ({ strategy }) => strategy.name },
    { heading: "Rank", text: (fetch) => rankText(fetch, analysis) },
    ...metricColumns([RATE], (fetch: Fetch) => (fetch.rowsPerSecond === null ? undefined : fetch)),
    numeric("Median", ({ medianMs }) => (medianMs === null ? "" : formatDuration(medianMs))),
    numeric("Rate ÷ plain SELECT's (95% CI)", ({ rate }) => ratioText(rate)),
    { heading: "Verdict", text: verdictText },
  ]);
}

export function workTable({ groups }: ServerAnalysis): Table {
  const done = groups
    .filter(({ group }) => group.timed)
    .flatMap(({ fetches }) => fetches.flatMap((fetch) => (fetch.work ? { ...fetch, work: fetch.work } : [])));
  return tabulate("", done, [
    { heading: "Group", text: ({ group }) => group.name },
    { heading: "Strategy", text: ({ strategy }) => strategy.name },
    ...metricColumns(WORK_METRICS, ({ work }: (typeof done)[number]) => work),
  ]);
}

export const OVERVIEW_LEGEND =
  "Rows a second at the median time, with the paired ratio to the plain SELECT's rate. ★ marks the fastest strategy and those that no other beats; the plain SELECT is not ranked.";

/** A fetch that failed shows why, and never a rate. */
function rateText(fetch: Fetch, analysis: GroupAnalysis): string {
  const { rowsPerSecond, rate } = fetch;
  if (rowsPerSecond === null) return verdictText(fetch);
  const star = rankText(fetch, analysis) && "★ ";
  return `${star}${formatCount(rowsPerSecond)}${rate ? ` (${formatRatio(rate.ratio)})` : ""}`;
}

export function overviewTable({ groups }: ServerAnalysis, { variants }: ExtractionRecord): Table {
  return tabulate<GroupAnalysis>("Rows a second", groups.filter(isTimed), [
    { heading: "Group", text: ({ group }) => group.name },
    numeric("Rows", ({ group }) => (group.rows === null ? "" : formatWhole(group.rows))),
    ...variants.map((variant) =>
      numeric<GroupAnalysis>(variant.name, (analysis) => {
        const fetch = analysis.fetches.find(({ strategy }) => strategy === variant);
        return fetch ? rateText(fetch, analysis) : "";
      }),
    ),
  ]);
}

export function shardKeyTables({ data: { shardKeys, tables }, tasks }: ExtractionRecord): Table[] {
  const balances = shardKeys.flatMap(({ key, rowsPerTable }) => {
    const balance = balanceOf(rowsPerTable);
    return balance ? { key, ...balance } : [];
  });
  type Key = (typeof shardKeys)[number];
  const touched = [
    ...tasks
      .filter(({ timed }) => timed)
      .map(({ name }) => ({ name, text: (key: Key) => String(key.tablesTouched[name] ?? "") })),
    ...Object.keys(shardKeys[0]?.meanTablesTouched ?? {}).map((kind) => ({
      name: `any ${kind}, on average`,
      text: (key: Key) => key.meanTablesTouched[kind]?.toFixed(1) ?? "",
    })),
  ];
  return [
    tabulate("Rows per table", balances, [
      { heading: "Shard key", text: ({ key }) => key },
      numeric("Fewest", ({ least }) => formatWhole(least)),
      numeric("Most", ({ most }) => formatWhole(most)),
      numeric("Most ÷ mean", ({ maxOverMean }) => formatRatio(maxOverMean)),
    ]),
    tabulate(`Tables touched, of ${tables}`, shardKeys.length > 0 ? touched : [], [
      { heading: "Group", text: ({ name }) => name },
      ...shardKeys.map((key) => numeric<(typeof touched)[number]>(`By ${key.key}`, ({ text }) => text(key))),
    ]),
  ];
}

export function strategyTable({ variants }: ExtractionRecord): Table {
  return tabulate("Strategies", variants, [
    { heading: "Strategy", text: ({ name }) => name },
    { heading: "Shard key", text: ({ shardKey }) => shardKey },
    { heading: "What it does", text: ({ description }) => description },
  ]);
}

export function indexTable({ data: { indexes } }: ExtractionRecord): Table {
  return tabulate("Secondary indexes", indexes, [
    { heading: "Shard key", text: ({ shardKey }) => shardKey },
    { heading: "Columns", text: ({ columns }) => columns.join(", ") },
  ]);
}
