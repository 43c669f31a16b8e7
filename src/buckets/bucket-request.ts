import { InputError } from "../common/errors.ts";
import { formatWhole, plural } from "../common/format.ts";
import { formatSize } from "./sizes.ts";

/** The most that Spark allows, and far past what any engine runs well. */
export const MAX_BUCKETS = 100_000;

export interface TableSize {
  /** As uncompressed text. */
  rawBytes: number;
  partitions: number;
}

export interface BucketRequest {
  /** Tables that will be joined, and so share one count. */
  tables: TableSize[];
  /** Raw bytes per stored byte. */
  compression: number;
  /** Stored bytes per bucket; each rule has its default. */
  targetBytes?: number;
  /** Data disks in the whole cluster. */
  disks?: number;
  nodes?: number;
  /** Distinct values of the bucket key. */
  distinct?: number;
}

/** A rule's bucket count, with the arithmetic that leads to it. */
export interface RuleAnswer {
  buckets: number;
  steps: string[];
}

export const partitionBytes = ({ rawBytes, partitions }: TableSize, compression: number): number =>
  rawBytes / compression / partitions;

export const tableLabel = (index: number, tables: readonly TableSize[]): string =>
  tables.length > 1 ? `Table ${index + 1}: ` : "";

/** Each table's partition in units of `targetBytes`, with the division written out. */
export function divideBySize({ tables, compression }: BucketRequest, targetBytes: number) {
  return tables.map((table, index) => ({
    quotient: partitionBytes(table, compression) / targetBytes,
    division: `${tableLabel(index, tables)}${formatSize(table.rawBytes)} raw ÷ ${compression} for compression ÷ ${plural(table.partitions, "partition")} ÷ ${formatSize(targetBytes)}`,
  }));
}

export function withinLimit(buckets: number): number {
  if (buckets <= MAX_BUCKETS) return buckets;
  throw new InputError(
    `That takes more than ${formatWhole(MAX_BUCKETS)} buckets. Give more --partitions or a larger --target-size.`,
  );
}
