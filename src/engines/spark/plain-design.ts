import { findByName } from "../../common/suggest.ts";
import type { TableLayout } from "../../common/table.ts";
import type { PlainDesign, PlainTable } from "../engine.ts";
import { rangesOf } from "../ranges.ts";
import { design } from "./design.ts";
import {
  databaseStatements,
  dialect,
  loadStatements,
  PARTITION_COLUMN,
  SOURCE_VIEW,
  setStatement,
  storedName,
} from "./sql.ts";

/** A quoted name or string, or else a word. */
const TOKEN = /`[^`]*`|'[^']*'|\w+/g;

function rangeColumn({ columns, partition }: TableLayout): string {
  let name = `${partition?.column}_range`;
  while (findByName(columns, name)) name += "_";
  return name;
}

/** The table just as a run creates and fills it, but without the two names that a run makes up. */
function tableStatements(database: string, table: TableLayout & { select: string }): string[] {
  const {
    prepare: [create = ""],
    insert,
  } = loadStatements(database, table, table);
  const plain = new Map([
    [SOURCE_VIEW, `(${table.select})`],
    [PARTITION_COLUMN, dialect.identifier(rangeColumn(table))],
  ]);
  return [create, insert].map((sql) => sql.replace(TOKEN, (token) => plain.get(token) ?? token));
}

function changes(table: TableLayout): string[] {
  const ranges = rangesOf(table);
  return [
    storedName(table) !== table.name &&
      `Spark's catalog takes only ASCII words, so ${table.name} is stored as ${storedName(table)}.`,
    ranges !== undefined &&
      `Spark has no range partitions, so ${table.name} gains the column ${rangeColumn(table)}, which numbers the ranges of ${ranges.column}. Check loads and SELECT *.`,
  ].filter((change) => change !== false);
}

/** One `CREATE TABLE` and one `INSERT` for each table, with no view and none of a run's settings. */
export function plainDesign(database: string, given: PlainTable[]): PlainDesign {
  const tables = given.map((table) => ({ ...table, name: table.name.toLowerCase(), replicas: table.replicas ?? 1 }));
  // What a run says of ranges is about its view.
  const unranged = tables.map(({ partition: _, ...table }) => table);
  const { adaptations, unsupported } = design({ database, tables: unranged, settings: {} });
  if (unsupported) return { statements: [], adaptations: [`Unsupported: ${unsupported}`] };

  const [createDatabase] = databaseStatements(database);
  const statements = tables.flatMap((table) => tableStatements(database, table));
  // Spark would fill in a variable even inside a quoted name.
  const settings = statements.some((sql) => sql.includes("${"))
    ? [setStatement("spark.sql.variable.substitute", false)]
    : [];
  return {
    statements: [...settings, createDatabase, ...statements],
    adaptations: [...adaptations, ...tables.flatMap(changes)],
  };
}
