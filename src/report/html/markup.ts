import { createHash } from "node:crypto";
import type { Table } from "../tables.ts";
import { STYLE } from "./style.ts";

/** Text that is already HTML. Make it with `html`, unless a library wrote and escaped it. */
export class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

/** Lists are joined; `false`, `null` and `undefined` give nothing. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not `Markup`, for use as text or inside a quoted attribute. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(strings.map((text, index) => text + render(values[index])).join(""));
}

export const isEmpty = (content: Content): boolean => render(content) === "";

export function htmlList(items: readonly string[]): Markup {
  return items.length === 0 ? html`` : html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>\n`;
}

/** Scrolls inside its own box on a narrow screen. The title is its caption; a table without rows gives nothing. */
export function htmlTable({ title, columns, rows }: Table): Markup {
  if (rows.length === 0) return html``;
  const align = (index: number) => columns[index]?.numeric && html` class="number"`;
  const headings = columns.map(({ heading }, index) => html`<th scope="col"${align(index)}>${heading}</th>`);
  const lines = rows.map((row) => html`<tr>${row.map((text, index) => html`<td${align(index)}>${text}</td>`)}</tr>\n`);
  return html`<div class="scroll" tabindex="0"><table>${title && html`<caption>${title}</caption>`}
<thead><tr>${headings}</tr></thead>
<tbody>${lines}</tbody></table></div>\n`;
}

export interface Page {
  title: string;
  body: Content;
  /** Our own code, never users' text. It runs after the body, and is the only script that may. */
  script?: string;
}

/** A whole document, which the browser forbids to make any request. */
export function page({ title, body, script }: Page): string {
  const policy = [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    // For the empty icon, without which browsers ask for /favicon.ico.
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(script ? [`script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`] : []),
  ];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy.join("; "))}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
${body}
</main>
${script && html`<script>${new Markup(script)}</script>\n`}</body>
</html>
`.toString();
}
