import { sumOf } from "../../common/lists.ts";
import { bytesOf, type Exchange, type Placements } from "../movement/movement.ts";
import type { Proposal } from "./choice.ts";
import type { ChoiceContext } from "./context.ts";
import { placementsOf } from "./forecast.ts";

export interface TableSaving {
  savedBytes: number;
  writeBytes: number;
  /** What it saves each query, by name. */
  byQuery: Map<string, number>;
}

export const writtenBytes = (exchanges: Exchange[]): number =>
  bytesOf(exchanges.filter(({ operator }) => operator === "write"));

/**
 * Each changed table's share of the saving. An operator's saving is split by how much of it would be lost if that
 * table stayed as it is, so the shares minus the writes add up to the total.
 */
export function savingsByTable(proposal: Proposal, context: ChoiceContext): Map<string, TableSaving> {
  const [today, proposed] = [placementsOf({}, context), placementsOf(proposal, context)];
  const parts = new Map<string, TableSaving>(
    Object.keys(proposal).map((table) => [table, { savedBytes: 0, writeBytes: 0, byQuery: new Map() }]),
  );
  for (const { movement, runs, pattern } of context.queries) {
    const target = movement.writes === null ? undefined : parts.get(movement.writes);
    for (const step of movement.steps) {
      const [before, after] = [step.exchanges(today), step.exchanges(proposed)];
      const added = target ? Math.max(0, writtenBytes(after) - writtenBytes(before)) : 0;
      if (target) target.writeBytes += runs * added;
      const saved = runs * (bytesOf(before) - bytesOf(after) + added);
      const changed = [...parts]
        .filter(([table]) => step.tables.includes(table))
        .map(([table, part]) => {
          const without: Placements = (name) => (name === table ? today(name) : proposed(name));
          const effect = (bytesOf(step.exchanges(without)) - bytesOf(after)) * Math.sign(saved);
          return { part, effect: Math.max(0, effect) };
        });
      const effects = sumOf(changed, ({ effect }) => effect);
      for (const { part, effect } of changed) {
        const share = saved * (effects > 0 ? effect / effects : 1 / changed.length);
        part.savedBytes += share;
        part.byQuery.set(pattern.name, (part.byQuery.get(pattern.name) ?? 0) + share);
      }
    }
  }
  return parts;
}
