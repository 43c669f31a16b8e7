import { DuckDBInstance } from "@duckdb/node-api";
import { quoteIdentifier } from "../../src/common/duckdb.ts";
import { refuseIf } from "./create-table.ts";
import { SqlError } from "./mysql-server.ts";

/** zlib's CRC-32, a bit at a time: DuckDB has none. */
const CRC32_MACRO = `CREATE MACRO crc32(bytes) AS xor(4294967295, list_reduce(
  list_transform(range(8 * octet_length(bytes)), lambda i: (('0x' || substr(hex(bytes), 2 * (i // 8) + 1, 2))::BIGINT >> (i % 8)) & 1),
  lambda crc, next: xor(crc >> 1, xor(crc & 1, next) * 3988292384), 4294967295))`;

const DUCKDB_TYPES = [
  [/^(VARCHAR|STRING)/, "VARCHAR"],
  [/^DATETIME/, "TIMESTAMP"],
];

/** Doris' DATETIME has whole seconds unless it says otherwise. */
export const duckdbType = (type, engine) =>
  type === "DATETIME" && engine.name === "doris"
    ? "TIMESTAMP_S"
    : (DUCKDB_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? type);

/** Databases, tables and tablets. The rows are in DuckDB, each with the number of its tablet. */
export class Catalog {
  databases = new Map();
  groups = new Map();
  #lastId = 10_000;

  static async open(engine, traps) {
    const catalog = Object.assign(new Catalog(), { engine, traps });
    catalog.instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "2" });
    await catalog.duck(CRC32_MACRO);
    return catalog;
  }

  newId() {
    return ++this.#lastId;
  }

  async duck(sql) {
    const connection = await this.instance.connect();
    try {
      return (await connection.runAndReadAll(sql)).getRowsJS();
    } finally {
      connection.closeSync();
    }
  }

  database(name) {
    if (!name) throw new SqlError("No database selected", 1046);
    if (!this.databases.has(name)) throw new SqlError(`Unknown database '${name}'`, 1049);
    return this.databases.get(name);
  }

  table(database, name) {
    const table = this.database(database).tables.get(name);
    refuseIf(!table, `Table ${name} is not an OLAP table, or does not exist`);
    return table;
  }

  async createDatabase(name) {
    refuseIf(!/^[a-zA-Z]\w{0,63}$/.test(name), `Incorrect database name '${name}'`);
    if (this.databases.has(name)) throw new SqlError(`Can't create database '${name}'; database exists`, 1007);
    this.databases.set(name, { id: this.newId(), name, tables: new Map(), views: new Map(), labels: new Map() });
    await this.duck(`CREATE SCHEMA ${quoteIdentifier(name)}`);
  }

  async dropDatabase(name) {
    if (!this.databases.delete(name)) return;
    for (const [key, group] of this.groups) if (group.database === name) this.groups.delete(key);
    await this.duck(`DROP SCHEMA ${quoteIdentifier(name)} CASCADE`);
  }

  /** Tablets go only to BEs that have reported their disks. */
  async createTable(databaseName, table, backEnds) {
    const database = this.database(databaseName);
    refuseIf(database.tables.has(table.name), `Table '${table.name}' already exists`);
    const replicas = Number(table.properties.replication_num ?? 3);
    refuseIf(replicas > backEnds.length, this.engine.tooFewBackEnds(replicas, backEnds.length));
    const buckets = table.buckets || this.engine.defaultBuckets(table.hash, backEnds.length);
    const group =
      table.properties.colocate_with && this.#join(database, table, `${table.hashTypes} ${buckets} ${replicas}`);
    const tablets = table.bounds.flatMap(() =>
      Array.from({ length: buckets }, (_, bucket) => ({
        id: this.newId(),
        nodes: Array.from({ length: replicas }, (_, replica) => backEnds[(bucket + replica) % backEnds.length].id),
        rows: 0,
      })),
    );
    const schema = quoteIdentifier(databaseName);
    const rows = `${schema}.${quoteIdentifier(`${table.name}$rows`)}`;
    const columns = table.columns.map(({ name, type }) => `${quoteIdentifier(name)} ${duckdbType(type, this.engine)}`);
    await this.duck(`CREATE TABLE ${rows} (${columns}, "$tablet" INTEGER);
      CREATE VIEW ${schema}.${quoteIdentifier(table.name)} AS SELECT * EXCLUDE ("$tablet") FROM ${rows}`);
    database.tables.set(table.name, {
      ...table,
      id: this.newId(),
      database: databaseName,
      buckets,
      group,
      tablets,
      rows,
      versions: 1,
      loadedAt: 0,
    });
  }

  async dropTable(database, name) {
    const table = this.database(database).tables.get(name);
    if (!this.database(database).tables.delete(name)) return;
    await this.duck(`DROP VIEW ${quoteIdentifier(database)}.${quoteIdentifier(name)}; DROP TABLE ${table.rows}`);
  }

  isStable(group) {
    return Date.now() >= group.changedAt + this.traps.unstableMs;
  }

  /** StarRocks also holds a table to the groups of that name in other databases. */
  #join(database, table, schema) {
    const name = table.properties.colocate_with;
    const rivals = [...this.groups.values()].filter(
      (group) => group.name === name && (group.database === database.name || this.engine.name === "starrocks"),
    );
    // It compares the count as written, before it has chosen one.
    refuseIf(
      rivals.length > 0 && !table.buckets && this.engine.name === "starrocks",
      "Colocate tables must have same bucket num",
    );
    refuseIf(
      rivals.some((group) => group.schema !== schema),
      "Colocate tables must have the same distribution column types, bucket num and replication num",
    );
    const key = `${database.id}_${name}`;
    if (!this.groups.has(key)) this.groups.set(key, { key, name, database: database.name, schema });
    return Object.assign(this.groups.get(key), { changedAt: Date.now() });
  }
}
