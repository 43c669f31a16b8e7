import { stripVTControlCharacters } from "node:util";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "" };
const ROW_HEADING = /^\*{3,} \d+\. row \*{3,}$/;
const CLIENT_LINE = /^(\+-+\+$|\d+ rows? in set|(mysql|MySQL|MariaDB|StarRocks|Doris)( \[[^\]]*\])? ?>)/;
const FIRST_ROW = String.raw` *(PLAN FRAGMENT \d|Physical\w+|Query:|\{ *$)`;
const FRAMED = new RegExp(String.raw`^ *\|${FIRST_ROW}`, "m");
const QUOTED = new RegExp(`^"${FIRST_ROW}`, "m");

/** A whole profile on one line: the mysql client's batch mode, or a JSON reply, even one that is cut short. */
function unescaped(line: string): string {
  if (!/(Query:|Summary:|^\{)(\\r)?\\n/.test(line)) return line;
  return line.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code: string | undefined, character: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character),
  );
}

/** `\G` puts a heading before each row, and the column's name before its value. */
function withoutRowHeadings(lines: string[]): string[] {
  const isHeading = (line = "") => ROW_HEADING.test(line.trim());
  return lines
    .map((line, at) => (isHeading(lines[at - 1]) ? line.replace(/^[^:]*: ?/, "") : line))
    .filter((line) => !isHeading(line));
}

function unframed(line: string): string {
  const row = line.trim();
  return row.startsWith("|") ? row.slice(1, row.endsWith("|") ? -1 : undefined).replace(/^ /, "") : line;
}

/** An engine's own text, from what a client, a browser or an HTTP reply made of it, with single spaces. */
export function unwrapPasted(saved: string): string {
  const plain = stripVTControlCharacters(saved.replace(/^\uFEFF/, ""))
    .split(/\r\n?|\n/)
    .map(unescaped)
    .join("\n")
    .replace(/<\/?br ?\/?>/g, "\n")
    .replace(/&nbsp;|[\u00a0\t]/g, " ")
    // The web UI doubles spaces. Only the tree that a Doris profile embeds needs its columns.
    .replace(/^([| ]*[+|]--(?=Physical))| +/gm, (_, branch?: string) => branch ?? " ");
  let lines = withoutRowHeadings(plain.split("\n")).filter((line) => !CLIENT_LINE.test(line.trim()));
  if (FRAMED.test(plain)) lines = lines.map(unframed);
  else if (QUOTED.test(plain)) lines = lines.map((line) => line.replace(/^"|"$/g, "").replaceAll('""', '"'));
  return lines.join("\n");
}
