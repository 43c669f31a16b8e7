import { formatBytes } from "../../common/format.ts";
import { type ChoiceContext, idOf, type TableAndKey } from "./context.ts";
import type { RejectionReason } from "./key-checks.ts";

type Cause = "broadcast" | "cast" | "computed";

function reasonFor(cause: Cause, bytes: number, { engine }: ChoiceContext): string {
  const exchanges = `Its joins move ${formatBytes(bytes)}`;
  if (cause === "cast")
    return `${exchanges}, but cast it. Store both sides' columns as one type, and join them without a cast.`;
  if (cause === "computed")
    return `${exchanges}, but on a value computed from it. Store that value as a column, and join on that.`;
  const rule = engine.bucketing.advice.movement.broadcast;
  const limit = rule?.by === "file-size" ? `, as its planner puts that under ${formatBytes(rule.maxBytes)}` : "";
  return `Its joins shuffle nothing at this size: ${engine.name} broadcasts the other side${limit}. The copies come to ${formatBytes(bytes)} over all nodes and runs.`;
}

/** The join keys that a reader expects to see, though no layout can use them. Those whose joins move most come first. */
export function unusableKeys(context: ChoiceContext): (TableAndKey & { why: RejectionReason })[] {
  const found = new Map<string, TableAndKey & { cause: Cause; bytes: number }>();
  for (const { movement, runs } of context.queries) {
    const casts = movement.casts.map((cast) => ({ ...cast, columns: [cast.column], cause: "cast" as const }));
    for (const { table: name, columns, cause, bytes } of [...casts, ...movement.unusableKeys]) {
      const table = context.used.find((each) => each.name === name);
      const id = idOf(name, [cause, ...columns.toSorted()]);
      if (table) found.set(id, { table, key: columns, cause, bytes: (found.get(id)?.bytes ?? 0) + runs * bytes });
    }
  }
  return [...found.values()]
    .sort((a, b) => b.bytes - a.bytes)
    .map(({ cause, bytes, ...candidateKey }) => ({
      ...candidateKey,
      why: { cause, reason: reasonFor(cause, bytes, context) },
    }));
}
