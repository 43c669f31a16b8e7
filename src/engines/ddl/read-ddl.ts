import { stripVTControlCharacters } from "node:util";
import { InputError } from "../../common/errors.ts";
import { formatWhole } from "../../common/format.ts";
import { isSymbol, type Token, tokenize, wordOf } from "../../sql/tokens.ts";
import { readColumn, type WrittenColumn } from "./columns.ts";
import { detailsOf } from "./details.ts";
import { type Partitioning, readPartitioning } from "./partitions.ts";
import { after, isName, itemsOf, type Part, partsOf, stringOf } from "./parts.ts";

/** What a `CREATE TABLE` of StarRocks, Doris, Spark or PostgreSQL says. Names in clauses are as written. */
export interface DeclaredTable {
  name: string;
  database: string | null;
  /** As `file:line`. */
  place: string;
  columns: WrittenColumn[];
  /** Rows with equal values in these columns are merged. */
  mergeKey?: { columns: string[]; aggregates: boolean };
  hash?: string[];
  buckets?: number;
  colocate?: string;
  sort?: string[];
  partitioning?: Partitioning;
  replicas: number;
  /** False where `replicas` is only assumed. */
  statesReplicas: boolean;
  /** Phrases for what else it declares: lengths, NOT NULL, defaults and the like. */
  details: string[];
}

export const MAX_COLUMNS = 10_000;
export const MAX_DDL_TOKENS = 2_000_000;
const MODIFIER = /^(OR|REPLACE|EXTERNAL|FOREIGN|UNLOGGED)$/;

