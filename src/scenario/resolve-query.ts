import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { briefMessage, type Duck } from "../common/duckdb.ts";
import { messageOf } from "../common/errors.ts";
import { formatBytes, formatWhole } from "../common/format.ts";
import { findByName, suggest } from "../common/suggest.ts";
import { readTextFile } from "../common/text-file.ts";
import { type AnyDataset, isOnServer } from "../dataset/dataset.ts";
import { whyNotReadOnly } from "../sql/read-only.ts";
import { SQL_LIMITS, whyTooLarge } from "../sql/size.ts";
import { parseQuery, tableNames } from "../sql/syntax-tree.ts";
import { tokenize, trimStatement } from "../sql/tokens.ts";
import { isLiteral } from "./parameters.ts";
import { readsSource } from "./reads-source.ts";
import { longestValue, namesIn, resolveParameters } from "./resolve-parameters.ts";
import { type Query, standardSql } from "./scenario.ts";
import { type KeyPath, MAX_FILE_BYTES, type ScenarioFile } from "./scenario-file.ts";
import type { QueryInput } from "./schema.ts";

export const MAX_QUERY_FILES_BYTES = 50_000_000;

export interface Resolving {
  file: ScenarioFile;
  dataset: AnyDataset;
  /** Holds the dataset's tables, empty. */
  duck: Duck;
  signal?: AbortSignal;
}

/** Errors that no dialect excuses. Any other may be SQL that only the engine knows. */
const UNKNOWN_NAME =
  /Referenced (column|table) .* not found|does not have a column named|Table with name .* does not exist/;

function whyTooLongFilled(sql: string, parameters: Query["parameters"]): string | undefined {
  const lengths = new Map(Object.entries(parameters).map(([name, parameter]) => [name, longestValue(parameter)]));
  const length = tokenize(sql)
    .filter(({ kind }) => kind === "parameter")
    .reduce((sum, { text }) => sum + (lengths.get(text) ?? 0), sql.length);
  if (length <= SQL_LIMITS.characters) return undefined;
  return `with its parameters it has over ${formatWhole(SQL_LIMITS.characters)} characters`;
}

export const besideScenario = (file: ScenarioFile, path: string) =>
  isAbsolute(path) ? path : join(dirname(file.path), path);

/** Before any is read, as one file may be named many times. */
export function checkQueryFiles(file: ScenarioFile, queries: readonly QueryInput[]): void {
  const paths = queries.flatMap((query) => [query, ...query.variants]).flatMap((source) => source.file ?? []);
  const sizes = paths
    .map((path) => besideScenario(file, path))
    .map((path) => (existsSync(path) ? statSync(path).size : 0));
  // A file that is too large by itself gets its own message.
  if (sizes.reduce((sum, size) => sum + Math.min(size, MAX_FILE_BYTES), 0) <= MAX_QUERY_FILES_BYTES) return;
  const limit = formatBytes(MAX_QUERY_FILES_BYTES);
  file.report(["queries"], `The query files together are over the limit of ${limit}. Split the scenario.`);
}

const readQueryFile = (file: ScenarioFile, path: string) => readTextFile(besideScenario(file, path), MAX_FILE_BYTES);

/** Whatever in the queries could name a table, in lower case. What is wrong with them is reported later. */
export function mentionedNames(file: ScenarioFile, queries: QueryInput[]): Set<string> {
  const words = ({ sql = "", file: path }: { sql?: string; file?: string }) => {
    try {
      return tokenize(path === undefined ? sql : readQueryFile(file, path)).map(({ kind, text }) =>
        kind === "string" ? text.slice(1, -1).replaceAll("''", "'") : text,
      );
    } catch {
      return [];
    }
  };
  const values = ({ parameters }: QueryInput) => Object.values(parameters).flatMap(namesIn);
  const all = queries.flatMap((query) => [...[query, ...query.variants].flatMap(words), ...values(query)]);
  return new Set(all.map((word) => String(word).toLowerCase()));
}

