import type { Chart, Figure } from "../charts.ts";
import {
  type Block,
  CODE_SPAN,
  type Document,
  type Figures,
  type Filter,
  type Link,
  type Section,
  type Text,
} from "../document.ts";
import type { Cell, Facets, Table } from "../tables.ts";
import { drawGraph } from "./graph.ts";
import { type ChartLibraries, loadChartLibraries } from "./libraries.ts";
import { type Html, html, type Markup, page } from "./markup.ts";
import { COPY_SCRIPT, FILTER_SCRIPT } from "./script.ts";

interface Context {
  libraries: ChartLibraries;
  ids: Map<Section, string>;
  /** Of the next heading. */
  level: number;
}

const prose = (text: string): Html =>
  text.split(CODE_SPAN).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));

const anchor = ({ text, href }: Link): Markup => html`<a href="${href}">${text}</a>`;
const nav = (links: Link[]): Html => links.length > 0 && html`<nav>${links.map(anchor)}</nav>\n`;
const classed = (...names: (string | false | undefined)[]): Html =>
  names.some(Boolean) && html` class="${names.filter(Boolean).join(" ")}"`;
const shownFor = (facets: Facets[] | undefined): Html => facets && html` data-facets="${JSON.stringify(facets)}"`;

function paragraph({ lead, text, link, style }: Text): Markup {
  const emphasised = lead && html`<strong>${lead}</strong>${text && " "}`;
  return html`<p${classed(style)}>${emphasised}${prose(text)}${link && html` ${anchor(link)}.`}</p>\n`;
}

function cellContent(cell: Cell): Html {
  if (typeof cell === "string") return prose(cell);
  const [first = "", ...rest] = cell.lines;
  const head = cell.href ? anchor({ text: first, href: cell.href }) : first;
  return [head, rest.map((line) => html`<small>${line}</small>`)];
}

/** With `labelled`, it carries its column's heading, for a phone to show. */
function tableCell(cell: Cell, column: Table["columns"][number] | undefined, labelled = false): Markup {
  const classes = classed(column?.numeric && "number", typeof cell !== "string" && cell.tone);
  return html`<td${classes}${labelled && html` data-label="${column?.heading}"`}>${cellContent(cell)}</td>`;
}

/** Scrolls inside its own box on a narrow screen. */
function table({ title, columns, rows, rowFacets, stacks }: Table): Markup {
  const headings = columns.map(
    ({ heading, numeric }) => html`<th scope="col"${classed(numeric && "number")}>${heading}</th>`,
  );
  const lines = rows.map((row, index) => {
    const facets = rowFacets?.[index];
    return html`<tr${shownFor(facets && [facets])}>${row.map((cell, column) => tableCell(cell, columns[column], stacks))}</tr>\n`;
  });
  return html`<div class="scroll" tabindex="0"><table${classed(stacks && "stacks")}>${title && html`<caption>${title}</caption>`}
<thead><tr>${headings}</tr></thead>
<tbody>${lines}</tbody></table></div>\n`;
}

function drawing(chart: Chart, libraries: ChartLibraries): Markup {
  try {
    return chart.type === "graph" ? drawGraph(libraries.graphviz(), chart.graph) : libraries.plot().drawChart(chart);
  } catch {
    // The error's own words stay out: they may hold a local path.
    return html`<p class="remark">This could not be drawn.</p>`;
  }
}

const isGraph = ({ chart }: Figure): boolean => chart?.type === "graph";

function panels({ figures, legend }: Figures, { libraries }: Context): Markup {
  const drawn = figures.map(
    ({ title, caption, chart }) =>
      html`<figure><figcaption><b>${title}</b> <span>${caption}</span></figcaption>${chart && drawing(chart, libraries)}</figure>\n`,
  );
  return html`${legend && html`<p class="remark">${legend}</p>\n`}<div${classed("panels", figures.some(isGraph) && "plans")}>${drawn}</div>\n`;
}

