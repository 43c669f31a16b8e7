import type { JoinStrategy } from "../../facts.ts";
import { parseChildName } from "../names.ts";
import { groupKey, joinKeys } from "./keys.ts";
import { nodesUnder, type PlanNode, type Pushed, pushedWork, rowsRead, type ShardPlans } from "./plan-json.ts";
import { foldAlike, planDigest, type Step } from "./steps.ts";

const JOINS = /^(Hash Join|Merge Join|Nested Loop)$/;
/** These need equal keys in one place, as a join does. */
const GROUPERS = /^(Group|Unique|SetOp|WindowAgg)$/;
const TABLE_SCANS = /^(Seq|Sample|Index|Index Only|Bitmap Heap|Tid|Tid Range) Scan$/;

interface Context {
  shards: ShardPlans | undefined;
  /** Within the work on one partition, where only what differs between layouts is kept. */
  inMember: boolean;
  onShard: boolean;
  /** Whether a join or a grouping further up needs these rows, so that fetching them counts as a shuffle. */
  isShuffled: boolean;
  /** The materialised CTEs that such an operator reads. */
  shuffledCtes: Set<string>;
  /** Stands in for every scan's own count, which is of a run that was not the query's. */
  scanned?: 0 | null;
}

function scanStep(name: string, relation: string, alias: string | undefined, rows: number | null, at: Context): Step {
  const child = parseChildName(relation);
  // A partition's alias is its parent's, with a number.
  const table = child?.table ?? (at.inMember && !at.onShard && alias?.match(/^(.+)_\d+$/)?.[1]) ?? relation;
  const hidesRanges = name === "Foreign Scan" || (!child && at.inMember);
  return {
    operator: { kind: "scan", name, table: table || relation, rows, partitions: null, tablets: null },
    inputs: [],
    buckets: child?.isBucket && child.piece ? [child.piece] : undefined,
    ranges: hidesRanges ? undefined : [child?.range ?? [0, 1]],
  };
}

/** The sides are put in one order, as the planner may swap them from one partition to the next. */
function joinStep(name: string, type: string, strategy: JoinStrategy, keys: [string, string][], inputs: Step[]): Step {
  const [left, right, ...subplans] = inputs as [Step, Step, ...Step[]];
  const written = type.toLowerCase();
  const swap =
    written.startsWith("right") ||
    (strategy === "colocate" && /^(inner|full)$/.test(written) && planDigest(left) < planDigest(right));
  const kept = written.replace(/^right$/, "left").replace(/^right /, "");
  return {
    operator: {
      kind: "join",
      name,
      strategy,
      type: /^(left|full)$/.test(kept) ? `${kept} outer` : kept,
      keys: swap ? keys.map(([a, b]) => [b, a]) : keys,
    },
    inputs: swap ? [right, left, ...subplans] : inputs,
  };
}

/** Without the shard's plan, the coordinator's still names the joins and tables that it sent there. */
function pushedStep(work: Pushed, at: Context): Step {
  if (work.kind === "scan") return scanStep("Foreign Scan", work.relation, work.alias, at.scanned ?? null, at);
  if (work.kind === "join") {
    const sides = work.sides.map((side) => pushedStep(side, at));
    return joinStep("Join", work.type, "colocate", [], sides);
  }
  return {
    operator: { kind: "aggregate", name: "Aggregate", phase: "complete", keys: [] },
    inputs: [pushedStep(work.input, at)],
  };
}

function foreignStep(node: PlanNode, at: Context): Step {
  const rows = rowsRead(node);
  const remote = at.shards?.plans[node["Remote SQL"] ?? ""]?.Plan;
  const { fetchSize = 1 } = at.shards ?? {};
  // The shard's plan is of a whole run. It speaks for the query's only if that fetched once, and to the end.
  const fetched = Math.max(1, Math.ceil((rows ?? 0) / fetchSize)) * fetchSize;
  const ranWhole = node["Actual Loops"] === 1 && fetched >= (remote?.["Actual Rows"] ?? Number.POSITIVE_INFINITY);
  let scanned: Context["scanned"];
  if (node["Actual Loops"] === 0) scanned = 0;
  else if (!ranWhole) scanned = null;
  const distribution = at.isShuffled ? "coordinator" : "gather";
  return {
    operator: { kind: "exchange", name: "Foreign Scan", distribution, keys: [], rows, bytes: null, networkBytes: null },
    inputs: [
      remote
        ? readNode(remote, { ...at, inMember: true, onShard: true, scanned })
        : pushedStep(pushedWork(node), { ...at, scanned }),
    ],
  };
}

