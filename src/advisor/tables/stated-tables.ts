import { findByName } from "../../common/suggest.ts";
import { type ColumnStatistics, type KnownTable, type Tables, UNKNOWN } from "./tables.ts";

/** Tables of which only figures are known. */
export function statedTables(description: string, list: KnownTable[]): Tables {
  function statisticsOf(table: string, column: string): ColumnStatistics {
    return { ...UNKNOWN, ...findByName(list, table)?.statistics?.[column] };
  }
  return {
    description,
    list,
    statistics: async (table, column) => statisticsOf(table, column),
    /** As if the columns were independent, which is the most that they can have. */
    async distinct(table, columns) {
      const rows = findByName(list, table)?.rows ?? 0;
      const counts = [...new Set(columns)].map((column) => statisticsOf(table, column).distinct);
      const product = counts.reduce<number>((sofar, count) => sofar * Math.max(1, count ?? 1), 1);
      if (product >= rows) return rows;
      return counts.includes(null) ? null : product;
    },
    changeShare: async () => null,
    matchingShare: async (_table, conditions) => (conditions.length === 0 ? 1 : null),
    skew: async () => null,
    sizeRatio: async () => null,
  };
}