/** Links to the sections that have a heading at this level. */
function contents(blocks: Block[], context: Context): Link[] {
  return blocks.flatMap((block) => {
    if (block.kind !== "section" || block.folded) return [];
    return block.title ? [{ text: block.title, href: `#${context.ids.get(block)}` }] : contents(block.blocks, context);
  });
}

function section(block: Section, context: Context): Html {
  const { title, blocks, facets } = block;
  const inner = { ...context, level: context.level + (title ? 1 : 0) };
  const body = blocks.map((each) => render(each, inner));
  if (!title) return facets ? html`<div${shownFor(facets)}>${body}</div>\n` : body;
  if (block.folded) return html`<details><summary>${title}</summary>${body}</details>\n`;
  return html`<section id="${context.ids.get(block)}"${shownFor(facets)}><h${context.level}>${title}</h${context.level}>
${block.contents && nav(contents(blocks, context))}${body}</section>\n`;
}

function render(block: Block, context: Context): Html {
  switch (block.kind) {
    case "section":
      return section(block, context);
    case "text":
      return paragraph(block);
    case "list": {
      const items = block.items.map((item) => html`<li>${prose(item)}</li>`);
      return html`<div${classed(block.style)}>${block.title && html`<p><strong>${block.title}</strong></p>`}<ul>${items}</ul></div>\n`;
    }
    case "table":
      return table(block.table);
    case "figures":
      return panels(block, context);
    case "code":
      return html`<div class="code"><pre>${block.text.trim()}</pre></div>\n`;
    case "diff":
      return html`<details><summary>${block.title}</summary><div class="code"><pre>${block.text}</pre></div></details>\n`;
    case "links":
      return nav(block.links);
  }
}

/** Hidden until the script shows it, as it would do nothing without. */
function filterForm(filters: Filter[]): Markup {
  const selects = filters.map(({ name, label, values }) => {
    const options = values.map((value) => html`<option value="${value}">${value}</option>`);
    return html`<label>${label} <select name="${name}"><option value="">All</option>${options}</select></label>\n`;
  });
  return html`<form class="filters" autocomplete="off" hidden>${selects}<button type="button">Reset</button></form>
<p id="no-match" class="warning" role="status" hidden>No run matches these filters.</p>\n`;
}

const descendants = (blocks: Block[]): Block[] =>
  blocks.flatMap((block) => (block.kind === "section" ? [block, ...descendants(block.blocks)] : [block]));

/** A section's id comes from its title, with a number where that is taken. */
function sectionIds(all: Block[]): Map<Section, string> {
  const sections = all.filter((block) => block.kind === "section");
  const taken = new Set(["no-match", ...sections.flatMap(({ id }) => id ?? [])]);
  const ids = new Map<Section, string>();
  for (const each of sections.filter(({ title, folded }) => title && !folded)) {
    const stem = (each.title.toLowerCase().match(/[a-z\d]+/g) ?? ["section"]).join("-").slice(0, 60);
    let id = stem;
    for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
    taken.add(id);
    ids.set(each, each.id ?? id);
  }
  return ids;
}

/** One page that needs no network, and that shows everything without JavaScript. */
export async function renderHtml({ title, blocks, links = [], filters }: Document): Promise<string> {
  const all = descendants(blocks);
  const graphs = all.some((block) => block.kind === "figures" && block.figures.some(isGraph));
  const context = { libraries: await loadChartLibraries({ graphs }), ids: sectionIds(all), level: 2 };
  return page({
    title: `${title} · layoutbench`,
    body: html`<header>${nav(links)}<h1>${title}</h1>
${nav(contents(blocks, context))}${filters && filterForm(filters)}</header>
${blocks.map((block) => render(block, context))}`,
    script: filters ? COPY_SCRIPT + FILTER_SCRIPT : COPY_SCRIPT,
  });
}
