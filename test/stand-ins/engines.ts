const atLeast = (version, line) => version.localeCompare(line, "en", { numeric: true }) >= 0;
const common = {
  enable_profile: "false",
  enable_query_cache: "false",
  enable_spill: "false",
  enable_insert_strict: "true",
  insert_timeout: "14400",
  time_zone: "Asia/Shanghai",
};

/** What each engine says and accepts, from its source. */
export const ENGINES = {
  starrocks: (version = "3.5.14") => ({
    name: "starrocks",
    build: `${version}-23a56ec`,
    handshake: "8.0.33",
    describeError: (error) => [error.errno ?? 1064, error.message],
    variables: {
      ...common,
      version_comment: `${version}-23a56ec`,
      broadcast_row_limit: "15000000",
      disable_colocate_join: "false",
      ...(atLeast(version, "3.4") && { enable_plan_advisor: "true" }),
      new_planner_optimize_timeout: "3000",
      pipeline_dop: "0",
      pipeline_profile_level: "1",
      query_timeout: "300",
      resource_group: "",
    },
    hostColumn: "IP",
    zeroSize: "0.000 B",
    tableName: () => /^[^\0]{1,1024}$/,
    columnName: () => /^(?!__op$|__row$)[^\0=<>!*]{1,1024}$/,
    types:
      /^(BOOLEAN|TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|VARCHAR\(\d+\)|STRING|DATE|DATETIME)$/,
    maxVarchar: 1048576,
    stringBytes: 65533,
    uniqueKind: "PRIMARY",
    properties: ["replication_num", "colocate_with", "bucket_size"],
    defaultBuckets: (hashed, backEnds) => (hashed ? 2 * backEnds : backEnds),
    /** Rows that go to one random bucket before the next has its turn. */
    randomRun: 1,
    tooFewBackEnds: (wanted, have) =>
      `Table replication num should be less than or equal to the number of available BE nodes. replication_num=${wanted}, available=${have}`,
    outOfMemory: "memory limit exceeded, please reduce load frequency",
    noExpect: { Status: "FAILED", Message: "class com.starrocks.common.DdlException: There is no 100-continue header" },
  }),

  doris: (version = "4.1.3") => ({
    name: "doris",
    build: `doris-${version}-rc01-7126cf65d9`,
    handshake: "5.7.99",
    describeError: (error) => [error.errno ?? 1105, `errCode = 2, detailMessage = ${error.message}`],
    dropsAttributes: true,
    variables: {
      ...common,
      version_comment: `Doris version doris-${version}-rc01-7126cf65d9`,
      broadcast_row_count_limit: "3.0E7",
      disable_colocate_plan: "false",
      enable_nereids_planner: "true",
      enable_sql_cache: String(atLeast(version, "4.0")),
      enable_unicode_name_support: String(atLeast(version, "4.0")),
      parallel_pipeline_task_num: "0",
      profile_level: "1",
      query_timeout: "900",
      runtime_filter_mode: "GLOBAL",
      workload_group: "",
      ...(atLeast(version, "3.0") && { auto_profile_threshold_ms: "-1" }),
      ...(atLeast(version, "4.0") && { topn_lazy_materialization_threshold: "1024" }),
      ...(atLeast(version, "4.1") && { enable_condition_cache: "true" }),
    },
    hostColumn: "Host",
    zeroSize: "0.000 ",
    // The rules before 4.0, which are the strictest.
    tableName: (unicode) => (unicode ? /^\p{L}[-\w\p{L}]{0,63}$/u : /^[a-zA-Z][-\w]{0,63}$/),
    columnName: (unicode) =>
      unicode
        ? /^(?!__DORIS_|mva?_)[@\w\p{L}][-.+/><?@#$%^&*\w\p{L}]{0,255}$/u
        : /^(?!__DORIS_|mva?_)[@\w][-.+/><?@#$%^&*\w]{0,255}$/,
    types:
      /^(BOOLEAN|TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|VARCHAR\(\d+\)|STRING|DATE|DATETIME(\([0-6]\))?)$/,
    maxVarchar: 65533,
    stringBytes: 1048576,
    uniqueKind: "UNIQUE",
    clusterWord: atLeast(version, "4.1") ? "ORDER" : atLeast(version, "4.0") && "CLUSTER",
    properties: [
      "replication_num",
      "colocate_with",
      "enable_duplicate_without_keys_by_default",
      "enable_unique_key_merge_on_write",
    ],
    defaultBuckets: () => 10,
    randomRun: 4064,
    tooFewBackEnds: (wanted, have) =>
      `replication num should be less than the number of available backends. replication num is ${wanted}, available backend num is ${have}`,
    outOfMemory: "[MEM_LIMIT_EXCEEDED]process memory not enough",
    noExpect: { status: "FAILED", msg: "There is no 100-continue header" },
  }),
};
