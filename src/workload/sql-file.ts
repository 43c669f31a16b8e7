import { parse } from "node:path";
import { InputError } from "../common/errors.ts";
import { formatWhole } from "../common/format.ts";
import { readTextFile } from "../common/text-file.ts";
import { SQL_LIMITS } from "../sql/size.ts";
import { type Classification, classify, skipped, startsStatement, unread } from "./classify.ts";
import type { DigestGroups } from "./digest-groups.ts";
import { normalize } from "./normalize.ts";
import { type Quoting, Scanner } from "./scanner.ts";
import { type Session, SWITCH, switched } from "./session.ts";

export const MAX_SQL_FILE_BYTES = 16 * 2 ** 20;
export const MAX_STATEMENTS = 100_000;
const MAX_WEIGHT = 1e12;
const UNBALANCED = unread("Its brackets do not match");
const TOO_LONG = unread(`The statement is over ${formatWhole(SQL_LIMITS.characters)} characters long`);
const DIRECTIVE = /^@?(name|weight)(?:\s*[:=]\s*|\s+(?=-?[\d.,]+$))(.*)$/i;
const NEXT_DIRECTIVE = /[,;|]?\s(?=@?(?:name|weight)\s*[:=])/i;

interface Directive {
  key: string;
  value: string;
  line: number;
}
interface FileStatement {
  sql: string;
  line: number;
  directives: Directive[];
}

/** Signs of a wrong reading of quotes: an open string, a loose backslash, or a word stuck to a string's end. */
function readQuotes(text: string, quoting: Quoting): { oddities: number; ends: string } {
  const scanner = new Scanner(text, quoting);
  const ends: number[] = [];
  let oddities = 0;
  while (scanner.next()) {
    if (scanner.kind === "string" || scanner.kind === "name") ends.push(scanner.end);
    else if (scanner.text === "\\" || (scanner.kind === "word" && scanner.start === ends.at(-1))) oddities++;
  }
  return { oddities: oddities + Number(scanner.unclosed), ends: ends.join() };
}

