import { formatBytes, formatCount, plural } from "../../common/format.ts";
import { sumOf } from "../../common/lists.ts";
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
} from "../../report/document.ts";
import { formatRatio } from "../../report/figures.ts";
import { type Table, tabulate } from "../../report/tables.ts";
import { renderTerminal } from "../../report/terminal.ts";
import type { LeftOut } from "../../workload/workload.ts";
import type { Forecast, Recommendation } from "../choice/choice.ts";
import { keyText, timeText } from "../choice/context.ts";
import { bytesOf } from "../movement/movement.ts";
import type { Advice } from "./advice.ts";
import { type Clipping, clipping } from "./clipping.ts";
import { GRAPH_LEGEND, GRAPH_TITLES, graphFile, graphvizGraph, hiddenText } from "./graph-drawing.ts";
import type { GraphEdge, ShuffleGraphs } from "./shuffle-graph.ts";
import { countText, runsText, summary } from "./summary.ts";
import { signedBytes, verificationSection } from "./verification-section.ts";

/** Items of a list, on a terminal. */
const BRIEF_ITEMS = 8;
/** Tables whose reasons and DDL a terminal shows. */
const BRIEF_TABLES = 4;

const tableKeyText = (table: string, key: readonly string[]) => `${table} ${keyText(key)}`;
const runsOf = (omissions: LeftOut[]) => sumOf(omissions, ({ runs }) => runs);

const rankingTable = ({ recommendations, time }: Advice): Table =>
  tabulate("", recommendations, [
    { heading: "Table", text: ({ table }) => table },
    { heading: "Key", text: ({ key }) => key.join(", ") || "random" },
    { heading: "Buckets", numeric: true, text: ({ arrangement }) => String(arrangement.buckets ?? "auto") },
    { heading: "Saves", numeric: true, text: ({ savedMs }) => (time ? timeText(savedMs) : "") },
    { heading: "Bytes saved", numeric: true, text: ({ savedBytes }) => signedBytes(savedBytes) },
    { heading: "Writes add", numeric: true, text: ({ writeBytes }) => (writeBytes ? signedBytes(writeBytes) : "") },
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
    arrangement.partition?.by && `partitioned by ${arrangement.partition.by} of ${arrangement.partition.column}`,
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

function forecastTable({ forecasts, time: timed }: Advice, brief: boolean): Table {
  const weight = ({ runs, time, before }: Forecast) => runs * (timed ? time.before : bytesOf(before));
  const pair = ({ before, after }: Forecast["time"], format: (figure: number) => string) =>
    format(before) === format(after) ? format(before) : `${format(before)} → ${format(after)}`;
  return tabulate(
    "",
    forecasts.toSorted((a, b) => weight(b) - weight(a)),
    [
      { heading: "Query", text: ({ name }) => name },
      { heading: "Runs", numeric: true, text: ({ runs }) => countText(runs) },
      { heading: "Time", numeric: true, text: ({ time }) => (timed ? pair(time, timeText) : "") },
      {
        heading: "Rows scanned",
        numeric: true,
        text: ({ rowsScanned }) => (timed ? pair(rowsScanned, formatCount) : ""),
      },
      {
        heading: "Exchanged",
        numeric: true,
        text: ({ before, after }) => pair({ before: bytesOf(before), after: bytesOf(after) }, formatBytes),
      },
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

function ddlSection({ ddl }: Advice, brief: boolean): Content {
  const outline = ddlOutline(ddl);
  const shown = outline.slice(0, BRIEF_TABLES);
  return section(
    "DDL",
    code(brief && outline.length > 0 ? shown.join("\n") : ddl, "sql"),
    brief &&
      outline.length > 0 &&
      text(`advice.sql has ${outline.length > shown.length ? `all ${outline.length} tables` : "this"} in full.`),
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
  const { recommendations, rejected, casts, unstable, unread, skipped, guesses, verification } = advice;
  const clip = clipping(brief ? BRIEF_ITEMS : Number.POSITIVE_INFINITY);
  const explained = brief ? recommendations.slice(0, BRIEF_TABLES) : recommendations;
  return blocks(
    summary(advice, clip),
    section(
      "Advice, the largest saving first",
      table(rankingTable(advice)),
      ...explained.map((each) => reasonsOf(advice, each, clip)),
      explained.length < recommendations.length && text("The reasons for the others are in advice.md."),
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
    section(
      "Left out, as they do not run regularly",
      clip.list(unstable.map(({ name, reason }) => `${name}: ${reason}`)),
    ),
    section(`Could not be read (${runsText(runsOf(unread))})`, clip.list(omissionItems(unread, clip))),
    section(`Skipped (${runsText(runsOf(skipped))})`, clip.list(omissionItems(skipped, clip))),
    !(brief && verification) &&
      section("One run of each query, estimated today → advised", clip.table(forecastTable(advice, brief))),
    !brief &&
      section(
        "Other guesses",
        list(
          guesses.flatMap((each) => (each.changesAdvice === false ? each.text : [])),
          "Other values did not change the advice",
        ),
        list(
          guesses.flatMap((each) => (each.changesAdvice === null ? each.text : [])),
          "Not tested, as they affect less of the workload's time",
        ),
      ),
    ddlSection(advice, brief),
    section("Notes", list(advice.notes)),
    section("Next steps", list(advice.nextSteps)),
  );
}

export function adviceDocument(advice: Advice): Document {
  return {
    title: `Layout advice for ${advice.engine} on ${plural(advice.cluster.nodes, "node")}: ${advice.source}`,
    links: [
      ...(advice.ddl ? [{ text: "DDL", href: "advice.sql" }] : []),
      ...(advice.verification ? [{ text: "Report of the verification run", href: "run/report.html" }] : []),
      { text: "Advice as JSON", href: "advice.json" },
    ],
    blocks: adviceBlocks(advice, { brief: false }),
  };
}

export const terminalAdvice = (advice: Advice): string =>
  renderTerminal({ title: "", blocks: adviceBlocks(advice, { brief: true }) });
