import type { ExchangeKind, Join, Operator } from "../../facts.ts";
import { byId, type Graph, joinTypeOf, namedOperator, sourceOf } from "../../mpp/evidence/graph.ts";
import { type PlanReading, refuseSeveral } from "../../mpp/evidence/reading.ts";
import { type PlannerNode, plannedDistribution, plannedKeys, plannerTree } from "./planner-tree.ts";
import { strategyFromInputs } from "./strategy.ts";

const ROOT = /^ *Physical(\w*Sink|CteAnchor)\b/;

export const isShapePlan = (text: string): boolean => new RegExp(String.raw`${ROOT.source}.*\n+ *--\w`, "m").test(text);

/** A shape leaves out the exchanges below a join. Its word for the join tells them, left and right. */
const IMPLIED = new Map<string, (ExchangeKind | undefined)[]>([
  ["broadcast", [undefined, "broadcast"]],
  ["shuffle", ["hash", "hash"]],
  ["bucketShuffle", [undefined, "bucket"]],
  ["shuffleBucket", ["bucket", undefined]],
]);

function toOperator(node: PlannerNode, idOf: (node: PlannerNode) => string): Operator {
  const operator = namedOperator(idOf(node), node.name, node.children.map(idOf));
  if (operator.kind === "join") {
    operator.type = joinTypeOf(node.label.split(" ")[0]);
    operator.keys = plannedKeys(node);
  } else if (operator.kind === "exchange") operator.distribution = plannedDistribution(node);
  else if (operator.kind === "scan") operator.table = node.label.split("(")[0] || null;
  else if (operator.kind === "aggregate" && node.label.endsWith("LOCAL")) operator.phase = "partial";
  return operator;
}

function impliedExchanges(join: Join, word: string, graph: Graph): Operator[] {
  return (IMPLIED.get(word) ?? []).flatMap((kind, side): Operator[] => {
    const input = join.inputs[side];
    if (!kind || !input || graph.get(input)?.kind === "exchange") return [];
    const exchange = namedOperator(`${join.id}${side === 0 ? "L" : "R"}`, "EXCHANGE", [input]);
    // The word only says which side is shuffled. It goes to stored buckets if the other side comes from a table.
    const toShuffled = kind === "bucket" && sourceOf(graph, join.inputs[1 - side])?.kind !== "scan";
    if (exchange.kind === "exchange") exchange.distribution = toShuffled ? "hash" : kind;
    join.inputs[side] = exchange.id;
    return [exchange];
  });
}

/** Reads EXPLAIN SHAPE PLAN, which has no ids, fragments or pruning. Operators are numbered from the top. */
export function readShapePlan(text: string): PlanReading {
  const lines = text.split("\n").map((line) => line.trim());
  if (lines.filter((line) => ROOT.test(line)).length > 1) refuseSeveral("plan");
  const nodes = plannerTree(
    lines
      .slice(lines.findIndex((line) => ROOT.test(line)))
      .filter((line) => ROOT.test(line) || /^-{2,}\w/.test(line))
      .map((line) => [line.search(/\w/), line.slice(line.search(/\w/))] as const),
  );
  const ids = new Map(nodes.map((node, index) => [node, String(index)]));
  const pairs = nodes.map((node) => ({ node, operator: toOperator(node, (each) => ids.get(each) ?? "") }));
  const graph = new Map(byId(pairs.map(({ operator }) => operator)));

  for (const { node, operator } of pairs.toReversed()) {
    if (operator.kind === "aggregate" && operator.phase === "complete") {
      const below = graph.get(operator.inputs[0] ?? "");
      const earlier = below?.kind === "exchange" ? graph.get(below.inputs[0] ?? "") : below;
      if (earlier?.kind === "aggregate" && earlier.phase === "partial") operator.phase = "final";
    }
    if (operator.kind !== "join") continue;
    for (const each of impliedExchanges(operator, node.label.split(" ")[1] ?? "", graph)) graph.set(each.id, each);
    // Without a word or an exchange nothing can be said: a setting hides exchanges from shapes.
    const told = node.label.includes(" ") || operator.inputs.some((id) => graph.get(id)?.kind === "exchange");
    if (told) operator.strategy = strategyFromInputs(operator, graph);
  }
  return {
    operators: [...graph.values()],
    fragments: [],
    faults: ["A shape plan leaves out pruning and may leave out exchanges. Plain EXPLAIN has both."],
  };
}
