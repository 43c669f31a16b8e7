import { findByName } from "../../common/suggest.ts";
import { type ColumnStatistics, type KnownTable, NO_LAYOUT, type Tables, UNKNOWN } from "./tables.ts";

export interface StatedTable extends Partial<KnownTable> {
  name: string;
  columns: KnownTable["columns"];
  rows: number;
  storedBytes: number;
  /** By column, spelt as in `columns`. */
  statistics?: Record<string, Partial<ColumnStatistics>>;
}

/** Tables of which only figures are known. */
export function statedTables(stated: readonly StatedTable[], description = "stated statistics"): Tables {
  function statisticsOf(table: string, column: string): ColumnStatistics {
    return { ...UNKNOWN, ...findByName(stated, table)?.statistics?.[column] };
  }
  return {
    description,
    list: stated.map(({ statistics: _, ...table }) => ({
      database: null,
      otherColumns: [],
      ...NO_LAYOUT,
      ...table,
    })),
    statistics: async (table, column) => statisticsOf(table, column),
    /** As if the columns were independent, which is the most that they can have. */
    async distinct(table, columns) {
      const rows = findByName(stated, table)?.rows ?? 0;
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
