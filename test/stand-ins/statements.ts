import { quoteIdentifier } from "../../src/common/duckdb.ts";
import { analyseTable, NAME, refuseIf, unquote } from "./create-table.ts";
import { insertRows } from "./ingest.ts";
import { readString } from "./mysql-dialect.ts";
import { SqlError } from "./mysql-server.ts";
import { describeTable, insertSelect, showOwnTable, tableRows } from "./own-tables.ts";
import { findRecording } from "./recordings.ts";

const TEXT = String.raw`'(?:[^'\\]|\\.|'')*'`;
const BYTES_PER_ROW = 20;
/** In a pattern, `@` stands for a quoted name and `§` for a string, each captured. */
const form = (pattern) => new RegExp(`^${pattern.replaceAll("@", `(${NAME})`).replaceAll("§", `(${TEXT})`)}$`, "s");

/** Every cell is a string. */
const result = (records, names = Object.keys(records[0] ?? { Empty: "" })) => ({
  names,
  chunks: [records.map((record) => names.map((name) => (record[name] === null ? null : String(record[name]))))],
});

const tableOf = ({ catalog, session }, name) => catalog.table(session.database, unquote(name));
const replicasOf = (table) => table.tablets.flatMap((tablet) => tablet.nodes.map((node) => ({ ...tablet, node })));
const rowsOf = (table) => table.tablets.reduce((sum, { rows }) => sum + rows, 0);
/** The FE's own figures lag behind a load. */
const heard = ({ frontEnd }, table) => Date.now() >= table.loadedAt + frontEnd.traps.reportMs;
const allTables = (catalog) => [...catalog.databases.values()].flatMap(({ tables }) => [...tables.values()]);

function nodeRows({ frontEnd }, wanted) {
  const { hostColumn, zeroSize, build } = frontEnd.engine;
  return result(
    (wanted ? frontEnd.backEnds : []).map((backEnd) => {
      const disks = frontEnd.usableBackEnds().includes(backEnd);
      return {
        BackendId: backEnd.id,
        [hostColumn]: backEnd.host,
        HeartbeatPort: backEnd.heartbeatPort,
        HttpPort: backEnd.httpPort ?? -1,
        Alive: backEnd.alive,
        CpuCores: 16,
        AvailCapacity: disks ? "100.000 GB" : "1.000 B",
        TotalCapacity: disks ? "200.000 GB" : zeroSize,
        UsedPct: disks ? "50.00 %" : "0.00 %",
        ErrMsg: backEnd.alive ? "" : "java.net.ConnectException: Connection refused",
        Version: build,
      };
    }),
  );
}

function set({ session, frontEnd }, name, given) {
  const before = session.variables[name];
  if (before === undefined) throw new SqlError(`Unknown system variable '${name}'`, 1193);
  const value = given.startsWith("'") ? readString(given) : given;
  const shape = [/^(true|false)$/, /^-?\d+$/].find((pattern) => pattern.test(before));
  refuseIf(shape && !shape.test(value), `Variable '${name}' can't be set to the value of '${value}'`);
  refuseIf(name === "query_timeout" && Number(value) > 259_200, "query_timeout must be at most 259200");
  refuseIf(
    name === "resource_group" && !frontEnd.resourceGroups.includes(value),
    `resource group not exists: ${value}`,
  );
  session.variables[name] = value;
}

const config = ({ frontEnd }, key) =>
  result(
    Object.entries(frontEnd.config).flatMap(([Key, Value]) =>
      Key.endsWith(readString(key).replace("%", "")) ? { Key, Value } : [],
    ),
    ["Key", "Value"],
  );

function explain({ catalog, session }, sql) {
  const lines = findRecording(catalog, session.database, sql).plan.trimEnd().split("\n");
  return result(lines.map((line) => ({ "Explain String": line })));
}

function showTablets(context, name) {
  const table = tableOf(context, name);
  const doris = context.frontEnd.engine.name === "doris";
  return result(
    replicasOf(table).map(({ id, node, rows: real }) => {
      const rows = heard(context, table) ? real : 0;
      const size = doris
        ? { LocalDataSize: rows * BYTES_PER_ROW, RemoteDataSize: 0 }
        : { DataSize: `${((rows * BYTES_PER_ROW) / 1024).toFixed(1)}KB` };
      return {
        TabletId: id,
        BackendId: node,
        ...size,
        RowCount: rows,
        State: "NORMAL",
        VersionCount: heard(context, table) ? table.versions : -1,
      };
    }),
  );
}

