import type { Field, PlanNode } from "../plan/plan.ts";
import type { KnownTable } from "../tables/tables.ts";
import type { Proposal } from "./choice.ts";
import { withFamilies } from "./families.ts";
import { idOf, rehashed, type Setting } from "./setting.ts";
import { engineVeto } from "./vetoes.ts";

function joinedFields(node: PlanNode): Field[] {
  const own = "equalities" in node ? node.equalities.flat() : [];
  if ("inputs" in node) return [...own, ...node.inputs.flatMap(joinedFields)];
  if ("left" in node) return [...own, ...joinedFields(node.left), ...joinedFields(node.right)];
  return "input" in node ? joinedFields(node.input) : [];
}

/** Each table that is read, on the first of `ranked` that the engine takes, with counts and groups as the advice has. */
function hashEach(setting: Setting, ranked: (table: KnownTable) => string[]): Proposal {
  const keys = setting.used
    .filter(({ name }) => setting.queries.some(({ movement }) => movement.reads.includes(name)))
    .flatMap((table) => {
      const column = ranked(table).find((each) => !engineVeto({ table, key: [each] }, 1, setting));
      return column === undefined ? [] : [{ table, key: [column] }];
    });
  return Object.fromEntries(
    withFamilies(keys, setting).map(({ family, ...keyed }) => [
      keyed.table.name,
      rehashed(keyed, family.buckets, family.group),
    ]),
  );
}

/** The two rules of thumb that advice has to beat. */
export function rulesOfThumb(setting: Setting): Record<string, Proposal> {
  const joins = new Map<string, number>();
  for (const { plan, runs } of setting.queries) {
    for (const { stored } of joinedFields(plan.root)) {
      const id = stored && idOf(stored.table, [stored.column]);
      if (id) joins.set(id, (joins.get(id) ?? 0) + runs);
    }
  }
  const names = ({ columns }: KnownTable) => columns.map(({ name }) => name);
  return {
    "first-column": hashEach(setting, names),
    "most-joined": hashEach(setting, (table) => {
      const joined = (column: string) => joins.get(idOf(table.name, [column])) ?? 0;
      return names(table)
        .filter(joined)
        .sort((a, b) => joined(b) - joined(a));
    }),
  };
}
