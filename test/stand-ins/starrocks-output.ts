import { counters, drawTree, indent, pipelinesOf, printBytes, printCount } from "./planner.ts";

const PARTITIONING = { hash: "HASH_PARTITIONED", bucket: "BUCKET_SHUFFLE_HASH_PARTITIONED", gather: "UNPARTITIONED" };
const MODES = { COLOCATE: "COLOCATE", BUCKET_SHUFFLE: "LOCAL_HASH_BUCKET", PARTITIONED: "PARTITIONED" };
const TOPOLOGY = { scan: "OLAP_SCAN", aggregate: "AGGREGATION", join: "HASH_JOIN", exchange: "EXCHANGE" };
const KEY = "[1: k, INT, true]";

function describe(node) {
  const { table } = node;
  const lines = {
    scan: () => [
      "OlapScanNode",
      `table: ${table.name}, rollup: ${table.name}`,
      `partitionsRatio=${node.partitions}/${table.bounds.length}, tabletsRatio=${node.partitions * table.buckets}/${node.partitions * table.buckets}`,
    ],
    aggregate: () => [`AGGREGATE (${node.phase})`, `group by: ${KEY}`],
    join: () => ["HASH JOIN", `join op: INNER JOIN (${node.strategy})`, `equal join conjunct: ${KEY} = ${KEY}`],
    exchange: () => [
      "EXCHANGE",
      ...(node.distribution === "gather" ? [] : ["distribution type: SHUFFLE", `partition exprs: ${KEY}`]),
    ],
  };
  return [...lines[node.kind](), `cardinality: ${node.rows}`];
}

export const explain = ({ fragments }) =>
  fragments.flatMap(({ root, sink }, index) => [
    `PLAN FRAGMENT ${index}(F0${fragments.length - index})`,
    ...(sink
      ? [
          "",
          "  Input Partition: RANDOM",
          `  OutPut Partition: ${PARTITIONING[sink.distribution]}${sink.distribution === "gather" ? "" : ": 1: k"}`,
          `  OutPut Exchange Id: ${String(sink.id).padStart(2, "0")}`,
        ]
      : ["  Output Exprs:1: k", "  Input Partition: UNPARTITIONED", "  RESULT SINK"]),
    "",
    ...drawTree(root, describe),
    "",
  ]);

function operator({ role, node }) {
  const [remote, local] = [printBytes(node.rows * 8, 3), printBytes(node.rows * 4, 3)];
  const join = { DistributionMode: MODES[node.strategy], JoinType: "INNER_JOIN" };
  const [name, unique] = {
    result: ["RESULT_SINK", { SinkType: "MYSQL_PROTOCAL" }],
    sink: [
      "EXCHANGE_SINK",
      {
        ChannelNum: 1,
        DestID: node.id,
        PartType: PARTITIONING[node.distribution],
        BytesPassThrough: local,
        BytesSent: remote,
      },
    ],
    exchange: ["EXCHANGE_SOURCE", { BytesPassThrough: local, BytesReceived: remote }],
    aggregate: ["AGGREGATE_BLOCKING_SOURCE", {}],
    join: ["HASH_JOIN_PROBE", join],
    build: ["HASH_JOIN_BUILD", join],
    scan: [
      "OLAP_SCAN",
      {
        Table: node.table?.name,
        RawRowsRead: printCount(node.rows),
        RowsRead: printCount(node.rows),
        TabletCount: node.table?.buckets,
      },
    ],
  }[role];
  return [
    `        ${name} (plan_node_id=${role === "result" ? -1 : node.id}):`,
    "          CommonMetrics:",
    ...counters(13, {
      OperatorTotalTime: "1.500ms",
      PullRowNum: printCount(node.rows),
      PushRowNum: printCount(node.rows),
    }),
    "          UniqueMetrics:",
    ...counters(13, unique),
  ];
}

/** An interim profile, while `whole` is false, is still `Running` and lacks its last fragment. */
export function profile({ id, sql, user, database, build, hosts, plan }, whole) {
  const nodes = plan.nodes.toReversed().map((node) => ({
    id: node.id,
    name: TOPOLOGY[node.kind],
    properties: {},
    children: node.inputs.map((input) => input.id),
  }));
  return [
    "Query:",
    "  Summary:",
    ...counters(5, {
      "Query ID": id,
      Total: "16ms",
      "Query Type": "Query",
      "Query State": whole ? "Finished" : "Running",
      "StarRocks Version": build,
      User: user,
      "Default Db": database,
      "Sql Statement": sql,
    }),
    "  Execution:",
    ...counters(5, {
      Topology: JSON.stringify({ rootId: nodes[0].id, nodes }),
      QueryPeakMemoryUsagePerNode: "2.089 MB",
      QuerySpillBytes: "0.000 B",
    }),
    ...plan.fragments
      .slice(0, whole ? undefined : -1)
      .flatMap((fragment, index) => [
        `    Fragment ${index}:`,
        ...counters(7, { BackendAddresses: hosts.map((host) => `${host}:9060`).join(), InstanceNum: hosts.length }),
        ...pipelinesOf(fragment).flatMap((steps, at, all) => [
          ...indent(6, [`Pipeline (id=${all.length - 1 - at}):`]),
          ...counters(9, { ActiveTime: "2.000ms", TotalDegreeOfParallelism: hosts.length }),
          ...steps.flatMap(operator),
        ]),
      ]),
    "",
  ].join("\n");
}
