import type { LoadedTable } from "../record/record.ts";

export interface Balance {
  least: number;
  most: number;
  /** 1 is even. A query waits for the fullest part. */
  maxOverMean: number;
  empty: number;
}

/** Undefined when there are no rows to spread. */
export function balanceOf(rows: readonly number[] | null): Balance | undefined {
  const total = rows?.reduce((sum, count) => sum + count, 0);
  if (!rows || !total) return undefined;
  const most = Math.max(...rows);
  return {
    least: Math.min(...rows),
    most,
    maxOverMean: (most * rows.length) / total,
    empty: rows.filter((count) => count === 0).length,
  };
}

/** A node that holds no tablet counts, with no rows. */
export function rowsByNode({ tablets }: LoadedTable, nodes: number): number[] | null {
  if (!tablets) return null;
  const rows = new Array<number>(tablets.reduce((count, { node }) => Math.max(count, node + 1), nodes)).fill(0);
  for (const tablet of tablets) rows[tablet.node] = (rows[tablet.node] ?? 0) + tablet.rows;
  return rows;
}
