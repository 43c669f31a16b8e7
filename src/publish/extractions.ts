import { analyseExtraction, type ExtractionAnalysis, type ServerAnalysis } from "../extract/analyse-extraction.ts";
import { DEFAULT_DATA } from "../extract/data/spec.ts";
import { htmlExtraction } from "../extract/report/html.ts";
import { extractionRows } from "../extract/report/rows.ts";
import { OVERVIEW_LEGEND, overviewTable } from "../extract/report/tables.ts";
import {
  caveats,
  conclusion,
  conditions,
  DESCRIPTION,
  extractionTitle,
  serverName,
  serverTitle,
} from "../extract/report/wording.ts";
import type { ExtractionRecord } from "../record/extraction.ts";
import type { RunFolder } from "../record/run-folder.ts";
import { remark } from "../report/html/blocks.ts";
import { type Content, html, htmlTable } from "../report/html/markup.ts";
import { escapeMarkdown, markdownTable } from "../report/markdown-text.ts";
import type { ResultRow } from "../report/result-rows.ts";
import { dayOf, hardwareText, stateWarning } from "../report/run-text.ts";
import { type Facets, shownFor } from "./filters.ts";
import { measuredDigest, type PublicRun, publicReader, scrubAll, scrubberFor } from "./public-run.ts";

/** A run of `extract` with nothing private left in it. Its data is generated, so its details are always published. */
export interface PublicExtraction extends Pick<PublicRun, "id" | "details" | "report" | "scrub"> {
  analysis: ExtractionAnalysis;
}

export function publicExtraction(
  folder: RunFolder,
  record: ExtractionRecord,
  privateText: ReadonlyMap<string, string>,
): PublicExtraction {
  const scrub = scrubberFor(folder, record, privateText);
  const clean = <Value>(value: Value) => scrubAll(value, scrub) as Value;
  // Only a server's words and the command can be private: the names that tie the record together are ours.
  const analysis = analyseExtraction({
    ...record,
    command: clean(record.command),
    failure: clean(record.failure),
    targets: record.targets.map((target) => ({ ...clean(target), id: target.id })),
    cells: record.cells.map((cell) => ({ ...cell, reason: clean(cell.reason) })),
  });
  const report = () => htmlExtraction(analysis, publicReader(folder, scrub));
  return { id: `extract-${measuredDigest(record)}`, analysis, details: true, report, scrub };
}

/** One server of a run, in the words that the README and the site share. */
function summaryOf(server: ServerAnalysis, record: ExtractionRecord) {
  const table = { ...overviewTable(server, record), title: "" };
  return {
    title: `${extractionTitle(record)} on ${serverName(server.target)}`,
    conclusion: [stateWarning(record) ?? [], conclusion(server, record)].flat().join(" "),
    table,
    footnote: [
      ...(table.rows.length > 0 ? [OVERVIEW_LEGEND] : []),
      `${serverTitle(server.target)}.`,
      conditions(server, record),
      ...caveats(server, record),
    ].join(" "),
  };
}

/** Each server as a conclusion, a table and a line of conditions. */
export function extractionMarkdown({ analysis: { record, targets } }: PublicExtraction, href?: string): string {
  return targets
    .map((server) => summaryOf(server, record))
    .flatMap(({ title, conclusion, table, footnote }) => [
      `**${escapeMarkdown(title)}:** ${escapeMarkdown(conclusion)}`,
      ...(table.rows.length > 0 ? [markdownTable(table)] : []),
      `${escapeMarkdown(footnote)}${href ? ` [Full report](${href}).` : ""}`,
    ])
    .join("\n\n");
}

const facetsOf = ({ target }: ServerAnalysis, { data }: ExtractionRecord): Facets => ({
  scenario: "extract",
  engine: target.engine,
  version: target.version ?? "unknown",
  scale: String(data.rows / DEFAULT_DATA.rows),
});

export const extractionFacets = ({ analysis: { record, targets } }: PublicExtraction): Facets[] =>
  targets.map((server) => facetsOf(server, record));

export function extractionSection(runs: readonly PublicExtraction[]): Content {
  const sections = runs.flatMap(({ id, analysis: { record, targets } }) =>
    targets.map((server) => {
      const { title, conclusion, table, footnote } = summaryOf(server, record);
      return html`<section ${shownFor([facetsOf(server, record)])}>
<h3>${title} <span class="muted">${dayOf(record)}</span></h3>
<p class="${record.state === "complete" ? "conclusion" : "warning"}">${conclusion}</p>
${htmlTable(table)}${remark(footnote)}
<nav><a href="runs/${id}/report.html">Full report</a><a href="runs/${id}/results.csv">CSV</a></nav></section>\n`;
    }),
  );
  return (
    runs.length > 0 &&
    html`<section id="extraction" ${shownFor(runs.flatMap(extractionFacets))}><h2>Extraction</h2>
<p>${DESCRIPTION}</p>\n${sections}</section>`
  );
}

/** A row that is copied out of the file takes its conditions along. */
export function extractionCsvRows({ id, analysis }: PublicExtraction): ResultRow[] {
  const { record, targets } = analysis;
  return targets.flatMap((server) =>
    extractionRows({ record, targets: [server] }).map((row) => ({
      ...row,
      run: id,
      run_state: record.state,
      topology: server.target.topology,
      hardware: hardwareText(record.hardware),
      caveats: caveats(server, record).join(" "),
    })),
  );
}
