import { digest } from "../../common/digest.ts";
import { quoteString } from "../../common/duckdb.ts";
import { groupBy } from "../../common/group-by.ts";
import type { Column, TableLayout, ValuePartition } from "../../common/table.ts";
import type { LayoutRequest } from "../engine.ts";
import { rangesOf, valuesOf } from "../partitions.ts";
import { childName, identifier, nameList, qualified, typeName } from "./names.ts";
import { foreignSettings, startupOptions } from "./settings.ts";

export const AUTO_BUCKETS_PER_NODE = 4;
/** 128 KiB of rows to each minimum and maximum. */
const BRIN_PAGES = 16;

/** Where a layout lives. With no shards, the coordinator holds the rows. */
export interface Placement {
  schema: string;
  shards: number;
  /** True when it is filled from the user's own tables. */
  fromTables?: boolean;
}

export const placementOf = ({ database, nodes = 1, fills }: LayoutRequest): Placement => ({
  schema: database,
  shards: nodes > 1 ? nodes : 0,
  fromTables: fills !== undefined,
});

export const isHashed = (table: TableLayout): boolean => Boolean(table.hash?.length);

/** Null for a table without buckets. One server has no use for random ones. */
export function bucketCount(table: TableLayout, { shards }: Placement): number | null {
  if (!isHashed(table)) return shards > 0 && typeof table.buckets === "number" ? table.buckets : null;
  return typeof table.buckets === "number" ? table.buckets : AUTO_BUCKETS_PER_NODE * Math.max(1, shards);
}

/** A bucket, or one shard's part of a table without buckets. Its ranges lie beneath it, on the same server. */
export interface Piece {
  name: string;
  index: number;
  shard: number;
}

/** Equal numbers share a shard, which is all that colocation needs. */
const shardOf = (piece: number, { shards }: Placement): number => piece % Math.max(1, shards);

export function piecesOf(table: TableLayout, placement: Placement): Piece[] {
  const buckets = bucketCount(table, placement);
  const count = buckets ?? placement.shards;
  if (count === 0) return [{ name: table.name, index: 0, shard: 0 }];
  return Array.from({ length: count }, (_, index) => ({
    name: childName(table.name, buckets ? "b" : "p", [index, count]),
    index,
    shard: shardOf(index, placement),
  }));
}

/** Text from files compares by its bytes, as in the reference. Text derived from the user's tables compares as theirs. */
function columnsOf({ columns }: TableLayout, { fromTables }: Placement): string {
  const commonType = ({ type }: Column) => typeName(type) + (type === "VARCHAR" && !fromTables ? ' COLLATE "C"' : "");
  return columns.map((column) => `${identifier(column.name)} ${column.declared ?? commonType(column)}`).join(", ");
}

const createParent = (table: TableLayout, placement: Placement) =>
  `CREATE TABLE ${qualified(placement.schema, table.name)} (${columnsOf(table, placement)})${isHashed(table) ? ` PARTITION BY HASH (${nameList(table.hash ?? [])})` : ""}`;

const asBucket = (table: TableLayout, { index }: Piece, placement: Placement) =>
  `PARTITION OF ${qualified(placement.schema, table.name)} FOR VALUES WITH (MODULUS ${bucketCount(table, placement)}, REMAINDER ${index})`;

/** `named` qualifies and `quote` quotes a name. */
type Naming = Record<"named" | "quote", (name: string) => string>;

/** A list takes one column, so each further one is a level below. Plans name only the last level. */
function withLists(create: string, piece: string, { columns, values }: ValuePartition, { named, quote }: Naming) {
  function level(head: string, parent: string, places: number[], depth: number): string[] {
    const column = columns[depth];
    if (column === undefined) return [head];
    const children = [...groupBy(places, (place) => values[place]?.[depth] ?? null)].flatMap(([value, own]) => {
      const place = own[0] ?? 0;
      const name =
        depth === columns.length - 1 ? childName(piece, "r", [place, values.length]) : `${piece}__${depth}_${place}`;
      const child = `CREATE TABLE ${named(name)} PARTITION OF ${named(parent)} FOR VALUES IN (${value === null ? "NULL" : quoteString(value)})`;
      return level(child, name, own, depth + 1);
    });
    return [`${head} PARTITION BY LIST (${quote(column)})`, ...children];
  }
  return level(create, piece, [...values.keys()], 0);
}

/** Ends a piece's `CREATE TABLE` with the table's partitions, and creates them. */
export function withPartitions(
  create: string,
  piece: string,
  table: Pick<TableLayout, "partition">,
  { named, quote }: Naming,
): string[] {
  const values = valuesOf(table);
  if (values) return withLists(create, piece, values, { named, quote });
  const ranges = rangesOf(table);
  if (!ranges) return [create];
  const bounds = ranges.bounds.map((bound) => quoteString(String(bound)));
  // Only a default partition takes NULL.
  const extents = [
    "DEFAULT",
    ...bounds.map((bound, index) => `FOR VALUES FROM (${bound}) TO (${bounds[index + 1] ?? "MAXVALUE"})`),
  ];
  return [
    `${create} PARTITION BY RANGE (${quote(ranges.column)})`,
    ...extents.map(
      (extent, index) =>
        `CREATE TABLE ${named(childName(piece, "r", [index, extents.length]))} PARTITION OF ${named(piece)} ${extent}`,
    ),
  ];
}

