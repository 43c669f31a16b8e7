import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import GithubSlugger from "github-slugger";
import { marked } from "marked";
import { shippedPath } from "../../src/common/shipped.ts";

export const root = shippedPath("");
export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** The project's files, committed or not, without those that git ignores. */
export function projectFiles(...patterns) {
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns];
  const names = execFileSync("git", list, { cwd: root, encoding: "utf8" }).split("\0");
  return names.filter((name) => name && existsSync(join(root, name)));
}

function readPage(name) {
  const tokens = [];
  marked.walkTokens(marked.lexer(readFileSync(join(root, name), "utf8")), (token) => void tokens.push(token));
  const all = (...types) => tokens.filter(({ type }) => types.includes(type));
  const slugger = new GithubSlugger();
  return {
    name,
    blocks: all("code").map(({ lang = "", text }) => ({ lang, text })),
    spans: all("codespan").map(({ text }) => text),
    links: all("link", "image").map(({ href }) => href),
    anchors: all("heading").map(({ text }) => slugger.slug(text)),
    tables: all("table"),
  };
}

export const pages = projectFiles("*.md").map(readPage);

export const pageNamed = (name) => pages.find((page) => page.name === name);
export const blocksOf = (page, lang) => page.blocks.filter((block) => block.lang === lang).map(({ text }) => text);
