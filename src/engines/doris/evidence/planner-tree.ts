import { checkOperatorCount } from "../../evidence-limits.ts";
import type { ExchangeKind } from "../../facts.ts";
import { equalities, splitOutside } from "../../mpp/evidence/expressions.ts";

/** A node of the planner's own tree, which EXPLAIN SHAPE PLAN prints and a profile embeds. */
export interface PlannerNode {
  name: string;
  /** What follows the name in square brackets: an id, a table or a mode. */
  label: string;
  line: string;
  children: PlannerNode[];
}

/** `k[#5]` and `k#5` become `k`. Doris names a computed key after its expression: `expr_cast(k as BIGINT)`. */
export const withoutSlots = (expression: string): string =>
  expression.replace(/('[^']*')|\[#\d+\]|#\d+|\bexpr_(?=\w*\()/g, "$1");

/** Each line with its depth in any unit, parents before children. */
export function plannerTree(lines: readonly (readonly [depth: number, line: string])[]): PlannerNode[] {
  checkOperatorCount(lines.length);
  const path: [number, PlannerNode][] = [];
  return lines.map(([depth, line]) => {
    const [, name = "", label = ""] = /^(\w*)(?:\[([^\]]*)\])?/.exec(line) ?? [];
    const node = { name, label, line, children: [] };
    while ((path.at(-1)?.[0] ?? -1) >= depth) path.pop();
    path.at(-1)?.[1].children.push(node);
    path.push([depth, node]);
    return node;
  });
}

export function plannedDistribution({ line }: PlannerNode): ExchangeKind {
  const spec = /DistributionSpec([A-Za-z]+)/.exec(line)?.[1];
  if (spec === "Hash") return line.includes("STORAGE_BUCKETED") ? "bucket" : "hash";
  if (spec === "Replicated") return "broadcast";
  if (spec === "ExecutionAny") return "random";
  return spec === "Gather" || spec === "StorageGather" ? "gather" : "other";
}

/** Whether `key` comes from one of `nodes`: by its slot id in a profile, by its table or alias in a shape. */
function comesFrom(nodes: PlannerNode[], key: string): boolean {
  const [slot, table = "."] = [/#\d+/.exec(key)?.[0], /\b(\w+)\./.exec(key)?.[1]];
  const mention = new RegExp(String.raw`${slot}\b`);
  return nodes.some(({ line, label }) => (slot ? mention.test(line) : label.split(/[()]/).includes(table)));
}

/**
 * `hashCondition=[(a = b), (c = d)]` in a profile, `hashCondition=((a = b) and (c = d))` in a shape. Each stands
 * as the query wrote it, whichever side of the join its columns are on.
 */
export function plannedKeys({ line, children }: PlannerNode): [string, string][] {
  const [list = ""] = splitOutside(line.split("hashCondition=")[1] ?? "", " ");
  const conditions = splitOutside(list.replace(/,$/, "").slice(1, -1), list.startsWith("[") ? ", " : " and ");
  const left = children.slice(0, 1);
  for (const node of left) left.push(...node.children);
  return equalities(conditions, (key) => key).map(([a, b]) =>
    comesFrom(left, b) && !comesFrom(left, a) ? [withoutSlots(b), withoutSlots(a)] : [withoutSlots(a), withoutSlots(b)],
  );
}
