import { formatBytes, plural } from "../../common/format.ts";
import { isSameList, sumOf } from "../../common/lists.ts";
import type { Figure } from "../../report/charts.ts";
import {
  type Block,
  blocks,
  type Content,
  code,
  type Document,
  figures,
  list,
  section,
  table,
  text,
  warning,
} from "../../report/document.ts";
import { formatRatio, orUnknown } from "../../report/figures.ts";
import { type Table, tabulate } from "../../report/tables.ts";
import { renderTerminal } from "../../report/terminal.ts";
import type { LeftOut } from "../../workload/workload.ts";
import type { Forecast, Recommendation } from "../choice/choice.ts";
import { keyText } from "../choice/context.ts";
import { bytesOf } from "../movement/movement.ts";
import type { Advice } from "./advice.ts";
import { caveats, rewriteBytes } from "./caveats.ts";
import { type Clipping, clipping } from "./clipping.ts";
import { GRAPH_LEGEND, GRAPH_TITLES, graphFile, graphvizGraph, hiddenText } from "./graph-drawing.ts";
import type { GraphEdge, ShuffleGraphs } from "./shuffle-graph.ts";
import { changeText, measuredText, signedBytes, verificationSection } from "./verification-section.ts";

/** Items of a list, on a terminal. */
const BRIEF_ITEMS = 8;
/** Tables whose reasons and DDL a terminal shows. */
const BRIEF_TABLES = 4;

const tableKeyText = (table: string, key: readonly string[]) => `${table} ${keyText(key)}`;
const countText = (count: number) => count.toLocaleString("en", { maximumFractionDigits: 2 });
const runsText = (runs: number) => `${countText(runs)} ${runs === 1 ? "run" : "runs"}`;
const queriesText = (count: number) => `${countText(count)} ${count === 1 ? "query" : "queries"}`;
const runsOf = (omissions: LeftOut[]) => sumOf(omissions, ({ runs }) => runs);

function conclusion({ recommendations, bytesBefore, bytesAfter }: Advice): string {
  if (recommendations.length === 0) {
    return `Change nothing. The workload exchanges an estimated ${formatBytes(bytesBefore)}, and no key is shown to be worth a rewrite.`;
  }
  return `Change ${plural(recommendations.length, "table")}. The workload's estimated exchange volume goes ${changeText(bytesBefore, bytesAfter)}, for a one-off rewrite of ${formatBytes(rewriteBytes(recommendations))}.`;
}

function checkText({ whatIf: { state, reason, keys }, recommendations, engine }: Advice): string {
  if (recommendations.length === 0) return "";
  if (state !== "checked") return `The advice was not checked against an optimiser. ${reason}`;
  const used = keys.filter(({ verdict }) => verdict === "used").length;
  if (used === 0) return `The optimiser of ${engine} was asked, and whether it uses the advice is unknown.`;
  return used === keys.length
    ? `The optimiser of ${engine} planned the queries on this layout, and uses every key.`
    : `The optimiser of ${engine} is shown to use ${used} of the ${plural(keys.length, "key")}; of the rest it is unknown.`;
}

function summary(advice: Advice): Content {
  const { whyEngine, workload, source, cluster, unread, exact, verification } = advice;
  const days = workload.days > 0 ? ` over ${plural(workload.days, "day")}` : "";
  return section(
    "",
    text(whyEngine),
    { ...text(conclusion(advice)), style: "conclusion" },
    ...caveats(advice).map((sentence) => text(sentence)),
    verification && { ...text(measuredText(verification)), style: "conclusion" },
    Boolean(verification?.problems.length) &&
      warning("Verification met a wrong answer or a failure. Do not apply the advice before you know why."),
    unread.length > 0 &&
      warning(`Statements with ${runsText(runsOf(unread))} could not be read, and are listed below.`),
    !exact && warning("The search ran out of time, and this is the best that it had found. Raise --time-limit."),
    text(
      `Analysed: ${queriesText(workload.queries)} with ${runsText(workload.runs)}${days}, on ${source}, for ${plural(cluster.nodes, "node")} and ${plural(cluster.cores, "core")}.`,
      "Bytes are shuffles and broadcasts, times each query's runs.",
      checkText(advice),
    ),
  );
}

