import { inNumericOrder } from "../common/lists.ts";
import type { TargetRecord } from "../record/record.ts";
import { html, type Markup } from "../report/html/markup.ts";
import type { PublicRun } from "./public-run.ts";

const LABELS = { scenario: "Scenario", engine: "Engine", version: "Version", scale: "Scale" };

export type Facets = Record<keyof typeof LABELS, string>;

export function facetsOf({ analysis: { record } }: PublicRun, { engine, version }: TargetRecord): Facets {
  const scale = String(record.dataset.scale ?? "own data");
  return { scenario: record.scenario.name, engine, version: version ?? "unknown", scale };
}

export const runFacets = (run: PublicRun): Facets[] =>
  run.analysis.record.targets.map((target) => facetsOf(run, target));

/** An attribute. Its element shows while any one of `facets` passes every filter. */
export const shownFor = (facets: readonly Facets[]): Markup => html`data-facets="${JSON.stringify(facets)}"`;

/** Hidden until the script shows it, as it would do nothing without. */
export function filterForm(all: readonly Facets[]): Markup {
  const selects = Object.entries(LABELS).map(([name, label]) => {
    const values = [...new Set(all.map((facets) => facets[name as keyof Facets]))].sort(
      (a, b) => (name === "scale" && Number(a) - Number(b)) || inNumericOrder(a, b),
    );
    const options = values.map((value) => html`<option value="${value}">${value}</option>`);
    return html`<label>${label} <select name="${name}"><option value="">All</option>${options}</select></label>\n`;
  });
  return html`<form class="filters" hidden>${selects}</form>
<p id="no-match" class="warning" role="status" hidden>No run matches these filters.</p>\n`;
}

export const FILTER_SCRIPT = `
const form = document.querySelector(".filters");
const selects = [...form.elements];
function applyFilters() {
  const chosen = selects.filter(({ value }) => value).map(({ name, value }) => [name, value]);
  const passes = (facets) => chosen.every(([name, value]) => facets[name] === value);
  const elements = [...document.querySelectorAll("[data-facets]")];
  for (const element of elements) element.hidden = !JSON.parse(element.dataset.facets).some(passes);
  document.getElementById("no-match").hidden = elements.some(({ hidden }) => !hidden);
  return chosen;
}
for (const select of selects) {
  select.value = new URLSearchParams(location.search).get(select.name) ?? "";
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}
applyFilters();
form.addEventListener("change", () => {
  const url = new URL(location.href);
  url.search = new URLSearchParams(applyFilters());
  history.replaceState(null, "", url);
});
form.hidden = false;
`;
