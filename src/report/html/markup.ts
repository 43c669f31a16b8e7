import { createHash } from "node:crypto";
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
export type Html = Markup | string | number | false | null | undefined | readonly Html[];

function render(content: Html): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not `Markup`, for use as text or inside a quoted attribute. */
export function html(strings: TemplateStringsArray, ...values: Html[]): Markup {
  return new Markup(strings.map((text, index) => text + render(values[index])).join(""));
}

export interface Page {
  title: string;
  body: Html;
  /** Our own code, never users' text. It runs after the body, and is the only script that may. */
  script: string;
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
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`,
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
<script>${new Markup(script)}</script>
</body>
</html>
`.toString();
}