const rankingTable = (recommendations: Recommendation[]): Table =>
  tabulate("", recommendations, [
    { heading: "Table", text: ({ table }) => table },
    { heading: "Key", text: ({ key }) => key.join(", ") || "random" },
    { heading: "Buckets", numeric: true, text: ({ buckets }) => String(buckets) },
    { heading: "Saves", numeric: true, text: ({ savedBytes }) => signedBytes(savedBytes) },
    { heading: "Writes add", numeric: true, text: ({ writeBytes }) => signedBytes(writeBytes) },
    { heading: "Rewrite", numeric: true, text: ({ rewriteBytes }) => formatBytes(rewriteBytes) },
    {
      heading: "Skew (max/mean)",
      numeric: true,
      text: ({ maxOverMean }) => (maxOverMean === null ? "unchecked" : formatRatio(maxOverMean)),
    },
  ]);

function reasonsOf({ whatIf }: Advice, { table, key, reasons, helps, arrangement }: Recommendation, clip: Clipping) {
  const uncertainty = whatIf.keys.find((each) => each.table === table)?.reason;
  const title = [
    tableKeyText(table, key),
    arrangement.sort?.length && `sorted by ${arrangement.sort.join(", ")}`,
    arrangement.colocate && `in colocation group ${arrangement.colocate}`,
  ];
  const items = [
    ...reasons,
    helps.length > 0 && `It helps ${clip.names(helps)}.`,
    uncertainty && `Whether the optimiser uses it is unknown. ${uncertainty}`,
  ];
  return list(
    items.flatMap((item) => item || []),
    title.filter(Boolean).join(", "),
  );
}

function sortTable(recommendations: Recommendation[]): Table {
  const tried = recommendations.flatMap(({ table, sorts, arrangement }) =>
    sorts.map((each) => ({ ...each, table, advised: isSameList(each.sort, arrangement.sort ?? []) })),
  );
  return tabulate("Sort orders tried", tried, [
    { heading: "Table", text: ({ table }) => table },
    { heading: "Sorted by", text: ({ sort }) => sort.join(", ") || "nothing" },
    { heading: "Size relative to today", numeric: true, text: ({ sizeRatio }) => orUnknown(sizeRatio, formatRatio) },
    { heading: "Choice", text: ({ advised }) => (advised ? "advised" : "") },
  ]);
}

function forecastTable(forecasts: Forecast[], brief: boolean): Table {
  const weighed = forecasts.map((each) => ({
    ...each,
    today: each.runs * bytesOf(each.before),
    advised: each.runs * bytesOf(each.after),
  }));
  return tabulate(
    "",
    weighed.sort((a, b) => b.today - a.today),
    [
      { heading: "Query", text: ({ name }) => name },
      { heading: "Runs", numeric: true, text: ({ runs }) => countText(runs) },
      { heading: "Today", numeric: true, text: ({ today }) => formatBytes(today) },
      { heading: "Advised", numeric: true, text: ({ advised }) => formatBytes(advised) },
      { heading: "Basis", text: ({ fromLog }) => (fromLog ? "scaled to the log" : "") },
      { heading: "Example", text: ({ place }) => (brief ? "" : place) },
    ],
  );
}

const omissionItems = (omissions: LeftOut[], { names }: Clipping): string[] =>
  omissions
    .toSorted((a, b) => b.runs - a.runs)
    .map(({ places, reason, runs }) => `${names(places)} (${runsText(runs)}): ${reason}`.trim());

