import { type Quoting, Scanner } from "./scanner.ts";

/** `\%` and `\_` keep their backslash, for LIKE. */
const ESCAPES: Record<string, string> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  "%": "\\%",
  _: "\\_",
};

function requoted(token: string, mark: string): string {
  const value = token
    .slice(1, -1)
    .replace(new RegExp(String.raw`\\(.)|${token.charAt(0)}{2}`, "gs"), (pair, escaped?: string) =>
      escaped === undefined ? pair.charAt(0) : (ESCAPES[escaped] ?? escaped),
    );
  return mark + value.replaceAll(mark, mark + mark) + mark;
}

/** A statement without backslash escapes, semicolons and comments other than hints. */
export function standardSql(sql: string, quoting: Quoting): string {
  const scanner = new Scanner(sql, quoting);
  const parts: string[] = [];
  let position = 0;
  let afterAs = false;
  while (scanner.next()) {
    const { kind, text } = scanner;
    parts.push(sql.slice(position, scanner.start).replace(/[^\t\n]/g, " "));
    position = scanner.end;
    if (kind === "comment") parts.push(text.startsWith("/*+") ? text : " ");
    else if (kind === "escaped-space") parts.push(text === "\\n" ? "\n" : " ");
    else {
      if (kind === "string" && quoting === "log" && afterAs) parts.push(requoted(text, "`"));
      else if (quoting !== "standard" && /^['"]/.test(text)) parts.push(requoted(text, kind === "string" ? "'" : '"'));
      else if (text !== ";") parts.push(text);
      afterAs = text.toLowerCase() === "as";
    }
  }
  return parts.join("").trim();
}
