import { z } from "zod";
import { checkOperatorCount } from "../../evidence-limits.ts";
import { type Exchange, type Operator, sumKnown } from "../../facts.ts";
import { equalities, splitOutside } from "../../mpp/evidence/expressions.ts";
import {
  broadcastSides,
  byId,
  distributionOf,
  joinTypeOf,
  namedOperator,
  pairAggregates,
  strategyOf,
} from "../../mpp/evidence/graph.ts";
import { sumOver } from "../../mpp/evidence/profile-text.ts";
import { type NodeReport, rowsRead, timeOf, traffic } from "./counters.ts";
import { slotResolver } from "./slots.ts";

const topologySchema = z.object({
  nodes: z.array(z.object({ id: z.number(), name: z.string(), children: z.array(z.number()) })),
});

function topologyOf(json: string | undefined) {
  try {
    return topologySchema.parse(JSON.parse(json ?? "")).nodes;
  } catch {
    return [];
  }
}

const clean = slotResolver();
const info = ({ all }: NodeReport, key: string) => all.find(({ counters }) => counters.has(key))?.counters.get(key);

function measureExchange(exchange: Exchange, report: NodeReport, feedsBroadcastJoin: boolean): void {
  const broadcast = feedsBroadcastJoin || Number(info(report, "ChannelNum")) > 1;
  // The join tells even when the senders have not reported.
  const partitioning = info(report, "PartType") ?? (feedsBroadcastJoin ? "UNPARTITIONED" : "");
  exchange.distribution = distributionOf(partitioning, broadcast ? "broadcast" : "gather");
  exchange.rows = traffic(report, "rows").sent;
  exchange.networkBytes = traffic(report, "sent").sent;
  exchange.bytes = sumKnown([exchange.networkBytes, traffic(report, "passed").sent]);
  // Rows cannot travel in no bytes, so the counters go by other names.
  if (exchange.bytes === 0 && exchange.rows !== 0 && info(report, "BytesSent") === undefined) {
    exchange.bytes = exchange.networkBytes = null;
  }
}

function describeFromProfile(operator: Operator, report: NodeReport): void {
  const listed = (key: string) => splitOutside(info(report, key) ?? "", ", ");
  const timeMs = timeOf(report);
  if (timeMs !== null) operator.timeMs = timeMs;
  if (operator.kind === "join") {
    operator.strategy = strategyOf(info(report, "DistributionMode"));
    operator.type = joinTypeOf(info(report, "JoinType"));
    operator.keys = equalities(listed("JoinPredicates"), clean);
  } else if (operator.kind === "aggregate") {
    operator.keys = listed("GroupingKeys").map(clean);
    if (report.all.some(({ name }) => /^AGGREGATE_(DISTINCT_)?STREAMING/.test(name))) operator.phase = "partial";
  } else if (operator.kind === "scan") {
    operator.table = info(report, "Table") ?? null;
    operator.rows = sumOver(report.scans, rowsRead);
  }
}

/** The operators that the profile's `Topology` lists, with what their reports say. Empty without one. */
export function profileOperators(topology: string | undefined, reportOf: (id: string) => NodeReport): Operator[] {
  // A node that feeds several exchanges is listed for each of them.
  const graph = byId(
    topologyOf(topology).map((node) => namedOperator(`${node.id}`, node.name, node.children.map(String))),
  );
  checkOperatorCount(graph.size);
  for (const operator of graph.values()) describeFromProfile(operator, reportOf(operator.id));
  const broadcasts = broadcastSides(graph);
  for (const operator of graph.values()) {
    if (operator.kind === "exchange") measureExchange(operator, reportOf(operator.id), broadcasts.has(operator.id));
  }
  pairAggregates(graph);
  return [...graph.values()];
}
