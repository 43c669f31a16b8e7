import { sumOf } from "../../common/lists.ts";
import { type ByLayout, bytesOf, derived, type Placements } from "../movement/movement.ts";
import type { ChoiceContext } from "./context.ts";
import { exchangesOf } from "./forecast.ts";

export interface TableSaving {
  savedMs: number;
  savedBytes: number;
  writeBytes: number;
  /** The milliseconds that it saves each query, by name. */
  byQuery: Map<string, number>;
}

/** A table's part of what `costs` save. Each saving is split by how much of it would be lost without each changed table. */
function shareOf(
  table: string,
  changed: string[],
  costs: ByLayout<number>[],
  today: Placements,
  advised: Placements,
): number {
  return sumOf(costs, ({ tables, at }) => {
    if (!tables.includes(table)) return 0;
    const saved = at(today) - at(advised);
    const effectOf = (kept: string) =>
      Math.max(0, Math.sign(saved) * (at((name) => (name === kept ? today(name) : advised(name))) - at(advised)));
    const sharers = changed.filter((name) => tables.includes(name));
    const effects = sumOf(sharers, effectOf);
    return saved * (effects > 0 ? effectOf(table) / effects : 1 / sharers.length);
  });
}

/** The parts of all changed tables add up to the whole saving: in bytes, once the writes are subtracted. */
export function savingOf(table: string, changed: string[], advised: Placements, context: ChoiceContext): TableSaving {
  const { queries, today } = context;
  const saving: TableSaving = { savedMs: 0, savedBytes: 0, writeBytes: 0, byQuery: new Map() };
  for (const query of queries) {
    const { movement, costs, runs, pattern } = query;
    const written = (placements: Placements) =>
      bytesOf(exchangesOf(query, placements).filter(({ operator }) => operator === "write"));
    const added = movement.writes === table ? Math.max(0, written(advised) - written(today)) : 0;
    const bytes = movement.steps.map((step) => derived(step, bytesOf));
    const ms = runs * shareOf(table, changed, costs, today, advised);
    saving.savedMs += ms;
    saving.byQuery.set(pattern.name, ms);
    saving.writeBytes += runs * added;
    saving.savedBytes += runs * (shareOf(table, changed, bytes, today, advised) + added);
  }
  return saving;
}