function readSql(
  file: ScenarioFile,
  path: KeyPath,
  source: { sql?: string; file?: string; engine?: string },
  parameters: Query["parameters"],
): string | undefined {
  if ((source.sql === undefined) === (source.file === undefined)) {
    file.report(path, "A query needs its text from one place. Give either sql or file.");
    return undefined;
  }
  let sql = source.sql ?? "";
  try {
    if (source.file !== undefined) sql = readQueryFile(file, source.file);
  } catch (error) {
    file.report([...path, "file"], messageOf(error));
    return undefined;
  }
  const excess = whyTooLarge(sql) ?? whyTooLongFilled(sql, parameters);
  if (excess) {
    file.report(path, `The query is too large: ${excess}. Simplify it, or put long lists in a table.`);
    return undefined;
  }
  sql = trimStatement(sql);
  const tokens = tokenize(sql);
  const problems = tokens
    .filter(({ kind, text }) => kind === "parameter" && !Object.hasOwn(parameters, text))
    .map(({ text }) => `The query uses {{${text}}}, which has no value. Add it under parameters.`);
  for (const { kind, text } of tokens) {
    const mentions = kind === "string" ? text.replaceAll(" ", "").match(/(?<=\{\{)[^{}]+(?=\}\})/g) : null;
    const quoted = mentions?.find((name) => Object.hasOwn(parameters, name));
    if (quoted)
      problems.push(
        `{{${quoted}}} is inside a string, where it is not filled in. Remove the quotes: a text value gets its own.`,
      );
  }
  const writes = whyNotReadOnly(sql, { requoted: source.engine === undefined });
  if (writes) problems.push(`The query is not read-only: ${writes}. Write one SELECT statement.`);
  for (const problem of problems) file.report(path, problem);
  return problems.length > 0 ? undefined : sql;
}

/** With another spelling, such as `:item`, in its place, the query would fail only after the load, or time one key. */
function checkDrawnAreUsed(file: ScenarioFile, path: KeyPath, parameters: Query["parameters"], texts: string[]): void {
  const tokens = texts.flatMap((text) => tokenize(text));
  for (const [name, parameter] of Object.entries(parameters)) {
    if (isLiteral(parameter) || tokens.some(({ kind, text }) => kind === "parameter" && text === name)) continue;
    file.report(
      [...path, "parameters", name],
      `The query does not use "${name}". Write {{${name}}} in it, or remove the parameter.`,
    );
  }
}

async function tablesUsed({ dataset, duck }: Resolving, sql: string): Promise<string[]> {
  const tree = await parseQuery(duck, sql);
  // In a dialect that DuckDB cannot parse, any word may be a table: loading one too many harms no result.
  const names = tree ? tableNames(tree) : tokenize(sql).map(({ text }) => text);
  return names.flatMap((name) => findByName(dataset.tables, name)?.name ?? []);
}

export async function resolveQuery(
  context: Resolving,
  name: string,
  input: QueryInput,
  layoutNames: readonly string[],
): Promise<Query> {
  const { file, duck } = context;
  const path = ["queries", name];
  const parameters = resolveParameters(file, path, input, context.dataset);
  const filled = (text: string) => standardSql(text, parameters);
  const sql = readSql(file, path, input, parameters);

  const variants = input.variants.flatMap(({ engine, layout, ...source }, index) => {
    const at = [...path, "variants", index];
    if (!engine && !layout) file.report(at, "This variant applies to nothing. Give it an engine, a layout or both.");
    if (layout && !layoutNames.includes(layout)) {
      file.report([...at, "layout"], `There is no layout "${layout}". ${suggest(layout, layoutNames)}`);
    }
    const text = readSql(file, at, { ...source, engine }, parameters);
    return text === undefined ? [] : [{ engine, layout, sql: text }];
  });

  if (sql !== undefined && input.reference !== "baseline") {
    await duck.run(`DESCRIBE ${filled(sql)}`).catch((error) => {
      if (!UNKNOWN_NAME.test(messageOf(error))) return;
      const line = messageOf(error).match(/LINE (\d+):/)?.[1];
      const place = input.file && line ? `${input.file}:${line}` : `query "${name}"`;
      const cause = briefMessage(error).replace(/^\w+ Error: /, "");
      const fix = 'Correct the name, or add "reference: baseline" if only the engine knows it.';
      file.report(path, `In ${place}: ${cause.replace(/[^.?!]$/, "$&.")} ${fix}`);
    });
  }

  const texts = [sql ?? "", ...variants.map((variant) => variant.sql)];
  if (sql !== undefined) checkDrawnAreUsed(file, path, parameters, texts);
  const tables = new Set<string>();
  for (const text of texts) {
    const problem = readsSource(text, context.dataset);
    if (problem) file.report(path, problem);
    const refused = isOnServer(context.dataset) && (await context.dataset.whyRefused(filled(text)));
    if (refused) file.report(path, `The query is not read-only: ${refused}. Remove that part.`);
    for (const table of await tablesUsed(context, filled(text))) tables.add(table);
  }
  const { description } = input;
  const reference = isOnServer(context.dataset) ? "baseline" : input.reference;
  return { name, description, sql: sql ?? "", parameters, variants, tables: [...tables], reference };
}