function createPiece(table: TableLayout, piece: Piece, placement: Placement): string[] {
  const named = (name: string) => qualified(placement.schema, name);
  const create = `CREATE TABLE ${named(piece.name)} ${isHashed(table) ? asBucket(table, piece, placement) : `(${columnsOf(table, placement)})`}`;
  return withPartitions(create, piece.name, table, { named, quote: identifier });
}

export const piecesOn = (table: TableLayout, placement: Placement, shard: number): Piece[] =>
  piecesOf(table, placement).filter((piece) => piece.shard === shard);

/** A shard has the partitioned parent too, and so refuses a row that was sent to the wrong bucket. */
export const createStored = (table: TableLayout, placement: Placement, shard: number): string[] => [
  ...(isHashed(table) ? [createParent(table, placement)] : []),
  ...piecesOn(table, placement, shard).flatMap((piece) => createPiece(table, piece, placement)),
];

/** Loading in order is not enough: a short row goes into the gap of an earlier page, and widens that block range. */
function putInOrder(name: string, sort: readonly string[], { schema }: Placement): string[] {
  const index = `order_${digest(name)}`;
  return [
    `CREATE INDEX ${identifier(index)} ON ${qualified(schema, name)} (${nameList(sort)})`,
    `CLUSTER ${qualified(schema, name)} USING ${identifier(index)}`,
    `DROP INDEX ${qualified(schema, index)}`,
  ];
}

/** BRIN has no operators for BOOLEAN, nor for enums, arrays and most other types that have no common one. */
function suitsBrin({ type, declared }: Column): boolean {
  if (type !== "VARCHAR" || declared === undefined) return type !== "BOOLEAN";
  return /^(text|character|uuid|time|interval|bytea|inet)\b(?![.$])/.test(declared) && !declared.includes("[]");
}

export function createIndexes(table: TableLayout, placement: Placement, shard: number): string[] {
  const sort = table.sort?.filter((name) => table.columns.some((each) => each.name === name && suitsBrin(each)));
  return piecesOn(table, placement, shard).flatMap(({ name }) => {
    const create = `CREATE INDEX ON ${qualified(placement.schema, name)}`;
    return [
      ...(table.sort?.length ? putInOrder(name, table.sort, placement) : []),
      ...(sort?.length ? [`${create} USING brin (${nameList(sort)}) WITH (pages_per_range = ${BRIN_PAGES})`] : []),
      ...(table.primaryKey?.length ? [`${create} (${nameList(table.primaryKey)})`] : []),
    ];
  });
}

export const serverName = ({ schema }: Placement, shard: number): string => identifier(`${schema}_shard${shard}`);

/** A foreign table for each piece, and not for each range: a join or aggregate is sent to a shard only whole. */
export const createForeign = (table: TableLayout, placement: Placement): string[] => [
  createParent(table, placement),
  ...piecesOf(table, placement).map((piece) => {
    const parent = isHashed(table)
      ? asBucket(table, piece, placement)
      : `() INHERITS (${qualified(placement.schema, table.name)})`;
    return `CREATE FOREIGN TABLE ${qualified(placement.schema, piece.name)} ${parent} SERVER ${serverName(placement, piece.shard)}`;
  }),
];

export interface Address {
  host: string;
  port: number | string;
  dbname: string;
  user: string;
  password: string;
}

const optionList = (options: [string, unknown][]) =>
  options.map(([name, value]) => `${identifier(name)} ${quoteString(String(value))}`).join(", ");

export function createServer(layout: LayoutRequest, shard: number, { user, password, ...place }: Address): string[] {
  const name = serverName(placementOf(layout), shard);
  const { settings } = layout;
  const options = [...Object.entries({ ...place, options: startupOptions(settings) }), ...foreignSettings(settings)];
  return [
    `CREATE SERVER ${name} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (${optionList(options)})`,
    `CREATE USER MAPPING FOR CURRENT_USER SERVER ${name} OPTIONS (${optionList(Object.entries({ user, password }))})`,
  ];
}

export const CREATE_EXTENSION = "CREATE EXTENSION IF NOT EXISTS postgres_fdw";
export const createSchema = ({ schema }: Placement): string => `CREATE SCHEMA ${identifier(schema)}`;
export const dropSchema = (schema: string): string => `DROP SCHEMA IF EXISTS ${identifier(schema)}`;

/** Beside the user's own tables, the user's path follows, as it leads to the operators and functions of their types. */
export function useSchema({ database, fills }: LayoutRequest): string {
  const schema = identifier(database);
  if (!fills) return `SET search_path = ${schema}`;
  const path = `concat_ws(', ', ${quoteString(schema)}, nullif(current_setting('search_path'), ''))`;
  return `SELECT set_config('search_path', ${path}, false)`;
}

export const copyInto = ({ schema }: Placement, name: string): string => `COPY ${qualified(schema, name)} FROM STDIN`;

export function insertInto(table: TableLayout, { schema }: Placement, select: string): string {
  const order = table.sort?.length ? `\nORDER BY ${nameList(table.sort)}` : "";
  return `INSERT INTO ${qualified(schema, table.name)}\n${select}${order}`;
}

/** Freezing spares the first queries the writing of hint bits. */
export function vacuumStored(table: TableLayout, placement: Placement, shard: number): string[] {
  const names = placement.shards === 0 ? [table] : piecesOn(table, placement, shard);
  return names.map(({ name }) => `VACUUM (FREEZE, ANALYZE) ${qualified(placement.schema, name)}`);
}

/** The coordinator plans its own joins and aggregates from these statistics. */
export const analyzeForeign = (table: TableLayout, { schema }: Placement): string =>
  `ANALYZE ${qualified(schema, table.name)}`;
