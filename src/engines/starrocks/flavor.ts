import { identifier, literal } from "../mpp/dialect.ts";
import type { Flavor } from "../mpp/flavor.ts";
import { parseCount, parseTablet } from "../mpp/show.ts";
import { readEvidence } from "./evidence/index.ts";
import { columnType, shape } from "./shape.ts";

const analyzeStatement = (table: string) => `ANALYZE FULL TABLE ${identifier(table)} WITH SYNC MODE`;

export const flavor: Flavor = {
  name: "starrocks",
  title: "StarRocks",
  oldestVersion: "3.3",
  recognises: (variables) => variables.has("pipeline_dop"),
  columnType,
  shape,

  resultCaches: ["enable_query_cache"],
  // A cold, small front end can need more than the default three seconds to plan.
  limits: { query_timeout: 86_400, new_planner_optimize_timeout: 60_000 },
  recorded: [
    "broadcast_row_limit",
    "cbo_push_down_aggregate_mode",
    "disable_colocate_join",
    "enable_global_runtime_filter",
    "enable_plan_advisor",
    "enable_rewrite_simple_agg_to_meta_scan",
    "enable_scan_datacache",
    "enable_spill",
    "enable_tablet_internal_parallel",
    "new_planner_agg_stage",
    "pipeline_dop",
    "resource_group",
    "transmission_compression_type",
    "use_page_cache",
  ],
  resourceGroupVariable: "resource_group",

  showConfig: "ADMIN SHOW FRONTEND CONFIG",
  isSharedData: async (config) => (await config("run_mode")) === "shared_data",
  showComputeNodes: "SHOW COMPUTE NODES",
  privilege: "OPERATE ON SYSTEM",

  analyzeStatement,
  async analyze({ connection }, table, signal) {
    // A failure comes back as a row.
    const rows = await connection.fields(analyzeStatement(table), signal);
    const failed = rows.find(({ Msg_type, Msg_text }) => Msg_type !== "status" || Msg_text !== "OK");
    if (failed) throw new Error(`ANALYZE failed: ${failed.Msg_text}`);
  },

  async tablets({ connection, database, sharedData }, table, signal) {
    if (sharedData) return (await connection.fields(`SHOW TABLET FROM ${identifier(table)}`, signal)).map(parseTablet);
    // The back ends answer this themselves, while SHOW TABLET lags by up to ten minutes.
    const tableId = await connection.value(
      `SELECT TABLE_ID FROM information_schema.tables_config WHERE TABLE_SCHEMA = ${literal(database)} AND TABLE_NAME = ${literal(table)}`,
      signal,
    );
    if (parseCount(tableId) === null) throw new Error(`information_schema.tables_config does not list ${table}.`);
    const rows = await connection.rows(
      `SELECT TABLET_ID, BE_ID, NUM_ROW, DATA_SIZE, NUM_ROWSET FROM information_schema.be_tablets WHERE TABLE_ID = ${tableId}`,
      signal,
    );
    return rows.map(([TabletId, BackendId, RowCount, DataSize, VersionCount]) =>
      parseTablet({ TabletId, BackendId, RowCount, DataSize, VersionCount }),
    );
  },

  restMs: async () => 1500,
  async compacting({ connection }, signal) {
    const rows = await connection.rows(
      "SELECT CANDIDATES_NUM, BASE_COMPACTION_CONCURRENCY, CUMULATIVE_COMPACTION_CONCURRENCY FROM information_schema.be_compactions",
      signal,
    );
    return rows.flat().some((count) => Number(count) > 0);
  },

  explain: "EXPLAIN COSTS",
  profiling: () => ({ pipeline_profile_level: 1, enable_profile: true }),
  // Unlike the HTTP endpoint, this asks every front end.
  fetchProfile: ({ connection }, id, signal) => connection.value(`SELECT get_query_profile(${literal(id)})`, signal),
  readEvidence,
};
