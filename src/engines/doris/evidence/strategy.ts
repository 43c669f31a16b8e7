import type { Join, JoinStrategy } from "../../facts.ts";
import { type Graph, isNestedLoop, sourceOf } from "../../mpp/evidence/graph.ts";

/** For a join whose strategy is not printed: how its two sides arrive. */
export function strategyFromInputs(join: Join, graph: Graph): JoinStrategy {
  const [left, right] = [0, 1].map((side) => {
    const source = sourceOf(graph, join.inputs[side]);
    return source?.kind === "exchange" ? source.distribution : source?.kind;
  });
  if (isNestedLoop(join)) return "other";
  if (right === "broadcast") return "broadcast";
  if (left === "scan" && right === "scan") return "colocate";
  if (left === "bucket" || right === "bucket") return "bucket-shuffle";
  return left === "hash" || right === "hash" ? "shuffle" : "other";
}
