import { checkOperatorCount } from "../../evidence-limits.ts";
import type { Exchange, ExchangeKind, Operator } from "../../facts.ts";
import {
  byId,
  describe,
  type Graph,
  isNestedLoop,
  joinTypeOf,
  namedOperator,
  pairAggregates,
} from "../../mpp/evidence/graph.ts";
import type { ProfileFragment, ProfileOperator } from "../../mpp/evidence/profile-text.ts";
import { instancesOf } from "./completeness.ts";
import { type PlannerNode, plannedDistribution, plannedKeys, withoutSlots } from "./planner-tree.ts";
import { isSender, nodeIdOf, type Sections } from "./sections.ts";
import { strategyFromInputs } from "./strategy.ts";

/** Local exchanges and multicast buffers join two pipelines of a fragment, and are no part of the plan. */
function linkOf(operator: ProfileOperator): string | undefined {
  if (operator.name.startsWith("MULTI_CAST")) return "multicast";
  return operator.name.startsWith("LOCAL_EXCHANGE") ? nodeIdOf(operator) : undefined;
}

interface Found {
  operator: Operator;
  printed: ProfileOperator;
  fragment: ProfileFragment;
  /** Of the fragment. */
  instances: number;
}

function findOperators(fragments: ProfileFragment[]): Map<string, Found> {
  const found = new Map<string, Found>();
  for (const fragment of fragments) {
    const instances = instancesOf(fragment);
    for (const printed of fragment.pipelines.flatMap(({ operators }) => operators.slice(1))) {
      const id = nodeIdOf(printed);
      if (linkOf(printed) !== undefined || found.has(id)) continue;
      found.set(id, { operator: namedOperator(id, printed.name, []), printed, fragment, instances });
      checkOperatorCount(found.size);
    }
  }
  return found;
}

/** Each operator is fed by the one below it. A join's probe side is in its own pipeline, its build side in a sink's. */
function connect({ pipelines }: ProfileFragment, graph: Graph): void {
  const linked = new Map(pipelines.map(({ operators: [sink, next] }) => [sink && linkOf(sink), next]));
  function feeder(start: ProfileOperator | undefined): string | undefined {
    let below = start;
    for (let steps = 0; below && linkOf(below) !== undefined && steps < linked.size; steps++) {
      below = linked.get(linkOf(below));
    }
    return below && nodeIdOf(below);
  }
  for (const { operators } of pipelines) {
    for (const [at, printed] of operators.entries()) {
      const isFinalSink = at === 0 && !isSender(printed) && /RESULT|TABLE_SINK/.test(printed.name);
      const operator = isFinalSink || linkOf(printed) !== undefined ? undefined : graph.get(nodeIdOf(printed));
      const input = feeder(operators[at + 1]);
      if (!operator || !input || input === operator.id || operator.inputs.includes(input)) continue;
      operator.inputs.splice(at === 0 ? operator.inputs.length : 0, 0, input);
    }
  }
}

function plannedKind(input: PlannerNode | undefined): ExchangeKind {
  let node = input;
  while (node && /^Physical(Project|Filter|Limit)$/.test(node.name)) [node] = node.children;
  return node?.name === "PhysicalDistribute" ? plannedDistribution(node) : "other";
}

/** What an exchange must be, going by the operator that it feeds. */
function impliedKind({ operator, instances }: Found, side: number): ExchangeKind {
  if (operator.kind === "join") {
    if (operator.strategy === "broadcast" || isNestedLoop(operator)) return side === 1 ? "broadcast" : "other";
    if (operator.strategy === "shuffle") return "hash";
    return operator.strategy === "bucket-shuffle" ? "bucket" : "other";
  }
  if (operator.name.startsWith("ASSERT_NUM_ROWS")) return "gather";
  return operator.kind === "aggregate" && operator.keys.length > 0 && instances > 1 ? "hash" : "other";
}

/** A profile does not print how an exchange distributes rows. The embedded plan tells, else the consumer or the rows. */
function classifyExchanges(found: Map<string, Found>, planned: (each: Found) => PlannerNode | undefined): void {
  const fed = new Set<string>();
  for (const consumer of found.values()) {
    for (const [side, id] of consumer.operator.inputs.entries()) {
      const input = found.get(id)?.operator;
      fed.add(id);
      if (input?.kind !== "exchange") continue;
      input.distribution = plannedKind(planned(consumer)?.children[side]);
      if (input.distribution === "other") input.distribution = impliedKind(consumer, side);
    }
  }
  for (const { operator, fragment, instances } of found.values()) {
    const isRoot = fragment.number === 0 && instances === 1 && !fed.has(operator.id);
    if (operator.kind === "exchange" && isRoot) operator.distribution = "gather";
  }
}

/** The plan as far as a profile shows it. `multipliesRows` says that an exchange delivered more rows than it was given. */
export function profileOperators(sections: Sections, multipliesRows: (exchange: Exchange) => boolean): Operator[] {
  const fragments = [...sections.merged.fragments, ...sections.detail.fragments];
  const found = findOperators(fragments);
  const graph = byId([...found.values()].map(({ operator }) => operator));
  for (const fragment of fragments) connect(fragment, graph);

  const planner = new Map(sections.planner.map((node) => [node.label, node]));
  const planned = ({ printed }: Found) => planner.get(/nereids_id=(\d+)/.exec(printed.heading)?.[1] ?? "none");
  for (const each of found.values()) {
    const { operator, printed } = each;
    if (operator.kind === "scan") operator.table = /table[_ ]name ?= ?([^()]+)/.exec(printed.heading)?.[1] ?? null;
    if (operator.kind === "aggregate" && printed.name.includes("STREAMING")) operator.phase = "partial";
    describe(operator, printed.planInfo, withoutSlots);
    const node = planned(each);
    if (operator.kind === "join" && operator.type === null && node) {
      operator.type = joinTypeOf(/\btype=(\w+)/.exec(node.line)?.[1]);
      operator.keys = plannedKeys(node);
    }
  }

  classifyExchanges(found, planned);
  for (const each of graph.values()) {
    if (each.kind === "exchange" && each.distribution === "other" && multipliesRows(each))
      each.distribution = "broadcast";
  }
  for (const each of graph.values()) {
    if (each.kind === "join" && each.strategy === "other") each.strategy = strategyFromInputs(each, graph);
  }
  pairAggregates(graph);
  return [...graph.values()];
}
