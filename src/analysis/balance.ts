import { sum } from "../common/lists.ts";
import type { LoadedTable } from "../record/record.ts";

/** How evenly rows are distributed over buckets or nodes. */
export interface Balance {
  least: number;
  most: number;
  /** 1 is even. A query waits for the fullest one. */
  maxOverMean: number;
  empty: number;
}

/** Undefined when there are no rows. */
export function balanceOf(rows: readonly number[] | null): Balance | undefined {
  const total = sum(rows ?? []);
  if (!rows || !total) return undefined;
  // There can be more buckets than a call takes arguments.
  const most = rows.reduce((a, b) => Math.max(a, b));
  return {
    least: rows.reduce((a, b) => Math.min(a, b)),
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
