import { formatBytes } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import { unique } from "../../common/lists.ts";
import { bytesOf, type UnusableKey } from "../movement/movement.ts";
import type { Choice } from "./choice.ts";
import { type ChoiceContext, idOf, type TableAndKey } from "./context.ts";
import type { RejectionReason } from "./key-checks.ts";

function reasonFor({ cause, bytes }: UnusableKey, { engine, rules }: ChoiceContext): string {
  const size = formatBytes(bytes);
  if (cause === "cast") {
    return `Joins on it move ${size}, but they cast it, so a hash key cannot help. Store both sides' columns as one type, and join them without a cast.`;
  }
  if (cause === "computed") {
    return `Joins on it move ${size}, but they are on a value computed from it, so a hash key cannot help. Store that value as a column, and join on that.`;
  }
  if (cause === "null-safe") {
    return `Joins on it move ${size}, but they compare it with <=> (IS NOT DISTINCT FROM, also in INTERSECT and EXCEPT), for which ${engine.name} uses no buckets. Join with = if NULL need not match NULL.`;
  }
  if (cause === "not-in") {
    return `It is a key of a NOT IN, for which ${engine.name} broadcasts the subquery whatever its size. The broadcasts total ${size} over all nodes and runs. Use NOT EXISTS, which means the same if neither side holds NULL.`;
  }
  const rule = rules.broadcast;
  const limit = rule.by === "file-size" ? `, which its planner estimates at under ${formatBytes(rule.maxBytes)}` : "";
  return `Joins on it shuffle nothing at this size: ${engine.name} broadcasts the other side${limit}. The broadcasts total ${size} over all nodes and runs.`;
}

/** The workload's unusable keys, summed over those with one `identity`. Those whose joins move most come first. */
function summed({ queries }: ChoiceContext, identity: (key: UnusableKey) => string) {
  const all = queries.flatMap(({ movement, runs, pattern }) =>
    movement.unusableKeys.map((key) => ({ ...key, bytes: runs * key.bytes, query: pattern.name })),
  );
  return [...groupBy(all, identity).values()]
    .map((same) => ({
      ...(same.at(-1) as UnusableKey),
      bytes: bytesOf(same),
      queries: unique(same.map(({ query }) => query)),
    }))
    .sort((a, b) => b.bytes - a.bytes);
}

/** They are listed as rejected, because a reader will look for them. */
export function unusableKeys(context: ChoiceContext): (TableAndKey & { why: RejectionReason })[] {
  return summed(context, ({ table, cause, columns }) => idOf(table, [cause, ...columns.toSorted()])).flatMap((each) => {
    const table = context.used.find(({ name }) => name === each.table);
    return table ? { table, key: each.columns, why: { cause: each.cause, reason: reasonFor(each, context) } } : [];
  });
}

export function castKeys(context: ChoiceContext): Choice["casts"] {
  return summed(context, ({ table, columns, comparison = "" }) => idOf(table, [...columns, comparison])).flatMap(
    ({ table, columns: [column], comparison, bytes, queries }) =>
      column && comparison ? { table, column, comparison, bytes, queries } : [],
  );
}
