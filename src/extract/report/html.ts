import { formatCount } from "../../common/format.ts";
import type { ExtractionRecord } from "../../record/extraction.ts";
import {
  bareTable,
  conclusionBox,
  figure,
  folded,
  loadPens,
  type Pens,
  panels,
  problemsBox,
  remark,
  stateBox,
  titled,
} from "../../report/html/blocks.ts";
import type { Tone } from "../../report/html/charts.ts";
import { type Content, html, htmlList, htmlTable, page } from "../../report/html/markup.ts";
import { provenance, type ReadFile, settingsTable, storedCode } from "../../report/html/setup.ts";
import { samplesFigure } from "../../report/html/time-figures.ts";
import { ratioText } from "../../report/tables.ts";
import type { ExtractionAnalysis, Fetch, GroupAnalysis, ServerAnalysis } from "../analyse-extraction.ts";
import {
  groupTitle,
  indexTable,
  isTimed,
  OVERVIEW_LEGEND,
  overviewTable,
  shardKeyTables,
  speedTable,
  standingOf,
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
  serverTitle,
  superSellerText,
} from "./wording.ts";

function groupBlock(pens: Pens, analysis: GroupAnalysis): Content {
  const row = (fetch: Fetch) => ({
    label: fetch.strategy.name,
    tone: (standingOf(fetch, analysis) ? "accent" : "plain") as Tone,
  });
  const rates = analysis.fetches.map((fetch) => ({
    ...row(fetch),
    text: fetch.rate ? ratioText(fetch.rate) : verdictText(fetch),
    estimate: fetch.rate?.ratio ?? (fetch.strategy.yardstick && fetch.medianMs !== null ? 1 : null),
    interval: fetch.rate?.interval ?? null,
  }));
  return titled(
    groupTitle(analysis),
    panels(
      samplesFigure(pens, analysis.fetches, row),
      analysis.fetches.some(({ rate }) => rate) &&
        figure("Rate ÷ the plain SELECT's", "further right is faster", () => pens.charts().ratioChart(rates)),
    ),
    bareTable(speedTable(analysis)),
  );
}

function serverSection(pens: Pens, server: ServerAnalysis, record: ExtractionRecord, read: ReadFile): Content {
  const { target } = server;
  const timed = server.groups.filter(isTimed);
  const work = workTable(server);
  return html`<section><h2>${serverTitle(target)}</h2>
${conclusionBox(conclusion(server, record))}
${problemsBox(problems(server))}
${bareTable(overviewTable(server, record))}
${remark(`${timed.length > 0 ? `${OVERVIEW_LEGEND} ` : ""}${conditions(server, record)}`)}
${timed.length > 0 && html`<h3>Times</h3>\n${timed.map((group) => groupBlock(pens, group))}`}
${work.rows.length > 0 && html`<h3>${work.title}</h3>\n${bareTable(work)}`}
<h3>Notes</h3>
${htmlList(notes(server, record))}
${folded("DDL", storedCode(target.ddl, read))}
${folded("Settings, as read back", settingsTable("", Object.entries(target.serverSettings)))}</section>\n`;
}

function shardKeySection(pens: Pens, record: ExtractionRecord): Content {
  const { shardKeys, rows, tables } = record.data;
  if (shardKeys.length === 0) return false;
  const charts = shardKeys.map(({ key, rowsPerTable }) =>
    figure(`By ${key}`, `rows in each table; the line is the mean, ${formatCount(rows / tables)}`, () =>
      pens.charts().bucketChart(rowsPerTable),
    ),
  );
  return html`<section><h2>Shard keys</h2>
<p>${superSellerText(record)}</p>
${panels(charts)}${shardKeyTables(record).map(htmlTable)}</section>\n`;
}

/** The whole run as one page that needs neither a network nor JavaScript. */
export async function htmlExtraction({ record, targets }: ExtractionAnalysis, read: ReadFile): Promise<string> {
  const pens = await loadPens({ plans: false });
  const title = extractionTitle(record);
  return page({
    title: `${title} · layoutbench`,
    body: html`<header><h1>${title}</h1>
<p>${DESCRIPTION}</p>
${stateBox(record)}</header>
${targets.map((server) => serverSection(pens, server, record, read))}
${shardKeySection(pens, record)}
<section><h2>About this run</h2>
${[strategyTable(record), indexTable(record)].map(htmlTable)}
${provenance(record, true)}</section>`,
  });
}
