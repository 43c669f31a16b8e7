import { plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { remark } from "../report/html/blocks.ts";
import { type Content, html, htmlList, Markup, page } from "../report/html/markup.ts";
import { dayOf, targetName } from "../report/run-text.ts";
import { extractionFacets, extractionSection, type PublicExtraction } from "./extractions.ts";
import { FILTER_SCRIPT, facetsOf, filterForm, runFacets, shownFor } from "./filters.ts";
import type { PublicRun } from "./public-run.ts";
import { matrixTable, runTable, versionsTable } from "./site-tables.ts";
import { allCaveats, conditionsText, LEGEND, OVER_FIRST, runTitle, shortCaveats, shortConclusion } from "./summary.ts";
import { trendChart } from "./trend-chart.ts";
import { runsOf, type Trend, trendConditions } from "./trends.ts";

const TITLE = "Table layouts compared";

const STYLE = new Markup(`<style>
.filters { display: flex; flex-wrap: wrap; gap: .5rem 1.25rem; padding: .75rem 1rem; border-radius: 6px; background: var(--tint); }
.filters label { display: grid; flex: 1 1 7rem; min-width: 0; font-size: .875rem; font-weight: 600; }
.filters select { width: 100%; padding: .3rem; font-weight: 400; }
td small { display: block; color: var(--muted); font-size: .75rem; line-height: 1.35; }
td.faster { background: var(--accent-tint); }
td.slower { background: var(--warn-tint); }
td.failed, td small.flag { color: var(--warn); font-weight: 600; }
td.conditions { width: 14rem; }
h3 { margin-top: 1.5rem; }
.trend { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2rem; }
.trend > * { flex: 1 1 20rem; min-width: 0; }
@media screen and (max-width: 40rem) {
  #matrix thead { display: none; }
  #matrix :is(table, tbody) { display: block; width: auto; }
  #matrix tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 2px; margin-bottom: .75rem; }
  #matrix td { position: static; width: auto; max-width: none; padding: .3rem .4rem; border: 0; text-align: left; white-space: normal; }
  #matrix td:not(.number) { grid-column: 1 / -1; padding-left: 0; }
  #matrix td.number::before { content: attr(data-label); display: block; font-size: .75rem; font-weight: 600; }
  #runs td small { white-space: normal; max-width: 7rem; margin-left: auto; }
}
</style>`);

/** What holds for every run is said once, and the rest under the name of its run. */
function matrixCaveats(runs: readonly PublicRun[]): Content {
  const caveats = runs.map((run) => [`${run.analysis.record.dataset.description}.`, ...shortCaveats(run)]);
  const isShared = (text: string) => caveats.every((each) => each.includes(text));
  const own = runs.map((run, index) => {
    const texts = caveats[index]?.filter((text) => !isShared(text)) ?? [];
    const name = `${runTitle(run.analysis)}, ${run.analysis.record.targets.map(targetName).join(", ")}`;
    const link = html`<a href="#${run.id}">${name}</a>`;
    return texts.length > 0 && html`<p class="muted" ${shownFor(runFacets(run))}>${link}: ${texts.join(" ")}</p>\n`;
  });
  return [remark(caveats[0]?.filter(isShared).join(" ") ?? ""), own];
}

function scenarioSection(runs: readonly PublicRun[]): Markup {
  const scenario = runs.at(-1)?.analysis.record.scenario;
  return html`<section ${shownFor(runs.flatMap(runFacets))}><h3>${scenario?.name}</h3>
${scenario?.description && html`<p>${scenario.description}</p>`}
${matrixTable(runs)}${matrixCaveats(runs)}</section>\n`;
}

function trendFacets({ lines }: Trend) {
  const points = lines.flatMap(({ points }) => points);
  return [...groupBy(points, ({ version }) => version).values()].flatMap(([point]) =>
    point ? facetsOf(point.run, point.target) : [],
  );
}

function trendSection(trend: Trend): Markup {
  const links = runsOf(trend).map(
    (run) =>
      html`<a href="runs/${run.id}/report.html">Report on ${run.analysis.record.targets.map(targetName).join(", ")}</a>`,
  );
  return html`<section ${shownFor(trendFacets(trend))}><h3>${trend.title}</h3>
<div class="trend">${trendChart(trend)}${versionsTable(trend)}</div>
${remark(trendConditions(trend))}<nav>${links}</nav></section>\n`;
}

function runSection(run: PublicRun): Markup {
  const { analysis, id } = run;
  const box = analysis.record.state === "complete" ? "conclusion" : "warning";
  const notes = allCaveats(run);
  return html`<section id="${id}" ${shownFor(runFacets(run))}>
<h3>${runTitle(analysis)} <span class="muted">${analysis.record.targets.map(targetName).join(", ")} · ${dayOf(analysis.record)}</span></h3>
<p class="${box}">${shortConclusion(analysis)}</p>
${runTable(run)}
${remark([conditionsText(analysis), ...shortCaveats(run)].join(" "))}
${notes.length > 0 && html`<details class="muted"><summary>${plural(notes.length, "note")} in full</summary>${htmlList(notes)}</details>`}
<nav><a href="runs/${id}/report.html">Full report</a><a href="runs/${id}/results.csv">CSV</a></nav></section>\n`;
}

function layoutSections(runs: readonly PublicRun[], trends: readonly Trend[]): Markup {
  const all = shownFor(runs.flatMap(runFacets));
  const scenarios = [...groupBy(runs, ({ analysis }) => analysis.record.scenario.name).values()];
  return html`<section id="matrix" ${all}><h2>Time against the baseline</h2>
${remark("The geometric mean over a run's queries, with its 95% interval; lower is better. ★ marks the fastest layout and those that no other beats. Faster and slower mean a significant gap of over 5%. Each row has its own baseline, so rows do not compare engines.")}
${scenarios.map(scenarioSection)}</section>
${trends.length > 0 && html`<section id="trends" ${shownFor(trends.flatMap(trendFacets))}><h2>Trends over versions</h2>\n${trends.map(trendSection)}</section>`}
<section id="runs" ${all}><h2>Runs</h2>
${remark(`${LEGEND} ${OVER_FIRST} Brackets hold 95% intervals.`)}
${runs.map(runSection)}</section>`;
}

/** Everything is in the page itself; the script only hides what the filters leave out. */
export function indexPage(
  runs: readonly PublicRun[],
  trends: readonly Trend[],
  extractions: readonly PublicExtraction[],
): string {
  const links = [
    runs.length > 0 && ["#matrix", "Matrix"],
    trends.length > 0 && ["#trends", "Trends"],
    runs.length > 0 && ["#runs", "Runs"],
    extractions.length > 0 && ["#extraction", "Extraction"],
    ["results.md", "Markdown"],
    runs.length > 0 && ["results.csv", "CSV"],
    extractions.length > 0 && ["extraction.csv", "Extraction CSV"],
  ];
  const body = html`${STYLE}<header><h1>${TITLE}</h1>
<p>The same data and queries under several table layouts, in ${plural(runs.length + extractions.length, "run")} of layoutbench.</p>
<nav>${links.map((link) => link && html`<a href="${link[0]}">${link[1]}</a>`)}</nav>
${filterForm([...runs.flatMap(runFacets), ...extractions.flatMap(extractionFacets)])}</header>
${runs.length > 0 && layoutSections(runs, trends)}${extractionSection(extractions)}`;
  return page({ title: `${TITLE} · layoutbench`, body, script: FILTER_SCRIPT });
}