/** Engine, form and handler of every statement but queries. Anything else is refused, `SET GLOBAL` and `ADMIN SET` too. */
export const STATEMENTS = [
  [
    "both",
    "SHOW VARIABLES",
    ({ session }) =>
      result(Object.entries(session.variables).map(([Variable_name, Value]) => ({ Variable_name, Value }))),
  ],
  ["both", String.raw`SET (\w+) = (${TEXT}|true|false|-?[\d.]+)`, set],
  ["both", "SHOW BACKENDS", (context) => nodeRows(context, context.frontEnd.config.run_mode !== "shared_data")],
  [
    "starrocks",
    "SHOW COMPUTE NODES",
    (context) => nodeRows(context, context.frontEnd.config.run_mode === "shared_data"),
  ],
  [
    "both",
    "SHOW FRONTENDS",
    ({ frontEnd: { engine, config } }) =>
      result([{ [engine.hostColumn]: "fe1.corp.example", HttpPort: config.http_port, Version: engine.build }]),
  ],
  ["starrocks", "ADMIN SHOW FRONTEND CONFIG LIKE §", config],
  ["doris", "SHOW FRONTEND CONFIG LIKE §", config],
  ["doris", "SHOW WORKLOAD GROUPS", ({ frontEnd }) => result(frontEnd.resourceGroups.map((Name) => ({ Name })))],
  [
    "both",
    String.raw`ALTER SYSTEM ADD BACKEND "([\w.-]+):(\d+)"`,
    ({ frontEnd }, host, port) => frontEnd.addBackEnd(host, Number(port)),
  ],
  [
    "both",
    "SHOW PROCESSLIST",
    ({ frontEnd }) =>
      result(
        [...frontEnd.sessions.values()].map(({ id, user, database }) => ({
          Id: id,
          User: user,
          Db: frontEnd.traps.otherFrontEnd ? "theirs" : (database ?? ""),
        })),
      ),
  ],
  [
    "both",
    String.raw`KILL QUERY (\d+)`,
    ({ frontEnd }, id) => {
      if (!frontEnd.sessions.has(Number(id))) throw new SqlError(`Unknown thread id: ${id}`, 1094);
      frontEnd.sessions.get(Number(id)).kill();
    },
  ],

  [
    "both",
    "SHOW DATABASES",
    ({ catalog }) => result(["information_schema", ...catalog.databases.keys()].map((Database) => ({ Database }))),
  ],
  ["both", "CREATE DATABASE @", ({ catalog }, name) => catalog.createDatabase(unquote(name))],
  ["both", "DROP DATABASE IF EXISTS @ FORCE", ({ catalog }, name) => catalog.dropDatabase(unquote(name))],
  [
    "both",
    "USE @",
    ({ catalog, session }, name) => void Object.assign(session, { database: catalog.database(unquote(name)).name }),
  ],
  [
    "both",
    "CREATE TABLE .*",
    ({ catalog, session, frontEnd, sql }) =>
      catalog.createTable(
        session.database,
        analyseTable(sql, frontEnd.engine, session.variables),
        frontEnd.usableBackEnds(),
      ),
  ],
  [
    "both",
    "DROP TABLE IF EXISTS @ FORCE",
    ({ catalog, session }, name) => catalog.dropTable(session.database, unquote(name)),
  ],
  [
    "both",
    `CREATE VIEW @ AS SELECT ((?:${NAME}(?:, )?)+) FROM @`,
    async (context, view, columns, from) => {
      const { catalog, session, frontEnd } = context;
      const [name, table] = [unquote(view), tableOf(context, from)];
      refuseIf(
        !frontEnd.engine.tableName(session.variables.enable_unicode_name_support === "true").test(name),
        `Incorrect table name '${name}'`,
      );
      const schema = quoteIdentifier(session.database);
      await catalog.duck(
        `CREATE VIEW ${schema}.${quoteIdentifier(name)} AS SELECT ${columns.replaceAll("`", '"')} FROM ${table.rows}`,
      );
      catalog.database(session.database).views.set(name, table.name);
    },
  ],
  [
    "both",
    String.raw`INSERT INTO @ (VALUES \(\d+\))`,
    (context, name, values) => insertRows(context.catalog, tableOf(context, name), values),
  ],
  [
    "both",
    String.raw`INSERT INTO @ \(([^)]+)\)\s(SELECT .*)`,
    (context, name, columns, select) => insertSelect(context.catalog, tableOf(context, name), columns, select),
  ],
  ["both", String.raw`DESCRIBE @\.@`, async (...given) => result(await describeTable(...given))],
  [
    "both",
    String.raw`SELECT TABLE_ROWS, DATA_LENGTH FROM information_schema\.tables WHERE TABLE_SCHEMA = § AND TABLE_NAME = §`,
    async ({ catalog }, database, name) => {
      const rows = await tableRows(catalog, readString(database), readString(name));
      return result([{ TABLE_ROWS: rows, DATA_LENGTH: rows * BYTES_PER_ROW }]);
    },
  ],
  ["both", String.raw`SHOW CREATE TABLE @\.@`, async (...given) => result(await showOwnTable(...given))],
  [
    "both",
    "SHOW CREATE TABLE @",
    (context, name) => result([{ Table: unquote(name), "Create Table": tableOf(context, name).definition }]),
  ],
  [
    "both",
    "SHOW PROC '/colocation_group'",
    ({ catalog }) =>
      result(
        [...catalog.groups.values()].map((group) => ({
          GroupName: catalog.engine.name === "doris" ? `${group.database}.${group.name}` : group.key,
          IsStable: catalog.isStable(group),
        })),
      ),
  ],

  [
    "starrocks",
    String.raw`ANALYZE FULL TABLE @(?: \([^)]+\))? WITH SYNC MODE`,
    (context, name) => {
      const early = Date.now() < context.frontEnd.statisticsAt;
      if (!early) Object.assign(tableOf(context, name), { analyzedRows: rowsOf(tableOf(context, name)) });
      return result([
        {
          Table: unquote(name),
          Op: "analyze",
          Msg_type: early ? "error" : "status",
          Msg_text: early ? "Unknown database '_statistics_'" : "OK",
        },
      ]);
    },
  ],
  [
    "doris",
    String.raw`ANALYZE TABLE @(?: \([^)]+\))? WITH SYNC`,
    (context, name) => {
      const table = tableOf(context, name);
      table.analyzedRows = heard(context, table) ? rowsOf(table) : 0;
    },
  ],
  [
    "doris",
    "SHOW INDEX STATS @ @",
    (context, name) => {
      const table = tableOf(context, name);
      return result([
        { table_name: table.name, report_row_count_for_nereids: heard(context, table) ? rowsOf(table) : -1 },
      ]);
    },
  ],
  ["starrocks", "SHOW TABLETS? FROM @", showTablets],
  ["doris", "SHOW TABLETS FROM @", showTablets],
  [
    "starrocks",
    String.raw`SELECT TABLE_ID FROM information_schema\.tables_config WHERE TABLE_SCHEMA = § AND TABLE_NAME = §`,
    ({ catalog }, database, name) => result([{ TABLE_ID: catalog.table(readString(database), readString(name)).id }]),
  ],
  [
    "starrocks",
    String.raw`SELECT ((?:(?:TABLET_ID|BE_ID|NUM_ROW|DATA_SIZE|NUM_ROWSET|NUM_SEGMENT)(?:, )?)+) FROM information_schema\.be_tablets WHERE TABLE_ID = (\d+)`,
    ({ catalog, frontEnd }, names, id) => {
      const table = allTables(catalog).find((each) => each.id === Number(id));
      // Each BE answers for itself, so the rows come in no useful order, and compute nodes have none.
      const replicas =
        frontEnd.config.run_mode === "shared_data" ? [] : replicasOf(table).sort((a, b) => b.node - a.node);
      const records = replicas.map(({ id, node, rows }) => ({
        TABLET_ID: id,
        BE_ID: node,
        NUM_ROW: rows,
        DATA_SIZE: rows * BYTES_PER_ROW,
        NUM_ROWSET: table.versions,
        NUM_SEGMENT: table.segments ?? 1,
      }));
      return result(records, names.split(", "));
    },
  ],
  [
    "starrocks",
    String.raw`SELECT ((?:(?:CANDIDATES_NUM|(?:BASE|CUMULATIVE)_COMPACTION_CONCURRENCY)(?:, )?)+) FROM information_schema\.be_compactions`,
    (context, names) => {
      const busy = Number(allTables(context.catalog).some((table) => !heard(context, table)));
      return result(
        [{ CANDIDATES_NUM: busy, BASE_COMPACTION_CONCURRENCY: 0, CUMULATIVE_COMPACTION_CONCURRENCY: busy }],
        names.split(", "),
      );
    },
  ],

  ["starrocks", "EXPLAIN COSTS (.*)", explain],
  ["doris", "EXPLAIN VERBOSE (.*)", explain],
  ["both", String.raw`SELECT last_query_id\(\)`, ({ previousId }) => result([{ id: previousId }])],
  [
    "starrocks",
    String.raw`SELECT get_query_profile\(§\)`,
    ({ frontEnd }, id) => result([{ profile: frontEnd.profileText(readString(id)) ?? "" }]),
  ],
].map(([engine, pattern, handle]) => [engine, form(pattern), handle]);
