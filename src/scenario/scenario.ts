import { quoteIdentifier, quoteString } from "../common/duckdb.ts";
import type { TableLayout } from "../common/table.ts";
import type { Origin } from "../dataset/server-rows.ts";
import type { Dialect } from "../engines/engine.ts";
import type { JoinStrategy } from "../engines/facts.ts";
import type { Settings } from "../engines/settings.ts";
import { type KeysAsWritten, requote } from "../sql/requote.ts";
import type { Cause } from "./causes.ts";
import { fillParameters, type Parameters } from "./parameters.ts";

/** A scenario after validation: a layout for each bucket count, partitions as bounds, query files read. Runs store it whole. */
export interface Scenario {
  name: string;
  description: string;
  baseline: string;
  queries: Query[];
  layouts: Layout[];
}

export interface Query {
  name: string;
  description: string;
  /** With its `{{parameters}}` still in it. */
  sql: string;
  parameters: Parameters;
  /** The most specific match replaces `sql`, and must give its answer. */
  variants: { engine?: string; layout?: string; sql: string }[];
  tables: string[];
  reference: "duckdb" | "baseline";
  /** For a query on the user's own tables: the names of the layouts' tables and columns that it has in quotes. */
  quotedNames?: string[];
  /** Found by a run, for an engine whose NULL sorts highest. */
  keysAsWritten?: KeysAsWritten;
}

export interface Layout {
  name: string;
  description: string;
  /** The entry with bucket lists that it is one step of. */
  sweep?: string;
  /** When set, other engines report it as unsupported. */
  engines?: string[];
  /** Every table that a query uses. */
  tables: ScenarioTable[];
  /** By engine. */
  settings: Record<string, Settings>;
  expect: Expectation[];
}

export interface ScenarioTable extends TableLayout {
  /** Columns added or replaced at load, with their expressions. */
  derived: [column: string, expression: string][];
  /** For a table that is filled on the server. */
  origin?: Origin;
}

export interface Checks {
  shuffle?: boolean | null;
  join?: JoinStrategy | null;
  cause?: Cause | null;
  maxScanned?: number | null;
  maxOverMean?: number | null;
}

export interface Expectation {
  query: string;
  checks: Checks;
  /** By engine: checks that replace the general ones. Null drops one. */
  engines: Record<string, Checks>;
}

/** The text that an engine is sent for this query under this layout. */
export function sqlFor(query: Query, engine: { name: string; dialect: Dialect }, layout: string): string {
  const specificity = (variant: Query["variants"][number]) => (variant.layout ? 2 : 0) + (variant.engine ? 1 : 0);
  const [variant] = query.variants
    .filter((each) => (each.engine ?? engine.name) === engine.name && (each.layout ?? layout) === layout)
    .sort((a, b) => specificity(b) - specificity(a));
  // An engine's own variant is already in its dialect.
  if (variant?.engine) return fillParameters(variant.sql, query.parameters, engine.dialect);
  const sql = standardSql(variant?.sql ?? query.sql, query.parameters, engine.dialect.instantType);
  const { quotedNames, keysAsWritten } = query;
  if (quotedNames && engine.dialect.onOwnTables) return engine.dialect.onOwnTables(sql, quotedNames);
  return requote(sql, engine.dialect, keysAsWritten);
}

/** With its parameters filled in, and every quoted name in double quotes. */
export function standardSql(sql: string, parameters: Parameters, instantType?: Dialect["instantType"]): string {
  const standard = { identifier: quoteIdentifier, string: quoteString, instantType };
  return requote(fillParameters(sql, parameters, standard), standard);
}