/** Without what clients print around a statement, and without the bodies of functions. Lines keep their numbers. */
function bareStatements(text: string): string {
  return stripVTControlCharacters(text)
    .split("\n")
    .map((line) => (/CREATE \w* ?TABLE/i.test(line) && line.includes("(\\n") ? line.replaceAll("\\n", " ") : line))
    .map((line) => line.trim().replace(/^(```\w*$|\+[-+]+$|#.*|\||->)|\|$/g, ""))
    .join("\n")
    .replace(/\bAS\s(\$\w*\$).*?(?:\1|$)/gis, (body) => body.replace(/.+/g, ""));
}

function* statementsOf(tokens: Token[]): Generator<Token[]> {
  let statement: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const next = wordOf(tokens[index + 1]);
    // Pasted statements often lack their semicolon.
    const begins =
      /^(CREATE|ALTER)$/.test(wordOf(token)) && (/^(TABLE|VIEW|MATERIALIZED|INDEX)$/.test(next) || MODIFIER.test(next));
    if (begins || isSymbol(token, ";")) {
      yield statement;
      statement = [];
    }
    if (token.kind !== "nested-comment") statement.push(token);
  }
  yield statement;
}

/** Takes `[catalog.][database.]table` off the front. */
function takeName(parts: Part[]): Pick<DeclaredTable, "name" | "database"> {
  const names: string[] = [];
  do names.push(parts.shift()?.text ?? "");
  while (isSymbol(parts[0], ".") && names.length < 4 && parts.shift());
  return { name: names.at(-1) ?? "", database: names.at(-2) ?? null };
}

function readClauses(clauses: Part[]): Omit<DeclaredTable, "name" | "database" | "place" | "columns" | "details"> {
  const listAfter = (phrase: string) => {
    const names = itemsOf(after(clauses, phrase)?.[0]).map(([name]) => name?.text ?? "");
    return names.length > 0 ? names : undefined;
  };
  const properties = new Map(
    itemsOf(after(clauses, "PROPERTIES")?.[0]).flatMap(([key, , value]) =>
      key && value ? [[stringOf(key), stringOf(value)] as const] : [],
    ),
  );
  const unique = listAfter("PRIMARY KEY") ?? listAfter("UNIQUE KEY");
  const merged = unique ?? listAfter("AGGREGATE KEY");
  const buckets = Number((after(clauses, "INTO") ?? after(clauses, "BUCKETS"))?.[0]?.text);
  const replication = properties.get("replication_allocation") ?? properties.get("replication_num") ?? "";
  const replicas = replication.split(",").reduce((sum, entry) => sum + Number(entry.split(":").at(-1)), 0);
  const statesReplicas = Number.isSafeInteger(replicas) && replicas > 0;
  // PostgreSQL's hash partitions are its buckets.
  const hashPartitions = listAfter("PARTITION BY HASH");
  return {
    mergeKey: merged && { columns: merged, aggregates: !unique },
    hash:
      listAfter("DISTRIBUTED BY HASH") ?? listAfter("CLUSTERED BY") ?? listAfter("DISTRIBUTED BY") ?? hashPartitions,
    buckets: Number.isSafeInteger(buckets) && buckets > 0 ? buckets : undefined,
    colocate: properties.get("colocate_with") || undefined,
    sort:
      listAfter("ORDER BY") ??
      listAfter("SORTED BY") ??
      listAfter("CLUSTER BY") ??
      listAfter("DUPLICATE KEY") ??
      merged,
    partitioning: hashPartitions ? undefined : readPartitioning(clauses),
    replicas: statesReplicas ? replicas : 1,
    statesReplicas,
  };
}

/** The tables that `text` creates with a list of columns. Other statements are passed over. `source` is for messages. */
export function readDdl(text: string, source: string): DeclaredTable[] {
  const sql = bareStatements(text);
  // Only PostgreSQL takes a backslash literally, and it has no backquotes.
  const tokens = tokenize(sql, {
    backslashEscapes: /`|\\['"][^\s,):;]|\sUSING (parquet|orc|delta|iceberg)\b/i.test(sql),
    limit: MAX_DDL_TOKENS,
  });
  if (tokens.length > MAX_DDL_TOKENS) {
    throw new InputError(`${source} has over ${formatWhole(MAX_DDL_TOKENS)} words and symbols. Split the file.`);
  }
  let line = 1;
  let lineEnd = sql.indexOf("\n");
  /** Asked in the order of the text. */
  function placeOf({ start }: Token): string {
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = sql.indexOf("\n", lineEnd + 1);
    return `${source}:${line}`;
  }
  const stray = tokens.find(({ kind, start, end }) => {
    if (kind !== "string" && kind !== "quoted-name") return false;
    const written = sql.slice(start, end);
    const unclosed = written.length < 2 || !written.endsWith(written.charAt(0));
    return unclosed || /\nCREATE TABLE /i.test(written) || (written.startsWith("`") && written.includes("\n"));
  });
  if (stray)
    throw new InputError(`${placeOf(stray)}: A quote is not closed. Close it, or remove text that is not SQL.`);

  const tables: DeclaredTable[] = [];
  /** PostgreSQL's partitions are tables of their own: each is counted for its parent. */
  const children = new Map<string, number>();
  const addChild = (parts: Part[]) => {
    const parent = JSON.stringify(takeName(parts));
    children.set(parent, (children.get(parent) ?? 0) + 1);
  };
  for (const statement of statementsOf(tokens)) {
    const parts = partsOf(statement);
    const verb = wordOf(parts[0]);
    const tableAt = parts.findIndex((part, index) => index > 0 && !MODIFIER.test(wordOf(part)));
    if (wordOf(parts[tableAt]) !== "TABLE") continue;
    const named = parts.slice(tableAt + 1);
    const rest = after(named.slice(0, 3), "IF NOT EXISTS") ? named.slice(3) : named;
    if (verb === "ALTER" && after(rest, "ATTACH PARTITION")) addChild(after(rest, "ONLY") ?? rest);
    if (verb !== "CREATE" || !isName(rest[0])) continue;
    const place = placeOf(parts[0] as Token);
    const name = takeName(rest);
    if (after(rest.slice(0, 2), "PARTITION OF")) addChild(rest.slice(2));
    const [list, ...clauses] = rest;
    if (!isSymbol(list, "(")) continue;
    if (rest.at(-1)?.unclosed) {
      throw new InputError(`${place}: A bracket in the table ${name.name} is not closed. Paste the whole statement.`);
    }
    // Hive's form declares the partition columns apart.
    const items = [...itemsOf(list), ...itemsOf(after(clauses, "PARTITIONED BY")?.[0])];
    if (items.length > MAX_COLUMNS) {
      throw new InputError(`${place}: ${name.name} has over ${MAX_COLUMNS} columns. Keep those that queries use.`);
    }
    const columns = items.flatMap((item) => readColumn(item) ?? []);
    if (columns.length === 0) continue;
    // A bare name in Hive's list of partitions is no constraint.
    const details = detailsOf(
      items.filter((item) => item.length > 1),
      clauses,
    );
    tables.push({ ...name, place, columns, details, ...readClauses(clauses) });
  }
  for (const table of tables) {
    const count = children.get(JSON.stringify({ name: table.name, database: table.database }));
    if (table.partitioning) table.partitioning.count ??= count ?? null;
    else if (table.hash) table.buckets ??= count;
  }
  return tables;
}
