import { describe, expect, test } from "vitest";
import * as doris from "../../../../src/engines/doris/evidence/index.ts";
import * as starrocks from "../../../../src/engines/starrocks/evidence/index.ts";
import * as dorisText from "../../doris/evidence/fixtures.ts";
import * as starrocksText from "../../starrocks/evidence/fixtures.ts";

const rows = (text) => text.trimEnd().split("\n");
const border = `+${"-".repeat(30)}+`;
const session = (lines) =>
  ["mysql> EXPLAIN SELECT *", "    -> FROM t;", ...lines, "9 rows in set (0.01 sec)", "", "mysql> "].join("\n");
const boxed = (cells) =>
  session([border, "| Explain String |", border, ...cells.map((cell) => `| ${cell.padEnd(90)} |`), border]);
const vertical = (cells, column) =>
  session(cells.flatMap((cell, at) => [`${"*".repeat(27)} ${at + 1}. row ${"*".repeat(27)}`, `${column}: ${cell}`]));

const ANY = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "a byte order mark": (text) => `\uFEFF${text}`,
  "doubled no-break spaces": (text) => text.replaceAll(" ", "\u00a0\u00a0"),
  "HTML spaces and breaks": (text) => text.replaceAll(" ", "&nbsp;&nbsp;").replaceAll("\n", "</br>"),
  "no indent": (text) => text.replace(/^ +(?!.*Physical)/gm, ""),
  "colours and a code fence": (text) => `\`\`\`\n\u001b[1m${text}\u001b[0m\`\`\``,
};
const PLAN = {
  ...ANY,
  "the client's frame": (text) => boxed(rows(text)),
  "\\G": (text) => vertical(rows(text), "Explain String(Nereids Planner)"),
  "a CSV export": (text) => ["Explain String", ...rows(text)].map((row) => `"${row}"`).join("\n"),
};
const PROFILE = {
  ...ANY,
  "the client's frame": (text) => boxed([text]),
  "\\G": (text) => vertical([text], "get_query_profile('0a1b')"),
  "batch mode": (text) => `get_query_profile('0a1b')\n${text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n`,
};
const REPLY = {
  ...PROFILE,
  "an HTTP reply": (text) =>
    JSON.stringify({ msg: "success", code: 0, data: { profile: text } }).replaceAll("=", "\\u003d"),
  "an HTTP reply through jq": (text) => JSON.stringify({ data: { profile: text } }, null, 2),
};

describe.each([
  ["StarRocks' plan", starrocks, starrocksText.plan, PLAN, doris],
  ["StarRocks' profile", starrocks, starrocksText.profile, PROFILE, doris],
  ["StarRocks' JSON profile", starrocks, `${JSON.stringify(starrocksText.profileTree, null, 2)}\n`, PROFILE, doris],
  ["Doris' plan", doris, dorisText.plan, PLAN, starrocks],
  ["Doris' shape plan", doris, dorisText.shapePlan, PLAN, starrocks],
  ["Doris' profile", doris, dorisText.profile, REPLY, starrocks],
])("%s", (_, engine, text, forms, other) => {
  test.each(Object.keys(forms))("reads the same with %s", (form) => {
    expect(engine.inspect(text).facts.operators.length).toBeGreaterThan(7);
    expect(engine.inspect(forms[form](text))).toEqual(engine.inspect(text));
  });
  test("is not the other engine's", () => expect(other.inspect(text)).toBeUndefined());
  test("twice in a file is refused", () =>
    expect(() => engine.inspect(text + text)).toThrow(/more than one|malformed/));
});

test("limits are refused by name", () => {
  const deep = `{"Query": {"Query ID": "1", "a": ${"[".repeat(100_000)}${"]".repeat(100_000)}}}`;
  expect(() => starrocks.inspect(deep)).toThrow("limit of 500 levels");
  const long = `PLAN FRAGMENT 0\nRESULT SINK\n${"1:Project\n".repeat(5001)}`;
  expect(() => starrocks.inspect(long)).toThrow("limit of 5,000");
  expect(starrocks.readEvidence({ "plan.txt": long }).gaps[0]).toContain("limit of 5,000");
});
