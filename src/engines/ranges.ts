import type { RangePartition, TableLayout } from "../common/table.ts";

/** A single range is no partitioning at all. */
export function rangesOf({ partition }: Pick<TableLayout, "partition">): RangePartition | undefined {
  return partition?.bounds.length ? partition : undefined;
}
