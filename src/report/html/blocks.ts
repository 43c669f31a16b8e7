import type { Viz } from "@viz-js/viz";
import type { Measurement } from "../../record/measurement.ts";
import { stateWarning } from "../run-text.ts";
import type { Table } from "../tables.ts";
import { type Content, html, htmlList, htmlTable, isEmpty, type Markup } from "./markup.ts";

/** The drawing libraries. One that did not load throws when it is asked for, and so costs only its own figures. */
export interface Pens {
  charts(): typeof import("./charts.ts");
  graphviz(): Viz;
}

function held<T>(result: PromiseSettledResult<T>): () => T {
  return () => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  };
}

export async function loadPens({ plans }: { plans: boolean }): Promise<Pens> {
  const [charts, graphviz] = await Promise.allSettled([
    import("./charts.ts"),
    plans ? import("@viz-js/viz").then(({ instance }) => instance()) : Promise.reject(new Error("No plans to draw.")),
  ]);
  return { charts: held(charts), graphviz: held(graphviz) };
}

/** To be called before a run. Ctrl-C also ends tsx's compiler, and the report that follows could not load its charts. */
export const preloadPens = (): Promise<Pens> => loadPens({ plans: false });

export const remark = (text: string): Content => text && html`<p class="muted">${text}</p>\n`;

export function figure(title: string, legend: string, draw: () => Content): Markup {
  const caption = html`<figcaption><b>${title}</b> <span>${legend}</span></figcaption>`;
  try {
    return html`<figure>${caption}${draw()}</figure>\n`;
  } catch {
    // The error's own words stay out: they may hold a local path.
    return html`<figure>${caption}${remark("This could not be drawn.")}</figure>\n`;
  }
}

// Each of these gives nothing when it would hold nothing.

export const panels = (...figures: Content[]): Content =>
  !isEmpty(figures) && html`<div class="panels">${figures}</div>\n`;

export const folded = (summary: string, ...body: Content[]): Content =>
  !isEmpty(body) && html`<details><summary>${summary}</summary>${body}</details>\n`;

export const titled = (title: string, ...body: Content[]): Content => !isEmpty(body) && html`<h4>${title}</h4>${body}`;

/** `legend` says how to read `body`. */
export const explained = (legend: string, ...body: Content[]): Content => !isEmpty(body) && [remark(legend), body];

/** For a table that stands under a heading of its own. */
export const bareTable = (table: Table): Markup => htmlTable({ ...table, title: "" });

export function conclusionBox([headline, ...rest]: string[]): Content {
  return headline && html`<p class="conclusion"><strong>${headline}</strong> ${rest.join(" ")}</p>\n`;
}

export const problemsBox = (faults: string[]): Content =>
  faults.length > 0 && html`<div class="warning"><strong>Problems</strong>${htmlList(faults)}</div>`;

export function stateBox(record: Measurement): Content {
  const warning = stateWarning(record);
  return warning && html`<p class="warning"><strong>${warning}</strong></p>`;
}

export const code = (text: string): Markup => html`<pre>${text.trim()}</pre>\n`;