function appendStep(node: PlanNode, inputs: Step[]): Step {
  // The parent of a table that is distributed by inheritance holds no rows.
  const parents = new Set(node.Plans.flatMap((each) => parseChildName(each["Relation Name"] ?? "")?.table ?? []));
  const filled = inputs.filter((_, index) => !parents.has(node.Plans[index]?.["Relation Name"] ?? ""));
  const folded = foldAlike(filled.flatMap((each) => (each.operator.name === "Append" ? each.inputs : each)));
  return folded.length === 1 ? (folded[0] as Step) : { operator: { kind: "other", name: "Append" }, inputs: folded };
}

function readInputs(node: PlanNode, at: Context): Step[] {
  const isInit = (each: PlanNode) => each["Parent Relationship"] === "InitPlan";
  const isSub = (each: PlanNode) => isInit(each) || each["Parent Relationship"] === "SubPlan";
  const steps = new Map<PlanNode, Step>();
  // A CTE is read after its readers, which tell what its rows are for.
  for (const each of [...node.Plans.filter((plan) => !isInit(plan)), ...node.Plans.filter(isInit).reverse()]) {
    const isShuffled = isInit(each) ? at.shuffledCtes.has(each["Subplan Name"] ?? "") : at.isShuffled;
    const inMember = at.inMember || each["Parent Relationship"] === "Member";
    steps.set(each, readNode(each, { ...at, isShuffled, inMember }));
  }
  return [...node.Plans.filter((each) => !isSub(each)), ...node.Plans.filter(isSub)].map(
    (each) => steps.get(each) as Step,
  );
}

function joinStrategy(node: PlanNode, at: Context): JoinStrategy {
  if (nodesUnder(node).some((each) => each["Node Type"] === "Foreign Scan")) return "coordinator";
  return at.inMember ? "colocate" : "other";
}

function aggregatePhase(node: PlanNode): "partial" | "final" | "complete" {
  if (node["Partial Mode"] === "Partial") return "partial";
  return node["Partial Mode"] === "Finalize" ? "final" : "complete";
}

function stepOf(node: PlanNode, at: Context): Step {
  const name = node["Node Type"];
  const isGrouped = name === "Aggregate" && (node.Strategy !== "Plain" || node["Group Key"] !== undefined);
  // A subquery that is run or probed for each row is a join by another name.
  const probes = node.Plans.some((each) => each["Parent Relationship"] === "SubPlan");
  const inner = { ...at, isShuffled: at.isShuffled || JOINS.test(name) || GROUPERS.test(name) || isGrouped || probes };
  if (name === "CTE Scan" && inner.isShuffled) at.shuffledCtes.add(`CTE ${node["CTE Name"]}`);
  const inputs = readInputs(node, inner);

  if (name === "Foreign Scan") {
    const step = foreignStep(node, inner);
    return { ...step, inputs: [...step.inputs, ...inputs] };
  }
  if (name.endsWith("Append")) return appendStep(node, inputs);
  if (TABLE_SCANS.test(name)) {
    const rows = at.scanned === undefined ? rowsRead(node) : at.scanned;
    const subplans = name === "Bitmap Heap Scan" ? inputs.slice(1) : inputs;
    return { ...scanStep(name, node["Relation Name"] ?? "", node.Alias, rows, at), inputs: subplans };
  }
  if (JOINS.test(name) && inputs.length >= 2) {
    return joinStep(
      name,
      node["Join Type"] ?? "",
      joinStrategy(node, at),
      joinKeys(node["Hash Cond"] ?? node["Merge Cond"]),
      inputs,
    );
  }
  if (name === "Aggregate" || name === "Group") {
    const phase = aggregatePhase(node);
    return { operator: { kind: "aggregate", name, phase, keys: (node["Group Key"] ?? []).map(groupKey) }, inputs };
  }
  return at.inMember && inputs.length === 1 ? (inputs[0] as Step) : { operator: { kind: "other", name }, inputs };
}

const totalMs = (node: PlanNode) => (node["Actual Total Time"] ?? 0) * (node["Actual Loops"] ?? 0);

function readNode(node: PlanNode, at: Context): Step {
  const step = stepOf(node, at);
  if (step.operator.name !== node["Node Type"] || node["Actual Total Time"] === undefined) return step;
  const ownMs = Math.max(0, totalMs(node) - node.Plans.reduce((sum, each) => sum + totalMs(each), 0));
  return { ...step, operator: { ...step.operator, timeMs: ownMs } };
}

/** The coordinator's plan with the shards' plans beneath it, and the work on all partitions of a table as one. */
export const readPlan = (root: PlanNode, shards: ShardPlans | undefined): Step =>
  readNode(root, { shards, inMember: false, onShard: false, isShuffled: false, shuffledCtes: new Set() });
