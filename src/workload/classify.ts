import { onlyParentheses, outermost } from "../sql/brackets.ts";
import type { Writer } from "./workload.ts";

export type LeftOutReason = { is: "skipped" | "unread"; reason: string };
export type Classification =
  | { is: "query" }
  /** Only the first `length` tokens make its digest. */
  | { is: "writer"; kind: Writer["kind"]; table: string[]; length: number }
  | LeftOutReason;

export const skipped = (reason: string): LeftOutReason => ({ is: "skipped", reason });
export const unread = (reason: string): LeftOutReason => ({ is: "unread", reason });

const QUERIES = new Set(["select", "with", "from", "("]);
const WRITERS = new Map<string, Writer["kind"]>([
  ["insert", "insert"],
  ["replace", "insert"],
  ["update", "update"],
  ["delete", "delete"],
  ["merge", "merge"],
  ["load", "load"],
  ["copy", "load"],
]);
const OTHERS = new Set(
  `add admin alter analyze backup begin build cache call cancel clean clear comment commit create deallocate desc describe
  drop explain export grant help install kill lock msck optimize pause pragma prepare recover refresh reset restore resume
  revoke rollback set show start stop submit switch sync trace truncate uncache uninstall unlock unset use vacuum values
  warm`.split(/\s+/),
);
const BEFORE_TABLE = new Set(["into", "overwrite", "table", "from", "ignore"]);

export const startsStatement = (token: string): boolean =>
  QUERIES.has(token) || WRITERS.has(token) || OTHERS.has(token);

/** The first token outside brackets that passes the test, or -1. */
function findOutside(tokens: string[], test: (token: string, index: number) => boolean): number {
  return outermost(tokens, onlyParentheses).find((index) => test(tokens[index] ?? "", index)) ?? -1;
}

/** Where the write that follows a `WITH` starts, or 0 for a query. */
function verbAfterCtes(tokens: string[]): number {
  const at = findOutside(tokens, (token, index) =>
    token === "update" ? tokens[index - 1] === ")" : WRITERS.has(token) && BEFORE_TABLE.has(tokens[index + 1] ?? ""),
  );
  return Math.max(0, at);
}

function writer(tokens: string[], verb: number, kind: Writer["kind"]): Classification {
  let at = kind === "load" ? tokens.indexOf("into") : verb + 1;
  while (BEFORE_TABLE.has(tokens[at] ?? "")) at++;
  const name = tokens[at];
  if (name === undefined) return unread("It names no table to write");
  const table = [name];
  for (; tokens[at + 1] === "." && at + 2 < tokens.length; at += 2) table.push(tokens[at + 2] as string);
  // `LOAD LABEL db.label` names the database there alone.
  if (tokens[1] === "label" && tokens[3] === "." && table.length === 1) table.unshift(tokens[2] as string);
  return { is: "writer", kind, table, length: kind === "insert" || kind === "load" ? at + 1 : tokens.length };
}

/** What one statement is, from its tokens alone: a log's own flag for queries is unreliable. */
export function classify(tokens: string[]): Classification {
  if (tokens.length === 0) return skipped("No statement");
  const verb = tokens[0] === "with" ? verbAfterCtes(tokens) : 0;
  const first = tokens[verb] as string;
  if (QUERIES.has(first)) return tokens.includes("from") ? { is: "query" } : skipped("Reads no table");
  const selects = tokens.includes("select") && tokens.includes("from");
  const kind = WRITERS.get(first);
  if (kind) {
    const listsRows = () => {
      const source = tokens[findOutside(tokens, (token) => /^(values?|select)$/.test(token))];
      return source === "values" || source === "value";
    };
    return kind === "insert" && selects && !listsRows() ? { is: "query" } : writer(tokens, verb, kind);
  }
  if (first === "create" && selects && /^create (or replace )?(\w+ )?table /.test(tokens.slice(0, 6).join(" "))) {
    return { is: "query" };
  }
  if (first === "execute") return unread("It runs a prepared statement, whose text is not there");
  return OTHERS.has(first)
    ? skipped("Neither a query nor a write (SET, SHOW, DDL and the like)")
    : unread("It does not start with an SQL keyword");
}
