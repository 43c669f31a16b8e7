import { isSymbol, type Token } from "./tokens.ts";

/**
 * One kind of thing that a SELECT may hold and an engine must not be sent. It gives the cause, as a clause such as
 * "it calls f, which writes files", or undefined when the tokens hold no such thing.
 */
export type Refusal = (tokens: readonly Token[], sql: string) => string | undefined;

export const isWord = (token: Token | undefined, word: RegExp): boolean =>
  token?.kind === "word" && word.test(token.text);

/** A name before a bracket is a call, unless it names a CTE or an alias with its columns. */
export function isCall(tokens: readonly Token[], index: number): boolean {
  const previous = tokens[index - 1];
  const isAlias = isWord(previous, /^(with|as)$/i) && !isSymbol(tokens[index - 2], ".");
  return isSymbol(tokens[index + 1], "(") && !isAlias;
}

/** Refuses calls of these functions. Names are separated by white space, and `*` stands for any letters. */
export function refuseCalls(names: string, effect: string): Refusal {
  const pattern = new RegExp(`^(${names.trim().split(/\s+/).join("|").replaceAll("*", "\\w*")})$`, "i");
  return (tokens) => {
    const call = tokens.find((token, index) => pattern.test(token.text) && isCall(tokens, index));
    return call && `it calls ${call.text}, which ${effect}`;
  };
}

/** DuckDB reads every query, to check its names and to give the reference answer, so these hold on every engine. */
export const DUCKDB_REFUSALS: readonly Refusal[] = [
  refuseCalls(
    `enable_logging disable_logging truncate_duckdb_logs write_log enable_profiling disable_profiling checkpoint
    force_checkpoint setseed nextval setval *_external_resource register_external_resource_type`,
    "changes the database or its settings",
  ),
  refuseCalls("query json_execute_serialized_sql", "runs SQL that cannot be checked"),
  refuseCalls("arrow_scan*", "reads the process's memory"),
  refuseCalls(
    `read_text read_blob read_csv* read_json* read_ndjson* read_parquet read_duckdb read_single_*_file sniff_csv
    parquet_scan parquet_schema parquet_*metadata parquet_bloom_probe`,
    "reads files outside the dataset",
  ),
];