function quotingOf(text: string, path: string): Quoting {
  const first = text.search(/\\['"]/);
  if (first < 0) return "standard";
  const [standard, escaped] = [readQuotes(text, "standard"), readQuotes(text, "backslashes")];
  if (escaped.oddities < standard.oddities) return "backslashes";
  if (escaped.oddities > standard.oddities || escaped.ends === standard.ends) return "standard";
  throw new InputError(
    `${path}:${text.slice(0, first).split("\n").length}: the backslash may or may not escape the quote after it. Write a quote inside a string as ''.`,
  );
}

function directivesIn(comment: string, firstLine: number): Directive[] {
  return comment
    .replace(/(?<!\*)\*+\/$/, "")
    .split("\n")
    .flatMap((text, index) => {
      const parts = text.replace(/^[\s/*#-]+/, "").split(NEXT_DIRECTIVE);
      const matches = parts.map((part) => DIRECTIVE.exec(part.trim()));
      // A line that starts with anything else is an ordinary comment.
      if (matches[0] === null) return [];
      return matches
        .filter((match) => match !== null)
        .map(([, key = "", value = ""]) => ({ key: key.toLowerCase(), value, line: firstLine + index }));
    });
}

function* statementsOf(text: string, quoting: Quoting, path: string): Generator<FileStatement> {
  const scanner = new Scanner(text, quoting);
  const misplaced = ({ key, line }: Directive) =>
    new InputError(
      `${path}:${line}: this ${key} is not before a statement. Put it on a line above its statement, and end the previous one with a semicolon.`,
    );
  let line = 1;
  let lineEnd = text.indexOf("\n");
  let lastEndLine = 0;
  let open: { start: number; line: number } | null = null;
  let directives: Directive[] = [];
  let inside: Directive | undefined;
  while (scanner.next()) {
    for (; lineEnd >= 0 && lineEnd < scanner.start; lineEnd = text.indexOf("\n", lineEnd + 1)) line++;
    if (scanner.unclosed) throw new InputError(`${path}:${line}: a quote or comment is never closed. Close it.`);
    if (scanner.kind === "comment") {
      for (const directive of directivesIn(scanner.text, line)) {
        // Within a statement, `-- weight: in grams` is a note on a column.
        if (!open) directives.push(directive);
        else if (directive.key === "weight" && Number(directive.value) > 0) throw misplaced(directive);
        else inside = directive;
      }
      continue;
    }
    if (inside && /^(select|with|insert|create)$/i.test(scanner.text)) throw misplaced(inside);
    inside = undefined;
    if (scanner.text !== ";") {
      const trailing = open ? undefined : directives.find((each) => each.line === lastEndLine && each.line < line);
      if (trailing) throw misplaced(trailing);
      open ??= { start: scanner.start, line };
    } else if (open) {
      yield { sql: text.slice(open.start, scanner.start), line: open.line, directives };
      open = null;
      directives = [];
      lastEndLine = line;
    }
  }
  if (open) yield { sql: text.slice(open.start), line: open.line, directives };
  // A statement that is commented out may keep its name and weight above it.
  else if (directives[0]?.line === lastEndLine) throw misplaced(directives[0]);
}

function weightOf(directive: Directive | undefined, path: string): number {
  if (!directive) return 1;
  const weight = Number(/^(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d+)?(?=;?$|\s+(\(|--|#))/i.exec(directive.value)?.[0]);
  if (weight <= MAX_WEIGHT) return weight;
  throw new InputError(
    `${path}:${directive.line}: "${directive.value}" is not a weight. Write how often the statement runs, as a number from 0 to 1e12 such as 3, 0.5 or 1200.`,
  );
}

const fitName = (text: string) => (text.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join("-").slice(0, 60);

/** The start of a very long statement is enough to tell a dump's INSERT from a query. */
function classifyStart(sql: string, quoting: Quoting): { tokens: string[]; classification: Classification } {
  const { tokens, unbalanced } = normalize(sql.slice(0, SQL_LIMITS.characters), quoting);
  const classification = classify(tokens);
  if (sql.length <= SQL_LIMITS.characters) return { tokens, classification: unbalanced ? UNBALANCED : classification };
  return { tokens, classification: classification.is === "writer" ? classification : TOO_LONG };
}

export function readSqlFile(path: string, groups: DigestGroups): void {
  const text = readTextFile(path, MAX_SQL_FILE_BYTES);
  const quoting = quotingOf(text, path);
  const stem = fitName(parse(path).name) || "query";
  const statements = Array.from(statementsOf(text, quoting, path), (written, index) => {
    if (index === MAX_STATEMENTS) {
      throw new InputError(
        `${path} has more statements than the limit of ${formatWhole(MAX_STATEMENTS)}. Split the file.`,
      );
    }
    return { ...written, ...classifyStart(written.sql, quoting) };
  });
  const several = statements.filter(({ classification }) => classification.is !== "skipped").length > 1;
  let session: Session = { catalog: null, database: null };
  let position = 0;
  for (const { sql, line, directives, tokens, classification } of statements) {
    if (SWITCH.test(tokens.slice(0, 3).join(" "))) {
      if (tokens.slice(2, -1).some(startsStatement)) {
        throw new InputError(
          `${path}:${line}: ${tokens[0]?.toUpperCase()} runs into the next statement. End it with a semicolon.`,
        );
      }
      session = switched(session, sql, quoting);
      continue;
    }
    const only = (key: string) => {
      const [first, second] = directives.filter((directive) => directive.key === key);
      if (second) throw new InputError(`${path}:${second.line}: the statement has a ${key} already. Remove one.`);
      return first;
    };
    if (classification.is !== "skipped") position++;
    const weight = weightOf(only("weight"), path);
    groups.hasWeights ||= only("weight") !== undefined && weight > 0;
    const name = fitName(only("name")?.value ?? "") || (several ? `${stem}-${position}` : stem);
    const statement = { sql, quoting, tokens, classification, place: `${path}:${line}`, ...session, name };
    if (weight === 0) statement.classification = skipped("Its weight is 0");
    groups.add(statement, {
      weight: weight || 1,
      time: null,
      day: null,
      cpuMs: null,
      latencyMs: null,
      shuffleBytes: null,
    });
  }
}
