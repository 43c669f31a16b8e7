import { digest } from "../../common/digest.ts";
import { quoteString } from "../../common/duckdb.ts";
import type { TableLayout } from "../../common/table.ts";
import type { LayoutRequest } from "../engine.ts";
import { rangesOf } from "../ranges.ts";
import { childName, identifier, nameList, qualified, typeName } from "./names.ts";
import { foreignSettings, startupOptions } from "./settings.ts";
import { respell } from "./translate.ts";

export const AUTO_BUCKETS_PER_NODE = 4;
/** 128 KiB of rows to each minimum and maximum. */
const BRIN_PAGES = 16;

/** Where a layout lives. With no shards, the coordinator holds the rows. */
export interface Site {
  schema: string;
  shards: number;
}

export const siteOf = ({ database, nodes = 1 }: LayoutRequest): Site => ({
  schema: database,
  shards: nodes > 1 ? nodes : 0,
});

export const isHashed = (table: TableLayout): boolean => Boolean(table.hash?.length);

/** Null for a table without buckets. One server has no use for random ones. */
export function bucketCount(table: TableLayout, { shards }: Site): number | null {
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
export const shardOf = (piece: number, { shards }: Site): number => piece % Math.max(1, shards);

export function piecesOf(table: TableLayout, site: Site): Piece[] {
  const buckets = bucketCount(table, site);
  const count = buckets ?? site.shards;
  if (count === 0) return [{ name: table.name, index: 0, shard: 0 }];
  return Array.from({ length: count }, (_, index) => ({
    name: childName(table.name, buckets ? "b" : "p", [index, count]),
    index,
    shard: shardOf(index, site),
  }));
}

const columnsOf = ({ columns }: TableLayout) =>
  columns
    .map(({ name, type }) => `${identifier(name)} ${typeName(type)}${type === "VARCHAR" ? ' COLLATE "C"' : ""}`)
    .join(", ");

const createParent = (table: TableLayout, { schema }: Site) =>
  `CREATE TABLE ${qualified(schema, table.name)} (${columnsOf(table)})${isHashed(table) ? ` PARTITION BY HASH (${nameList(table.hash ?? [])})` : ""}`;

const asBucket = (table: TableLayout, { index }: Piece, site: Site) =>
  `PARTITION OF ${qualified(site.schema, table.name)} FOR VALUES WITH (MODULUS ${bucketCount(table, site)}, REMAINDER ${index})`;

/** Ends a piece's `CREATE TABLE` with the table's ranges, and creates them. `named` qualifies and `quote` quotes a name. */
export function withRanges(
  create: string,
  piece: string,
  table: Pick<TableLayout, "partition">,
  { named, quote }: Record<"named" | "quote", (name: string) => string>,
): string[] {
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

function createPiece(table: TableLayout, piece: Piece, site: Site): string[] {
  const named = (name: string) => qualified(site.schema, name);
  const create = `CREATE TABLE ${named(piece.name)} ${isHashed(table) ? asBucket(table, piece, site) : `(${columnsOf(table)})`}`;
  return withRanges(create, piece.name, table, { named, quote: identifier });
}

export const piecesOn = (table: TableLayout, site: Site, shard: number): Piece[] =>
  piecesOf(table, site).filter((piece) => piece.shard === shard);

/** A shard has the partitioned parent too, and so refuses a row that was sent to the wrong bucket. */
export const createStored = (table: TableLayout, site: Site, shard: number): string[] => [
  ...(isHashed(table) ? [createParent(table, site)] : []),
  ...piecesOn(table, site, shard).flatMap((piece) => createPiece(table, piece, site)),
];

/** As `translate` has every query sort, or an index could not serve an `ORDER BY`. */
const ascending = (names: readonly string[]) => names.map((name) => `${identifier(name)} NULLS FIRST`).join(", ");

/** Loading in order is not enough: a short row goes into the gap of an earlier page, and widens that block range. */
function putInOrder(name: string, sort: readonly string[], { schema }: Site): string[] {
  const index = `order_${digest(name)}`;
  return [
    `CREATE INDEX ${identifier(index)} ON ${qualified(schema, name)} (${ascending(sort)})`,
    `CLUSTER ${qualified(schema, name)} USING ${identifier(index)}`,
    `DROP INDEX ${qualified(schema, index)}`,
  ];
}

export function createIndexes(table: TableLayout, site: Site, shard: number): string[] {
  // BRIN has no operators for BOOLEAN.
  const sort = table.sort?.filter((name) => table.columns.find((each) => each.name === name)?.type !== "BOOLEAN");
  return piecesOn(table, site, shard).flatMap(({ name }) => {
    const create = `CREATE INDEX ON ${qualified(site.schema, name)}`;
    return [
      ...(table.sort?.length ? putInOrder(name, table.sort, site) : []),
      ...(sort?.length ? [`${create} USING brin (${nameList(sort)}) WITH (pages_per_range = ${BRIN_PAGES})`] : []),
      ...(table.primaryKey?.length ? [`${create} (${ascending(table.primaryKey)})`] : []),
    ];
  });
}

export const serverName = ({ schema }: Site, shard: number): string => identifier(`${schema}_shard${shard}`);

/** A foreign table for each piece, and not for each range: a join or aggregate is sent to a shard only whole. */
export const createForeign = (table: TableLayout, site: Site): string[] => [
  createParent(table, site),
  ...piecesOf(table, site).map((piece) => {
    const parent = isHashed(table)
      ? asBucket(table, piece, site)
      : `() INHERITS (${qualified(site.schema, table.name)})`;
    return `CREATE FOREIGN TABLE ${qualified(site.schema, piece.name)} ${parent} SERVER ${serverName(site, piece.shard)}`;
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
  const name = serverName(siteOf(layout), shard);
  const { settings } = layout;
  const options = [...Object.entries({ ...place, options: startupOptions(settings) }), ...foreignSettings(settings)];
  return [
    `CREATE SERVER ${name} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (${optionList(options)})`,
    `CREATE USER MAPPING FOR CURRENT_USER SERVER ${name} OPTIONS (${optionList(Object.entries({ user, password }))})`,
  ];
}

export const CREATE_EXTENSION = "CREATE EXTENSION IF NOT EXISTS postgres_fdw";
export const createSchema = ({ schema }: Site): string => `CREATE SCHEMA ${identifier(schema)}`;
export const dropSchema = (schema: string): string => `DROP SCHEMA IF EXISTS ${identifier(schema)}`;
export const useSchema = ({ schema }: Site): string => `SET search_path = ${identifier(schema)}`;
export const copyInto = ({ schema }: Site, name: string): string => `COPY ${qualified(schema, name)} FROM STDIN`;

export function insertInto(table: TableLayout, { schema }: Site, select: string): string {
  const order = table.sort?.length ? `\nORDER BY ${ascending(table.sort)}` : "";
  return `INSERT INTO ${qualified(schema, table.name)}\n${respell(select)}${order}`;
}

/** Freezing spares the first queries the writing of hint bits. */
export function vacuumStored(table: TableLayout, site: Site, shard: number): string[] {
  const names = site.shards === 0 ? [table] : piecesOn(table, site, shard);
  return names.map(({ name }) => `VACUUM (FREEZE, ANALYZE) ${qualified(site.schema, name)}`);
}

/** The coordinator plans its own joins and aggregates from these statistics. */
export const analyzeForeign = (table: TableLayout, { schema }: Site): string =>
  `ANALYZE ${qualified(schema, table.name)}`;
