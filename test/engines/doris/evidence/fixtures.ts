// Written for these tests in Doris' formats. No figure here comes from an engine.
import { readFileSync } from "node:fs";

const read = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
export const plan = read("plan.txt");
export const shapePlan = read("shape-plan.txt");

const sender = (id, rows, local, remote) => [
  `DATA_STREAM_SINK_OPERATOR(dest_id=${id})`,
  { InputRows: rows },
  { BytesSent: remote, LocalBytesSent: local },
];
const receiver = (id, rows) => [`EXCHANGE_OPERATOR(id=${id})`, { RowsProduced: rows }];
const scan = (id, table, rows) => [
  `OLAP_SCAN_OPERATOR(nereids_id=9. table_name=${table}(${table}))(id=${id})`,
  { ScanRows: rows },
  { ScannerCpuTime: "2.0ms" },
];
const join = (id, part = "") => [`HASH_JOIN${part}_OPERATOR(nereids_id=${id}0)(id=${id})`];
const local = (part = "") => [`LOCAL_EXCHANGE${part}_OPERATOR(PASSTHROUGH)(id=-4)`];

/** Each host runs one task of each pipeline, with these counts and these counters of level 2. */
const FRAGMENTS = [
  {
    hosts: [1],
    pipelines: [[["RESULT_SINK_OPERATOR(id=7)", { InputRows: 8 }, { BytesSent: "9.00 KB" }], receiver(7, 8)]],
  },
  {
    hosts: [1, 2],
    pipelines: [
      [sender(7, 4, "16.00 B", "50.00 B"), join(6), join(5), local()],
      [local("_SINK"), scan(4, "orders", 450)],
      [join(6, "_SINK"), receiver(1, 20)],
      [join(5, "_SINK"), receiver(3, 300)],
    ],
  },
  { hosts: [1, 2], pipelines: [[sender(3, 300, "1.00 KB", "1.50 KB"), scan(2, "refunds", 300)]] },
  { hosts: [2], pipelines: [[sender(1, 20, "0.00 ", "200.00 B"), scan(0, "shops", 20)]] },
];

const counterLines = (counters, show = (value) => value) =>
  Object.entries(counters).map(([key, value]) => `               - ${key}: ${show(value)}`);

function mergedLines({ hosts, pipelines }, number) {
  const summed = (value) => `sum ${value * hosts.length}, avg ${value}, max ${value}, min ${value}`;
  return [
    `    Fragment ${number}:`,
    ...pipelines.flatMap((operators, index) => [
      `      Pipeline ${index}(instance_num=${hosts.length}):`,
      ...operators.flatMap(([heading, counts = {}]) => [
        `        ${heading}:`,
        ...counterLines({ ExecTime: "avg 2.31ms, max 2.31ms, min 2.31ms" }),
        ...counterLines(counts, summed),
      ]),
    ]),
  ];
}

function taskLines(operators, level) {
  return [
    "        PipelineTask(index=0):",
    ...counterLines({ TaskState: "FINALIZED", ...(level > 1 && { TaskCpuTime: "1.500ms" }) }),
    ...operators.flatMap(([heading, counts = {}, bytes = {}]) => [
      `          ${heading}:`,
      "            CommonCounters:",
      ...counterLines({ ExecTime: "2.31ms", ...counts, ...(level > 1 && bytes) }),
    ]),
  ];
}

const detailLines = ({ hosts, pipelines }, number, level) => [
  `    Fragment ${number}:`,
  ...hosts.flatMap((host) =>
    pipelines.flatMap((operators, index) => [
      `      Pipeline ${index}(host=TNetworkAddress(hostname:192.0.2.${host}, port:9050)):`,
      ...taskLines(operators, level),
    ]),
  ),
];

/** The run of `plan`. `late` is a fragment and a host whose report of it has not come. */
export function profileOf({ level = 2, late = [] } = {}) {
  const fragments = FRAGMENTS.map(({ hosts, pipelines }, number) => {
    const reported = hosts.filter((host) => number !== late[0] || host !== late[1]);
    return { hosts: reported, pipelines: reported.length > 0 ? pipelines : [] };
  });
  return `Summary:
   - Profile ID: a1b2-c3d4
   - Total: 2sec40ms
   - Task State: OK
   - Sql Statement: SELECT region
FROM orders
Execution Summary:
   - Doris Version: doris-4.1.0-rc01-abc1234
   - Is Cached: No
   - Total Instances Num: 6
   - Instances Num Per BE: 192.0.2.1:8060:3,192.0.2.2:8060:3
MergedProfile:
  Fragments:
${fragments.flatMap(mergedLines).join("\n")}

DetailProfile(a1b2-c3d4):
  Fragments:
${fragments.flatMap((fragment, number) => detailLines(fragment, number, level)).join("\n")}
  LoadChannels:

Appendix:

PhysicalPlan:
PhysicalResultSink[70] ( outputExprs=[region#8] )
     +--PhysicalDistribute[65]@9 ( distributionSpec=DistributionSpecGather )
        +--PhysicalHashJoin[60]@8 ( type=LEFT_SEMI_JOIN, hashCondition=[(shop_id#2 = id#7)], otherCondition=[] )
           |--PhysicalHashJoin[50]@5 ( type=INNER_JOIN, hashCondition=[(order_id#1 = ref#4), (ref_day#5 = day#3)], otherCondition=[] )
           |  |--PhysicalOlapScan[orders]@0 ( stats=900, operativeSlots=[order_id#1, day#3] )
           |  +--PhysicalDistribute[45]@4 ( distributionSpec=DistributionSpecHash ( shuffleType=STORAGE_BUCKETED ) )
           |     +--PhysicalOlapScan[refunds]@3 ( stats=600 )
           +--PhysicalDistribute[55]@7 ( distributionSpec=DistributionSpecReplicated )
              +--PhysicalOlapScan[shops]@6 ( stats=20 )
`;
}

export const profile = profileOf();
