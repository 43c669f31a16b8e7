import type { PlanNode } from "./plan-text.ts";
import type { Execution, ExecutionNode, StageData } from "./profile.ts";

export const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

const metric = (node: ExecutionNode | undefined, name: string) => node?.metrics.find((m) => m.name === name)?.value;

/** Counts are exact: `1,234`. */
export function countMetric(node: ExecutionNode | undefined, name: string): number | null {
  const text = metric(node, name) ?? "";
  return /^\d[\d,]*$/.test(text) ? Number(text.replaceAll(",", "")) : null;
}

/** Sizes are rounded, and with several tasks come under a heading: `total (…)\n1.2 MiB (…, (stage 3.0: task 9))`. */
export function sizeMetric(node: ExecutionNode | undefined, name: string): { bytes: number; error: number } | null {
  return parseSize(metric(node, name) ?? "");
}

export function parseSize(text: string): { bytes: number; error: number } | null {
  const [, number, unit = ""] = /^(\d+(?:\.\d+)?) (\w*B)/m.exec(text) ?? [];
  if (!BYTE_UNITS.includes(unit)) return null;
  const scale = 1024 ** BYTE_UNITS.indexOf(unit);
  return { bytes: Math.round(Number(number) * scale), error: Math.ceil(0.05 * scale) };
}

/** Finds each operator in the execution's graph, which has the metrics but neither the plan's numbers nor its details. */
export function pairWithGraph(root: PlanNode, { nodes, edges }: Execution): Map<PlanNode, ExecutionNode> {
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const inputsOf = ({ nodeId }: ExecutionNode) =>
    edges.flatMap(({ fromId, toId }) => (toId === nodeId ? (byId.get(fromId) ?? []) : []));
  const pairs = new Map<PlanNode, ExecutionNode>();
  const taken = new Set<ExecutionNode>();

  const pair = (node: PlanNode, graphNode: ExecutionNode | undefined) => {
    if (!graphNode || pairs.has(node) || taken.has(graphNode) || !node.title.startsWith(graphNode.nodeName.trim()))
      return;
    pairs.set(node, graphNode);
    taken.add(graphNode);
    const inputs = inputsOf(graphNode);
    for (const [index, child] of node.children.entries()) pair(child, inputs[index]);
    const subqueries = inputs.slice(node.children.length).flatMap(inputsOf);
    for (const subquery of node.subqueries) for (const candidate of subqueries) pair(subquery, candidate);
  };
  pair(root, byId.get(0));
  for (const node of nodes) pair(root, node);
  return pairs;
}

/**
 * The stage that wrote each operator's shuffle, and so knows its exact size. The operator's metric names that stage,
 * unless it had a single task. Then it is the stage with the same row count and, within rounding, the same size.
 */
export function shuffleWriters({ nodes }: Execution, stages: StageData[]): Map<ExecutionNode, StageData> {
  const writers = new Map<ExecutionNode, StageData>();
  const free = new Set(stages);
  const namedStage = (node: ExecutionNode) => /\(stage (\d+)\./.exec(metric(node, "shuffle bytes written") ?? "")?.[1];
  for (const node of [...nodes.filter(namedStage), ...nodes.filter((node) => !namedStage(node))]) {
    const size = sizeMetric(node, "shuffle bytes written");
    const named = namedStage(node);
    const stage = [...free].find(
      ({ stageId, shuffleWriteBytes, shuffleWriteRecords }) =>
        (named === undefined || Number(named) === stageId) &&
        shuffleWriteRecords === countMetric(node, "shuffle records written") &&
        size !== null &&
        Math.abs(shuffleWriteBytes - size.bytes) <= size.error,
    );
    if (!stage) continue;
    writers.set(node, stage);
    free.delete(stage);
  }
  return writers;
}
