import { plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import type { Figure } from "../report/charts.ts";
import {
  type Block,
  blocks,
  type Content,
  type Document,
  figures,
  folded,
  links,
  list,
  remark,
  section,
  table,
  text,
} from "../report/document.ts";
import { CORRECTED_NOTE, targetName } from "../report/run-text.ts";
import { facetsOf, filtersFor, type RunFacets } from "./filters.ts";
import { isLayoutRun, type LayoutRun } from "./layout-run.ts";
import { matrixTable } from "./matrix-table.ts";
import type { PublicRun } from "./public-run.ts";
import { runTitle, shortCaveats } from "./summary.ts";
import { runsOf, type Trend, trendChart, trendConditions, trendsOf, trendTable } from "./trends.ts";

const MATRIX_LEGEND =
  "The geometric mean of the paired ratios over a run's queries, with its 95% interval; lower is better. ★ marks the fastest layout and those that no other beats. Faster and slower mean a significant gap of over 5%. Skew is the rows of the fullest bucket divided by the mean, and is shown if it is 2× or more. Each row has its own baseline, so rows do not compare engines.";

export const reportPath = ({ id }: PublicRun): string => `runs/${id}/report.html`;
export const csvPath = ({ id }: PublicRun): string => `runs/${id}/results.csv`;

const runFacets = (run: PublicRun): RunFacets[] =>
  run.parts?.flatMap(runFacets) ?? run.record.targets.map((target) => facetsOf(run, target));
const enginesOf = ({ record }: PublicRun): string => record.targets.map(targetName).join(", ");

/** What holds for every run is said once, and the rest under the name of its run. */
function matrixCaveats(runs: readonly LayoutRun[]): Content {
  const caveatsOf = (run: LayoutRun) => [`${run.analysis.record.dataset.description}.`, ...shortCaveats(run)];
  const [first = [], ...others] = runs.map(caveatsOf);
  const shared = first.filter((caveat) => others.every((each) => each.includes(caveat)));
  const own = runs.map((run) => {
    const caveats = caveatsOf(run).filter((caveat) => !shared.includes(caveat));
    const name = `${runTitle(run.analysis)}, ${enginesOf(run)}:`;
    return caveats.length > 0 && section({ title: "", facets: runFacets(run) }, remark(name, ...caveats));
  });
  return [remark(...shared), own];
}

function matrixSection(runs: readonly LayoutRun[]): Content {
  if (runs.length === 0) return false;
  const scenarios = [...groupBy(runs, ({ scenario }) => scenario)].map(([title, own]) =>
    section(
      { title, facets: own.flatMap(runFacets) },
      text(own.at(-1)?.analysis.record.scenario.description),
      table(matrixTable(own)),
      matrixCaveats(own),
    ),
  );
  const heading = { title: "Time against the baseline", id: "matrix", facets: runs.flatMap(runFacets) };
  return section(heading, remark(MATRIX_LEGEND, CORRECTED_NOTE), scenarios);
}

function runSections(run: PublicRun): Block[] {
  const style = run.record.state === "complete" ? "conclusion" : "warning";
  return run.summaries().map((summary, index) =>
    section(
      {
        title: `${summary.title}, ${summary.subtitle}`,
        id: index === 0 ? run.id : undefined,
        facets: summary.facets,
      },
      { ...text(summary.conclusion), style },
      figures([summary.figure]),
      table({ ...summary.table, title: "" }),
      remark(...summary.footnote),
      folded(`${plural(summary.notes.length, "note")} in full`, list(summary.notes)),
      links({ text: "Full report", href: reportPath(run) }, { text: "CSV", href: csvPath(run) }),
    ),
  );
}

function trendFacets({ lines }: Trend): RunFacets[] {
  const points = lines.flatMap((line) => line.points);
  return [...new Map(points.map(({ version, run, target }) => [version, facetsOf(run, target)])).values()];
}

function trendSection(trend: Trend): Block {
  const chart = trendChart(trend);
  const figure: Figure | undefined = chart && {
    title: "Median time",
    caption: "by version, with its 95% interval",
    chart,
  };
  return section(
    { title: `Trend of ${trend.title}`, facets: trendFacets(trend) },
    figures([figure]),
    table(trendTable(trend)),
    remark(trendConditions(trend)),
    links(...runsOf(trend).map((run) => ({ text: `Report on ${enginesOf(run)}`, href: reportPath(run) }))),
  );
}

/** The site's first page. Only runs of layouts have a matrix and trends. */
export function indexDocument(runs: readonly PublicRun[]): Document {
  const layoutRuns = runs.filter(isLayoutRun);
  const trends = trendsOf(layoutRuns);
  const facets = runs.flatMap(runFacets);
  const sweeps = runs.filter(({ parts }) => parts);
  const single = runs.filter(({ parts }) => !parts);
  const csvFiles = new Map(runs.map(({ csv }) => [csv.file, { text: csv.title, href: csv.file }]));
  return {
    title: "Table layouts compared",
    links: [...csvFiles.values(), { text: "As Markdown", href: "results.md" }],
    filters: filtersFor(facets),
    blocks: blocks(
      text(`The same data and queries under several table layouts, in ${plural(single.length, "run")} of layoutbench.`),
      matrixSection(layoutRuns),
      section(
        { title: "By size or link rate", id: "by-size-or-link-rate", facets: sweeps.flatMap(runFacets) },
        sweeps.map(runSections),
      ),
      section({ title: "Runs", id: "runs", facets }, single.map(runSections)),
      section(
        { title: "Trends over versions", id: "trends", facets: trends.flatMap(trendFacets) },
        trends.map(trendSection),
      ),
    ),
  };
}
