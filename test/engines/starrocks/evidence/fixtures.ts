// Written for these tests in StarRocks' formats. No figure here comes from an engine.
import { readFileSync } from "node:fs";

const read = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
export const plan = read("plan.txt");
export const colocatedPlan = read("colocated-plan.txt");

const operator = (name, id, common = {}, unique = {}) => ({
  [`${name} (plan_node_id=${id})`]: {
    CommonMetrics: { OperatorTotalTime: "1.000ms", ...common },
    UniqueMetrics: unique,
  },
});
const sender = (id, type, channels, rows, passed, sent) =>
  operator(
    "EXCHANGE_SINK",
    id,
    { PushRowNum: rows },
    { ChannelNum: channels, DestID: id, PartType: type, BytesPassThrough: passed, BytesSent: sent },
  );
const receiver = (id, rows, passed, bytes) =>
  operator("EXCHANGE_SOURCE", id, { PullRowNum: rows }, { BytesPassThrough: passed, BytesReceived: bytes });
const scan = (id, table, rows, time = "2.000ms") =>
  operator(
    "OLAP_SCAN",
    id,
    { PullRowNum: "10" },
    { Table: table, RawRowsRead: rows, ScanTime: time, TabletCount: "3" },
  );
const join = (name, id, mode, type, keys = {}) =>
  operator(name, id, {}, { DistributionMode: mode, JoinType: type, ...keys });
const byRegion = { GroupingKeys: "8: region" };

/** Each pipeline runs three drivers of 2 ms. */
const fragment = (...pipelines) =>
  Object.fromEntries(
    pipelines.map((operators, index) => [
      `Pipeline (id=${pipelines.length - 1 - index})`,
      Object.assign({ ActiveTime: "2.000ms", TotalDegreeOfParallelism: "3" }, ...operators),
    ]),
  );

const nodes = [
  [11, "EXCHANGE", 10],
  [10, "AGGREGATION", 9],
  [9, "EXCHANGE", 8],
  [8, "AGGREGATION", 7],
  [7, "HASH_JOIN", 4, 6],
  [4, "HASH_JOIN", 0, 3],
  [6, "EXCHANGE", 5],
  [0, "OLAP_SCAN"],
  [3, "EXCHANGE", 2],
  [5, "OLAP_SCAN"],
  [2, "PROJECT", 1],
  [1, "OLAP_SCAN"],
].map(([id, name, ...children]) => ({ id, name, children }));

/** The run of `plan`. */
export const profileTree = {
  Query: {
    Summary: {
      "Query ID": "0a1b2c3d-0000-4000-8000-000000000001",
      Total: "1s5ms",
      "Query State": "Finished",
      "StarRocks Version": "3.5.0-abc1234",
      "Sql Statement": "SELECT region, sum(amount)\nFROM orders -- a comment\nExecution:\nFragment 7:\nGROUP BY 1",
    },
    Execution: {
      Topology: JSON.stringify({ rootId: 11, nodes }),
      QueryCumulativeCpuTime: "900.000ms",
      QueryPeakMemoryUsagePerNode: "2.000 MB",
      QuerySpillBytes: "0.000 B",
      "Fragment 0": fragment([operator("RESULT_SINK", -1), receiver(11, "4", "16.000 B", "100.000 B")]),
      "Fragment 1": fragment(
        [sender(11, "UNPARTITIONED", "1", "4", "16.000 B", "100.000 B"), operator("AGGREGATE_BLOCKING_SOURCE", 10)],
        [operator("AGGREGATE_BLOCKING_SINK", 10, {}, byRegion), receiver(9, "12", "64.000 B", "200.000 B")],
      ),
      "Fragment 2": fragment(
        [sender(9, "HASH_PARTITIONED", "3", "12", "64.000 B", "200.000 B"), operator("AGGREGATE_STREAMING_SOURCE", 8)],
        [
          operator("AGGREGATE_STREAMING_SINK", 8, {}, byRegion),
          join("HASH_JOIN_PROBE", 7, "BROADCAST", "LEFT_OUTER_JOIN"),
          join("HASH_JOIN_PROBE", 4, "LOCAL_HASH_BUCKET", "INNER_JOIN"),
          scan(0, "orders", "5.000K (5000)", "40.000ms"),
        ],
        [join("HASH_JOIN_BUILD", 7, "BROADCAST", "LEFT_OUTER_JOIN"), receiver(6, "60", "300.000 B", "600.000 B")],
        [
          join("HASH_JOIN_BUILD", 4, "LOCAL_HASH_BUCKET", "INNER_JOIN", { JoinPredicates: "1: order_id = 10: cast" }),
          receiver(3, "900", "1.000 KB", "2.000 KB"),
        ],
      ),
      "Fragment 3": fragment([sender(6, "UNPARTITIONED", "3", "20", "300.000 B", "600.000 B"), scan(5, "shops", "20")]),
      "Fragment 4": fragment(
        [
          sender(3, "BUCKET_SHUFFLE_HASH_PARTITIONED", "3", "900", "1.000 KB", "2.000 KB"),
          operator("PROJECT", 2),
          scan(1, "refunds", "1.200K (1200)"),
        ],
        [operator("NOOP_SINK", 1), operator("OLAP_SCAN_PREPARE", 1)],
      ),
    },
  },
};

const print = (section, indent = "") =>
  Object.entries(section)
    .map(([key, value]) =>
      typeof value === "object" ? `${indent}${key}:\n${print(value, `${indent}  `)}` : `${indent} - ${key}: ${value}\n`,
    )
    .join("");

export const profile = print(profileTree);
