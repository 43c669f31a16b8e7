import { stripVTControlCharacters } from "node:util";
import { boundedLines, checkEvidence } from "../../evidence-limits.ts";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "" };
const ROW_HEADING = /^\*{3,} \d+\. row \*{3,}$/;
const CLIENT_LINE = /^(\+-+\+$|\d+ rows? in set|(mysql|MySQL|MariaDB|StarRocks|Doris)( \[[^\]]*\])? ?>)/;
const FIRST_ROW = String.raw` *(PLAN FRAGMENT \d|Physical\w+|Query:|Summary *\|$|\{ *$)`;
const FRAMED = new RegExp(String.raw`^ *\|${FIRST_ROW}`, "m");
const QUOTED = new RegExp(`^"${FIRST_ROW}`, "m");

/** A whole profile on one line: the mysql client's batch mode, or a JSON reply, even one that is cut short. */
function unescaped(line: string): string {
  if (!/(Query:|Summary:|^\{)(\\r)?\\n/.test(line)) return line;
  // Piece by piece, as one replacement would hold all its matches at once.
  return boundedLines(line, /(?<=\\n)/)
    .map((piece) => {
      checkEvidence("lineLength", piece.length);
      return piece.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code: string | undefined, character: string) =>
        code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character),
      );
    })
    .join("");
}

/** The web UI doubles spaces. Only the tree that a Doris profile embeds needs its columns. */
function singleSpaced(line: string): string {
  checkEvidence("lineLength", line.length);
  const plain = line.replace(/&nbsp;|[\u00a0\t]/g, " ");
  const branch = /^[| ]*[+|]--(?=Physical)/.exec(plain)?.[0] ?? "";
  return branch + plain.slice(branch.length).replace(/ {2,}/g, " ");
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
  const unpacked = boundedLines(stripVTControlCharacters(saved.replace(/^\uFEFF/, ""))).map(unescaped);
  const rows = boundedLines(unpacked.join("\n"), /\n|<\/?br ?\/?>/).map(singleSpaced);
  const plain = rows.join("\n");
  let lines = withoutRowHeadings(rows).filter((line) => !CLIENT_LINE.test(line.trim()));
  if (FRAMED.test(plain)) lines = lines.map(unframed);
  else if (QUOTED.test(plain)) lines = lines.map((line) => line.replace(/^"|"$/g, "").replaceAll('""', '"'));
  return lines.join("\n");
}