/** Each `CREATE TABLE` of our own script, without its lists of columns and partitions. */
const ddlOutline = (ddl: string): string[] =>
  ddl.replace(/\(\n {2}.*?\n\)/gs, "(…)").match(/^CREATE TABLE (?![^(\n]* PARTITION OF ).*?;$/gms) ?? [];

function ddlSection({ ddl, settings }: Advice, brief: boolean): Content {
  const needed = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  const outline = ddlOutline(ddl);
  const shown = outline.slice(0, BRIEF_TABLES);
  return section(
    "DDL",
    code(brief && outline.length > 0 ? shown.join("\n") : ddl, "sql"),
    brief &&
      outline.length > 0 &&
      text(`advice.sql has ${outline.length > shown.length ? `all ${outline.length} tables` : "this"} in full.`),
    ddl && needed.length > 0 && text(`Sessions that query these tables need ${needed.join(" and ")}.`),
  );
}

function edgeTable(edges: GraphEdge[]): Table {
  const end = (key: GraphEdge["from"]) => (key ? tableKeyText(key.table, key.columns) : "computed key");
  return tabulate("Remaining exchanges", edges, [
    { heading: "Rows", text: ({ from, to }) => (to ? `${end(from)} → ${end(to)}` : end(from)) },
    { heading: "Exchange", text: ({ kind, operator }) => `${kind} for ${operator}` },
    { heading: "Bytes", numeric: true, text: ({ bytes }) => formatBytes(bytes) },
    { heading: "Queries", text: ({ queries }) => clipping(BRIEF_ITEMS).names(queries) },
  ]);
}

function graphFigure(advice: Advice, side: keyof ShuffleGraphs): Figure {
  const graph = advice.graph[side];
  return {
    title: `${GRAPH_TITLES[side]}: ${formatBytes(graph.bytes)}`,
    caption: hiddenText(graph),
    chart: graph.components.length > 0 ? { type: "graph", graph: graphvizGraph(advice, side) } : undefined,
    file: graphFile(side),
  };
}

function graphSection(advice: Advice): Block {
  const { graph, recommendations } = advice;
  const left = graph.after.components.flatMap(({ edges }) => edges).sort((a, b) => b.bytes - a.bytes);
  return section(
    "Shuffle graph",
    figures([graphFigure(advice, "before"), recommendations.length > 0 && graphFigure(advice, "after")], GRAPH_LEGEND),
    table(edgeTable(left)),
  );
}

/** What every format says. `brief` is for a terminal, and keeps the head of each long list. */
function adviceBlocks(advice: Advice, { brief }: { brief: boolean }): Block[] {
  const { recommendations, rejected, casts, unstable, unread, skipped, forecasts, verification } = advice;
  const clip = clipping(brief ? BRIEF_ITEMS : Number.POSITIVE_INFINITY);
  const explained = brief ? recommendations.slice(0, BRIEF_TABLES) : recommendations;
  return blocks(
    summary(advice),
    section(
      "Advice, the largest saving first",
      table(rankingTable(recommendations)),
      ...explained.map((each) => reasonsOf(advice, each, clip)),
      explained.length < recommendations.length && text("The reasons for the others are in advice.md."),
      !brief && table(sortTable(recommendations)),
    ),
    verificationSection(verification, clip),
    !brief && graphSection(advice),
    section(
      "Rejected keys",
      clip.list(rejected.map(({ table, key, reason }) => `${tableKeyText(table, key)}: ${reason}`)),
    ),
    section(
      "Casts on join keys, which prevent colocate joins",
      clip.list(
        casts.map(
          ({ table, column, comparison, bytes, queries }) =>
            `${table}.${column} is cast in ${comparison}, which costs ${formatBytes(bytes)} of exchange in ${clip.names(queries)}.`,
        ),
      ),
    ),
    section("Left out as unstable across days", clip.list(unstable.map(({ name, reason }) => `${name}: ${reason}`))),
    section(`Could not be read (${runsText(runsOf(unread))})`, clip.list(omissionItems(unread, clip))),
    section(`Skipped (${runsText(runsOf(skipped))})`, clip.list(omissionItems(skipped, clip))),
    !(brief && verification) && section("Estimated runs × bytes", clip.table(forecastTable(forecasts, brief))),
    ddlSection(advice, brief),
    section("Notes", list(advice.notes)),
    section("Next steps", list(advice.nextSteps)),
  );
}

export function adviceDocument(advice: Advice): Document {
  return {
    title: `Layout advice for ${advice.engine} on ${plural(advice.cluster.nodes, "node")}`,
    links: [
      ...(advice.ddl ? [{ text: "DDL", href: "advice.sql" }] : []),
      { text: "Advice as JSON", href: "advice.json" },
    ],
    blocks: adviceBlocks(advice, { brief: false }),
  };
}

export const terminalAdvice = (advice: Advice): string =>
  renderTerminal({ title: "", blocks: adviceBlocks(advice, { brief: true }) });
