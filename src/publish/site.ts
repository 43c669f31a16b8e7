import { inNumericOrder } from "../common/lists.ts";
import { escapeMarkdown, markdownList, markdownTable } from "../report/markdown-text.ts";
import { matrixTables } from "../report/matrix.ts";
import { type ResultRow, resultRows, rowsToCsv } from "../report/result-rows.ts";
import { hardwareText } from "../report/run-text.ts";
import { joinBlocks } from "../report/text-format.ts";
import { extractionCsvRows, extractionMarkdown, type PublicExtraction } from "./extractions.ts";
import { indexPage } from "./index-page.ts";
import type { PublicRun } from "./public-run.ts";
import {
  allCaveats,
  conditionsText,
  legendFor,
  runTitle,
  shortCaveats,
  shortConclusion,
  summaryTable,
} from "./summary.ts";
import { type Trend, trendConditions, trendsOf, trendTable } from "./trends.ts";

/** A row that is copied out of the file takes its conditions along. */
function csvRows(run: PublicRun): ResultRow[] {
  const { state, dataset, hardware, targets } = run.analysis.record;
  const caveats = shortCaveats(run).join(" ");
  return resultRows(run.analysis).map((row) => ({
    ...row,
    run: run.id,
    run_state: state,
    data: dataset.description,
    topology: targets.find(({ id }) => id === row.target)?.topology ?? null,
    hardware: hardwareText(hardware),
    caveats,
  }));
}

function markdownPage(
  runs: readonly PublicRun[],
  trends: readonly Trend[],
  extractions: readonly PublicExtraction[],
): string {
  const runSection = (run: PublicRun) => [
    `## ${escapeMarkdown(runTitle(run.analysis))}`,
    escapeMarkdown(shortConclusion(run.analysis)),
    markdownTable(summaryTable(run.analysis)),
    ...matrixTables(run.analysis).flatMap((table) => [`${escapeMarkdown(table.title)}:`, markdownTable(table)]),
    `${escapeMarkdown([...legendFor(run.analysis), conditionsText(run.analysis)].join(" "))} [Full report](runs/${run.id}/report.html).`,
    markdownList(allCaveats(run)),
  ];
  const trendSection = (trend: Trend) => [
    `## Trend of ${escapeMarkdown(trend.title)}`,
    markdownTable(trendTable(trend)),
    escapeMarkdown(trendConditions(trend)),
  ];
  return joinBlocks([
    "# Table layouts compared",
    ...runs.flatMap(runSection),
    ...trends.flatMap(trendSection),
    extractions.length > 0 && "## Extraction",
    ...extractions.map((run) => extractionMarkdown(run, `runs/${run.id}/report.html`)),
  ]);
}

/** Every file of the site by its path. The order in which the runs were named makes no difference. */
export async function siteFiles(
  given: readonly PublicRun[],
  extracted: readonly PublicExtraction[],
): Promise<Map<string, string>> {
  const runs = given.toSorted(({ analysis: { record: a }, id: first }, { analysis: { record: b }, id: second }) => {
    return (
      inNumericOrder(a.scenario.name, b.scenario.name) ||
      (a.dataset.scale ?? 0) - (b.dataset.scale ?? 0) ||
      inNumericOrder(`${a.startedAt} ${first}`, `${b.startedAt} ${second}`)
    );
  });
  const order = ({ id, analysis: { record } }: PublicExtraction) => `${record.data.rows} ${record.startedAt} ${id}`;
  const extractions = extracted.toSorted((a, b) => inNumericOrder(order(a), order(b)));
  const trends = trendsOf(runs);
  const files = new Map([
    // GitHub Pages would otherwise read the Markdown as Jekyll templates.
    [".nojekyll", ""],
    ["index.html", indexPage(runs, trends, extractions)],
    ["results.md", markdownPage(runs, trends, extractions)],
  ]);
  // The two kinds of run have other columns, so each has a file of its own.
  const kinds = {
    "results.csv": runs.map((run) => ({ run, rows: csvRows(run) })),
    "extraction.csv": extractions.map((run) => ({ run, rows: extractionCsvRows(run) })),
  };
  for (const [file, tables] of Object.entries(kinds)) {
    if (tables.length > 0) files.set(file, rowsToCsv(tables.flatMap(({ rows }) => rows)));
    for (const { run, rows } of tables) {
      files.set(`runs/${run.id}/report.html`, await run.report());
      files.set(`runs/${run.id}/results.csv`, rowsToCsv(rows));
    }
  }
  return files;
}
