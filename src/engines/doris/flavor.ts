import { z } from "zod";
import { columnList, identifier, literal } from "../mpp/dialect.ts";
import type { Flavor } from "../mpp/flavor.ts";
import { parseCount, parseTablet } from "../mpp/show.ts";
import { isAtLeast } from "../mpp/version.ts";
import type { Settings } from "../settings.ts";
import { ddl } from "./ddl.ts";
import { readEvidence } from "./evidence/index.ts";
import { columnType, shape } from "./shape.ts";

const DEFAULT_REPORT_SECONDS = 60;
/** The reply lists, by kind and disk, the ids of the tablets being compacted. */
const LISTED_TABLET = /\[\s*"?\d/;
const showConfig = "SHOW FRONTEND CONFIG";
const profileReply = z.object({ data: z.object({ profile: z.string() }) });

export const flavor: Flavor = {
  name: "doris",
  title: "Doris",
  // Probes need `last_query_id()`.
  oldestVersion: "2.1.7",
  recognises: (variables) =>
    variables.has("enable_nereids_planner") || /doris/i.test(variables.get("version_comment") ?? ""),
  columnType,
  shape,
  ddl,

  resultCaches: ["enable_sql_cache", "enable_query_cache", "enable_condition_cache"],
  limits: { query_timeout: 86_400 },
  needs: (tables): Record<string, boolean> =>
    tables.some(({ columns }) => columns.some(({ name }) => /\W/.test(name)))
      ? { enable_unicode_name_support: true }
      : {},
  // Columns that are fetched after a top-N come back as NULL through a view, and every table of ours has one.
  // See https://github.com/apache/doris/issues/62598.
  workarounds: (version): Settings => (isAtLeast(version, "4.0") ? { topn_lazy_materialization_threshold: -1 } : {}),
  recorded: [
    "auto_broadcast_join_threshold",
    "broadcast_row_count_limit",
    "disable_colocate_plan",
    "enable_bucket_shuffle_join",
    "enable_local_shuffle",
    "enable_page_cache",
    "enable_parallel_scan",
    "enable_push_down_no_group_agg",
    "enable_spill",
    "fragment_transmission_compression_codec",
    "parallel_pipeline_task_num",
    "runtime_filter_mode",
    "workload_group",
  ],
  resourceGroupVariable: "workload_group",
  showResourceGroups: "SHOW WORKLOAD GROUPS",

  showConfig,
  isSharedData: async (config) => (await config("deploy_mode")) === "cloud" || Boolean(await config("cloud_unique_id")),
  privilege: "ADMIN_PRIV",
  grants: "ADMIN_PRIV",

  analyzeStatement: (table, columns) =>
    `ANALYZE TABLE ${identifier(table)}${columns ? ` ${columnList(columns)}` : ""} WITH SYNC`,
  async analyze({ connection }, statement, signal) {
    await connection.rows(statement, signal);
  },
  async plannerRows({ connection }, table, signal) {
    const name = identifier(table);
    // Early 2.1 releases lack the statement. There the tablets' own counts must do.
    const [row] = await connection.fields(`SHOW INDEX STATS ${name} ${name}`, signal).catch(() => []);
    return row?.report_row_count_for_nereids ? Number(row.report_row_count_for_nereids) : undefined;
  },

  async tablets({ connection }, table, signal) {
    return (await connection.fields(`SHOW TABLETS FROM ${identifier(table)}`, signal)).map(parseTablet);
  },
  // The FE shows what it last heard, so a shorter calm would prove nothing.
  async restMs({ connection }, signal) {
    const [row] = await connection.fields(
      `${showConfig} LIKE ${literal("tablet_stat_update_interval_second")}`,
      signal,
    );
    const reportMs = 1000 * (parseCount(row?.Value) ?? DEFAULT_REPORT_SECONDS);
    // BEs report to it on a timer of their own, and leave a new tablet alone for ten seconds.
    return () => 1.2 * reportMs + Math.min(2 * reportMs, 10_000);
  },
  async compacting({ askBackEnds }, signal) {
    const replies = (await askBackEnds?.("/api/compaction/run_status", signal)) ?? [];
    return replies.some(({ status, body }) => status === 200 && LISTED_TABLET.test(body));
  },
  caveats: (version) =>
    isAtLeast(version, "4.0")
      ? []
      : [
          "Before 4.0, Doris may compact only with 1 GiB free under its memory limit, so in small containers these tables may be uncompacted.",
        ],

  // Only this form says which column an alias stands for.
  explain: "EXPLAIN VERBOSE",
  // From 4.0, level 1 has no byte counters. Before, any other level drops the merged section.
  profiling: (version) => ({
    profile_level: isAtLeast(version, "4.0") ? 2 : 1,
    auto_profile_threshold_ms: -1,
    enable_profile: true,
  }),
  async fetchProfile(db, id, signal) {
    const { status, body } = await db.get(`/api/profile?query_id=${encodeURIComponent(id)}`, signal);
    // Refusals and unknown ids both come with HTTP 200.
    const reply: { code?: unknown } = status === 200 ? JSON.parse(body) : { code: status };
    if (status !== 200 || reply.code === 401 || reply.code === 403) {
      throw new Error(`The FE refused the profile with code ${reply.code}. Reading it takes ADMIN_PRIV.`);
    }
    return profileReply.safeParse(reply).data?.data.profile;
  },
  readEvidence,
};
