import { escapeMarkdown, markdownList, markdownTable } from "../report/markdown-text.ts";
import { matrixTables } from "../report/matrix.ts";
import { hardwareText } from "../report/notes.ts";
import { type ResultRow, resultRows, rowsToCsv } from "../report/result-rows.ts";
import { indexPage } from "./index-page.ts";
import type { PublicRun } from "./public-run.ts";
import {
  allCaveats,
  compareVersions,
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

function markdownPage(runs: readonly PublicRun[], trends: readonly Trend[]): string {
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
  const blocks = ["# Table layouts compared", ...runs.flatMap(runSection), ...trends.flatMap(trendSection)];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** Every file of the site by its path. The order in which the runs were named makes no difference. */
export async function siteFiles(given: readonly PublicRun[]): Promise<Map<string, string>> {
  const runs = given.toSorted(({ analysis: { record: a }, id: first }, { analysis: { record: b }, id: second }) => {
    return (
      compareVersions(a.scenario.name, b.scenario.name) ||
      (a.dataset.scale ?? 0) - (b.dataset.scale ?? 0) ||
      compareVersions(`${a.startedAt} ${first}`, `${b.startedAt} ${second}`)
    );
  });
  const trends = trendsOf(runs);
  const files = new Map([
    // GitHub Pages would otherwise read the Markdown as Jekyll templates.
    [".nojekyll", ""],
    ["index.html", indexPage(runs, trends)],
    ["results.md", markdownPage(runs, trends)],
    ["results.csv", rowsToCsv(runs.flatMap(csvRows))],
  ]);
  for (const run of runs) {
    files.set(`runs/${run.id}/report.html`, await run.report());
    files.set(`runs/${run.id}/results.csv`, rowsToCsv(csvRows(run)));
  }
  return files;
}
