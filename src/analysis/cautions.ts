import { formatDuration, plural } from "../common/format.ts";
import type { TargetRecord } from "../record/record.ts";
import type { Explanation } from "./explain-query.ts";

/** Under this many times the engine's cheapest query, overhead is much of what is timed. */
const FLOOR_MULTIPLE = 3;
/** Under this, the scheduler's jitter is as large as the 5% that a verdict turns on. */
export const LEAST_MS = 5;

export interface Caution {
  /** A few words, for a table's footnote. */
  label: string;
  /** With its figures and its fix. */
  text: string;
}

/** Reasons to read little into a cell's figures. `medianMs` is null for a cell that was not timed. */
export function cautions(
  medianMs: number | null,
  { facts, tables }: Pick<Explanation, "facts" | "tables">,
  { floorMs, bucketSlots }: TargetRecord,
): Caution[] {
  const found: Caution[] = [];
  if (medianMs !== null && medianMs < Math.max(LEAST_MS, FLOOR_MULTIPLE * (floorMs ?? 0))) {
    const floor = floorMs === null ? "" : `, as SELECT 1 alone takes ${formatDuration(floorMs)}`;
    found.push({
      label: "A query is too short to say much",
      text: `The query is too short to say much about a layout${floor}. Use more data.`,
    });
  }
  if (facts.rowsScanned === 0 && tables.some(({ rows }) => rows)) {
    const timed = medianMs !== null;
    found.push({
      label: `${timed ? "A repeat" : "A query"} scanned no rows`,
      text: `${timed ? "Its repeat" : "It"} scanned no rows: the engine answered from a cache or from statistics, or the filter matches nothing. Check the query.`,
    });
  }
  for (const { name, buckets } of tables) {
    if (buckets === null || bucketSlots === null || buckets >= bucketSlots) continue;
    found.push({
      label: "Too few buckets to keep the engine busy",
      text: `${name} has ${plural(buckets, "bucket")}, and the cluster can scan ${bucketSlots} in parallel. Use at least that many buckets.`,
    });
  }
  return found;
}
