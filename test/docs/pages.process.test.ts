import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { createProgram } from "../../src/cli/program.ts";
import { dialect } from "../../src/engines/mpp/dialect.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { testCache } from "../support/cli.ts";
import { folderFor } from "./fixtures.ts";
import { TINY_SCALE } from "./layoutbench.ts";
import { blocksOf, manifest, pageNamed, pages, projectFiles, root } from "./pages.ts";

/** What `find` returns for each page, after the page's name. */
const faults = (find) => pages.flatMap((page) => find(page).map((fault) => `${page.name}: ${fault}`));
const codeOf = (page) => [...page.spans, ...blocksOf(page, "sh")];

test("no command hides in a block that is not marked sh", () => {
  const known = ["sh", "yaml", "sql", "json", "js", "md", "diff", "text"];
  const hiding = ({ lang, text }) =>
    !known.includes(lang) || (lang !== "sh" && /^(\$|layoutbench|npm|npx) /m.test(text));
  expect(faults(({ blocks }) => blocks.filter(hiding).map(({ text }) => text))).toEqual([]);
});

test("every relative link and anchor resolves", () => {
  const broken = (page, link) => {
    const [path, anchor] = link.split("#").map(decodeURIComponent);
    const target = path ? join(dirname(page.name), path) : page.name;
    return !existsSync(join(root, target)) || (anchor && !pageNamed(target)?.anchors.includes(anchor));
  };
  expect(faults((page) => page.links.filter((link) => !URL.canParse(link) && broken(page, link)))).toEqual([]);
});

test("every page of the manual can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const name of reached) {
    for (const link of pageNamed(name)?.links ?? []) reached.add(join(dirname(name), link.replace(/#.*/, "")));
  }
  expect(projectFiles("docs/*.md", "CHANGELOG.md").filter((name) => !reached.has(name))).toEqual([]);
});

test("every npm script that is named exists", () => {
  const named = (page) => codeOf(page).flatMap((code) => [...code.matchAll(/npm run (?:-s )?([\w:-]+)/g)]);
  expect(faults((page) => named(page).flatMap(([, name]) => (name in manifest.scripts ? [] : name)))).toEqual([]);
});

test("commands and options within sentences exist", () => {
  const { commands } = createProgram({});
  const flagsOf = (list) => ["--help", ...list.flatMap(({ options }) => options.map(({ long }) => long))];
  const ofBenchmarks = ["--small", "--large", "--seconds", "--size", "--run", "--reach"];
  /** Options of other programs: Docker's, npm's, and those of the benchmark scripts. */
  const foreign = ["--network", "--ignore-scripts", "--omit=dev", ...ofBenchmarks];
  const unknown = (span) => {
    const words = span.replace(/^layoutbench /, "").split(" ");
    const command = commands.find((each) => each.name() === words[0]);
    if (!command && /^layoutbench [a-z]+( --|$)/.test(span)) return true;
    if (!command && !span.startsWith("--")) return false;
    const known = command ? flagsOf([command]) : [...flagsOf(commands), ...foreign];
    return words.some((word) => /^--[a-z]/.test(word) && !known.includes(word));
  };
  expect(faults(({ spans }) => spans.filter(unknown))).toEqual([]);
});

test("the changelog has this version as its latest release", () => {
  expect(readFileSync(join(root, "CHANGELOG.md"), "utf8").match(/^## (?!Unreleased)(.*)/m)[1]).toBe(manifest.version);
});

test("every message under troubleshooting is in the source", () => {
  const sources = projectFiles("bin", "datagen", "src").map((name) => readFileSync(join(root, name), "utf8"));
  const messages = pageNamed("docs/troubleshooting.md")
    .tables.flatMap(({ rows }) => rows.flatMap(([first]) => first.tokens))
    .filter(({ type }) => type === "codespan")
    .map(({ text }) => text);
  // A message is put together at its colons and its last full stop.
  const parts = (message) => message.replace(/\.$/, "").split(/…|: /);
  const isThere = (message) => sources.some((source) => parts(message).every((part) => source.includes(part.trim())));
  expect(messages.length).toBeGreaterThan(40);
  expect(messages.filter((message) => !isThere(message))).toEqual([]);
});

describe("YAML", () => {
  const columns = ["id", "customer_id", "country"].map((name) => ({ name, type: "BIGINT" }));
  const catalog = { describe: async () => ({ columns, rows: 1, bytes: 1 }) };
  const server = {
    mayScan: false,
    open: async () => ({ reader: catalog, dialect, signal: new AbortController().signal }),
  };
  const queries = (names, from) =>
    Object.fromEntries(names.map((name) => [name, { sql: `SELECT count(*) FROM ${from.join(", ")}` }]));

  /** A part of a scenario is given the least that makes it whole. */
  function whole(text) {
    const part = parse(text);
    if (part.layouts && part.queries) return text;
    const tables = Object.keys(part.dataset?.files ?? { store_sales: true });
    if (part.expect)
      return stringify({ queries: queries(Object.keys(part.expect), tables), layouts: { a: {}, b: part } });
    return stringify({ queries: queries(["q"], tables), layouts: { a: {} }, ...part });
  }

  /** No scenarios: commands.process.test.ts gives the first to `advise --stats`, and runs the second as a query. */
  const elsewhere = ["docs/advisor/tables.md", "docs/own-data.md"].map((name) => blocksOf(pageNamed(name), "yaml")[0]);
  const blocks = pages.flatMap((page) =>
    blocksOf(page, "yaml").flatMap((text, index) => (elsewhere.includes(text) ? [] : [[index + 1, page.name, text]])),
  );

  test.each(blocks)("block %i of %s loads", async (_number, _page, text) => {
    const path = join(await folderFor(), "shown.yaml");
    writeFileSync(path, whole(text));
    const { scenario } = await loadScenario(path, {
      scale: Number(TINY_SCALE),
      seed: 1,
      cacheFolder: testCache,
      server,
    });
    expect(scenario.layouts[0].tables).not.toEqual([]);
  });
});
