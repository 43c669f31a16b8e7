import { formatCount, formatList } from "../../common/format.ts";
import type { ExtractionRecord } from "../../record/extraction.ts";
import { type Figure, largest, type Tone } from "../../report/charts.ts";
import {
  type Block,
  blocks,
  type Document,
  detail,
  figures,
  finding,
  folded,
  list,
  problemList,
  remark,
  section,
  table,
  text,
  warning,
} from "../../report/document.ts";
import { aboutRun, type ReadFile, settingsTable, storedSql } from "../../report/run/setup.ts";
import { samplesFigure } from "../../report/run/time-figures.ts";
import { CORRECTED_NOTE, PAIRED_NOTE, roundsNeededNote, stateWarning } from "../../report/run-text.ts";
import { ratioText } from "../../report/tables.ts";
import { renderTerminal } from "../../report/terminal.ts";
import type { ExtractionAnalysis, Fetch, GroupAnalysis, ServerAnalysis } from "../analyse-extraction.ts";
import {
  groupTitle,
  indexTable,
  isTimed,
  OVERVIEW_LEGEND,
  overviewTable,
  rankText,
  shardKeyTables,
  speedTable,
  strategyTable,
  verdictText,
  workTable,
} from "./tables.ts";
import {
  conclusion,
  conditions,
  DESCRIPTION,
  extractionTitle,
  notes,
  problems,
  serverName,
  serverTitle,
  superSellerText,
} from "./wording.ts";

function groupSection(analysis: GroupAnalysis, isLast: boolean): Block {
  const row = (fetch: Fetch): { label: string; tone: Tone } => ({
    label: fetch.strategy.name,
    tone: rankText(fetch, analysis) ? "accent" : "plain",
  });
  const rows = analysis.fetches.map((fetch) => ({
    ...row(fetch),
    text: fetch.rate ? ratioText(fetch.rate) : verdictText(fetch),
    estimate: fetch.rate?.ratio ?? (fetch.strategy.yardstick && fetch.medianMs !== null ? 1 : null),
    interval: fetch.rate?.interval ?? null,
  }));
  const rates: Figure = {
    title: "Rate ÷ the plain SELECT's",
    caption: "further right is faster",
    chart: { type: "ratios", rows },
  };
  const note = remark(PAIRED_NOTE, CORRECTED_NOTE);
  return section(
    groupTitle(analysis),
    remark(`This group is ${analysis.group.description}.`),
    table(speedTable(analysis)),
    remark(roundsNeededNote(analysis.fetches.map(({ strategy, comparison }) => [strategy.name, comparison]))),
    isLast ? note : detail(note),
    figures([samplesFigure(analysis.fetches, row), analysis.fetches.some(({ rate }) => rate) && rates]),
  );
}

function serverSection(server: ServerAnalysis, record: ExtractionRecord, read: ReadFile | undefined): Block {
  const { target } = server;
  const timed = server.groups.filter(isTimed);
  return section(
    { title: serverTitle(target), contents: true },
    finding(conclusion(server, record)),
    problemList(problems(server)),
    detail(table(overviewTable(server, record)), remark(timed.length > 0 && OVERVIEW_LEGEND)),
    remark(conditions(server, record)),
    timed.map((group) => groupSection(group, group === timed.at(-1))),
    section("Work per fetch", table(workTable(server))),
    section("Notes", list(notes(server, record))),
    read && folded("DDL", storedSql(target.ddl, read)),
    folded("Settings, as read back", settingsTable("", Object.entries(target.serverSettings))),
  );
}

function shardKeySection(record: ExtractionRecord): Block {
  const { shardKeys, rows, tables } = record.data;
  const mostRows = largest(shardKeys.flatMap(({ rowsPerTable }) => rowsPerTable));
  const charts = shardKeys.map(
    ({ key, rowsPerTable }): Figure => ({
      title: `By ${key}`,
      caption: `rows in each table; the line is the mean, ${formatCount(rows / tables)}`,
      chart: { type: "buckets", rows: rowsPerTable, mostRows },
    }),
  );
  return section(
    "Shard keys",
    text(superSellerText(record)),
    figures(charts),
    shardKeyTables(record).map(table),
    table(indexTable(record)),
  );
}

/** The report of a run of `extract`. Without `read`, the stored DDL is left out. */
export function extractionDocument({ record, targets }: ExtractionAnalysis, read?: ReadFile): Document {
  const servers = targets.length > 0 ? ` on ${formatList(record.targets.map(serverName))}` : "";
  return {
    title: `${extractionTitle(record)}${servers}`,
    blocks: blocks(
      warning(stateWarning(record)),
      detail(text(DESCRIPTION), table(strategyTable(record))),
      targets.map((server) => serverSection(server, record, read)),
      shardKeySection(record),
      aboutRun(record, true),
    ),
  };
}

export const terminalExtraction = (analysis: ExtractionAnalysis): string =>
  renderTerminal(extractionDocument(analysis));
