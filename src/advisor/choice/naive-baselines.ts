import { nodesOf } from "../plan/plan.ts";
import type { KnownTable } from "../tables/tables.ts";
import type { Proposal } from "./choice.ts";
import { withColocationGroups } from "./colocation-groups.ts";
import { type ChoiceContext, idOf, withDistribution } from "./context.ts";
import { checkEngineSupport } from "./key-checks.ts";

/** Hashes each table that is read on the first column of `ranked` that the engine accepts. */
function hashEach(context: ChoiceContext, ranked: (table: KnownTable) => string[]): Proposal {
  const keys = context.used
    .filter(({ name }) => context.queries.some(({ movement }) => movement.reads.includes(name)))
    .flatMap((table) => {
      const column = ranked(table).find((each) => !checkEngineSupport({ table, key: [each] }, context));
      return column === undefined ? [] : [{ table, key: [column] }];
    });
  return Object.fromEntries(
    withColocationGroups(keys, context).map(({ colocation, ...candidateKey }) => [
      candidateKey.table.name,
      withDistribution(candidateKey, colocation.buckets, colocation.name),
    ]),
  );
}

/** The two layouts that someone might pick without analysis, and that the advice has to beat. */
export function naiveBaselines(context: ChoiceContext): Record<string, Proposal> {
  const joins = new Map<string, number>();
  for (const { plan, runs } of context.queries) {
    const joined = nodesOf(plan.root).flatMap((node) => ("equalities" in node ? node.equalities.flat() : []));
    for (const { stored } of joined) {
      const id = stored && idOf(stored.table, [stored.column]);
      if (id) joins.set(id, (joins.get(id) ?? 0) + runs);
    }
  }
  const names = ({ columns }: KnownTable) => columns.map(({ name }) => name);
  return {
    "first-column": hashEach(context, names),
    "most-joined": hashEach(context, (table) => {
      const joined = (column: string) => joins.get(idOf(table.name, [column])) ?? 0;
      return names(table)
        .filter(joined)
        .sort((a, b) => joined(b) - joined(a));
    }),
  };
}
