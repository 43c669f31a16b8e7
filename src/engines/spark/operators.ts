import type { Aggregate, Exchange, ExchangeKind, Join, JoinStrategy, Operator, Scan } from "../facts.ts";
import { countMetric, sizeMetric } from "./metrics.ts";
import { expressions, type PlanNode, planNodes } from "./plan-text.ts";
import type { ExecutionNode, StageData } from "./profile.ts";

/** What the profile says of one operator. */
export interface Measured {
  node?: ExecutionNode;
  /** The stage that wrote its shuffle. */
  writer?: StageData;
}

type Own<T extends Operator> = Omit<T, "id" | "name" | "inputs">;

const DISTRIBUTIONS: [RegExp, ExchangeKind][] = [
  [/^hashpartitioning\(/, "hash"],
  [/^rangepartitioning\(/, "range"],
  [/^RoundRobinPartitioning\(/, "random"],
  [/^SinglePartition\b/, "gather"],
];

const isExchange = ({ name }: PlanNode) => name.endsWith("Exchange");
const isJoin = ({ name }: PlanNode) => name.endsWith("Join") || name === "CartesianProduct";
const listed = (node: PlanNode, label: string) => expressions(node.details.get(label)?.slice(1, -1) ?? "");

/** The operators that `node` runs in one stage with, down to its scans and to the exchanges that feed it. */
function stageOf(node: PlanNode): PlanNode[] {
  return isExchange(node) ? [node] : [node, ...node.children.flatMap(stageOf)];
}

const staysInBuckets = (side: PlanNode) => stageOf(side).some(({ details }) => details.get("Bucketed") === "true");
const shufflesInto = (side: PlanNode) => stageOf(side).filter(({ name }) => name === "Exchange");

function strategyOf(join: PlanNode): JoinStrategy {
  if (join.name.startsWith("Broadcast")) return "broadcast";
  if (join.name === "CartesianProduct" || join.children.length !== 2) return "other";
  const exchanged = join.children.filter((side) => !staysInBuckets(side));
  if (exchanged.length === 0) return "colocate";
  if (!exchanged.some((side) => shufflesInto(side).length > 0)) return "other";
  return exchanged.length === 1 ? "bucket-shuffle" : "shuffle";
}

function join(node: PlanNode): Own<Join> {
  const right = listed(node, "Right keys");
  const type = /^[A-Za-z]+/.exec(node.details.get("Join type") ?? "")?.[0];
  return {
    kind: "join",
    strategy: strategyOf(node),
    type: type?.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase() ?? null,
    keys: listed(node, "Left keys").map((left, index) => [left, right[index] ?? ""]),
  };
}

const isAggregate = ({ name }: PlanNode) => name.endsWith("Aggregate");
/** Operators that only carry, reorder or regroup rows between the phases of an aggregate. */
const CARRIER = /^(Exchange|AQEShuffleRead|Sort)$/;

function earlierPhase({ children: [child] }: PlanNode): PlanNode | undefined {
  if (child && CARRIER.test(child.name)) return earlierPhase(child);
  return child && isAggregate(child) ? child : undefined;
}

function phaseOf(node: PlanNode): Aggregate["phase"] {
  const functions = listed(node, "Functions");
  if (functions.some((call) => /^(partial|merge)_/.test(call))) return "partial";
  const earlier = earlierPhase(node);
  if (earlier && phaseOf(earlier) === "partial") return "final";
  // With no functions, as for DISTINCT, only its place tells: Spark plans such aggregates in pairs.
  return functions.length === 0 ? "partial" : "complete";
}

function exchange(node: PlanNode, { node: metrics, writer }: Measured, toBuckets: boolean): Own<Exchange> {
  if (node.name === "BroadcastExchange") {
    const rows = countMetric(metrics, "number of output rows");
    return { kind: "exchange", distribution: "broadcast", keys: [], rows, bytes: null, networkBytes: null };
  }
  const [partitioning = ""] = expressions(node.details.get("Arguments") ?? "");
  const distribution = DISTRIBUTIONS.find(([pattern]) => pattern.test(partitioning))?.[1] ?? "other";
  const rows = countMetric(metrics, "shuffle records written");
  return {
    kind: "exchange",
    distribution: distribution === "hash" && toBuckets ? "bucket" : distribution,
    // The last argument is the number of partitions.
    keys: expressions(/^[^(]*\((.*)\)/.exec(partitioning)?.[1] ?? "").slice(0, -1),
    rows,
    bytes: writer?.shuffleWriteBytes ?? (rows === 0 ? 0 : null),
    networkBytes: sizeMetric(metrics, "remote bytes read")?.bytes ?? null,
  };
}

function scan({ title, details }: PlanNode, { node: metrics }: Measured): Own<Scan> {
  const buckets = /^(\d+) out of (\d+)/.exec(details.get("SelectedBucketsCount") ?? "");
  // Spark tells only how many it read, which is all of them when no filter applies.
  const partitions = details.has("PartitionFilters") ? null : countMetric(metrics, "number of partitions read");
  return {
    kind: "scan",
    table: /\.`?(\w+)`?$/.exec(title)?.[1] ?? null,
    partitions: partitions === null ? null : [partitions, partitions],
    tablets: buckets && [Number(buckets[1]), Number(buckets[2])],
    rows: countMetric(metrics, "number of output rows"),
  };
}

export function toOperators(root: PlanNode, measure: (node: PlanNode) => Measured): Operator[] {
  const nodes = planNodes(root);
  const toBuckets = new Set(
    nodes
      .filter((node) => isJoin(node) && strategyOf(node) === "bucket-shuffle")
      .flatMap(({ children }) => children.filter((side) => !staysInBuckets(side)).flatMap(shufflesInto)),
  );
  return nodes.map((node): Operator => {
    const base = { id: node.id, name: node.name, inputs: [...node.children, ...node.subqueries].map(({ id }) => id) };
    if (isJoin(node)) return { ...base, ...join(node) };
    if (isAggregate(node)) return { ...base, kind: "aggregate", phase: phaseOf(node), keys: listed(node, "Keys") };
    if (isExchange(node)) return { ...base, ...exchange(node, measure(node), toBuckets.has(node)) };
    if (node.name === "Scan" && node.details.has("Location")) return { ...base, ...scan(node, measure(node)) };
    return { ...base, kind: "other" };
  });
}
