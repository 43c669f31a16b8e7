import type { LayoutAnalysis } from "../analysis/analyse-run.ts";
import { formatBytes, formatCount, formatDuration } from "../common/format.ts";
import type { QueryFacts } from "../engines/facts.ts";
import { orUnknown } from "./figures.ts";
import type { TableColumn } from "./tables.ts";

/** A measured number. Tables, charts, CSV files and comparisons all take their columns from these declarations. */
export interface Metric<Key extends string = string> {
  /** The field that holds it, and its key in JSON. */
  key: Key;
  heading: string;
  /** Its column in `results.csv`. */
  csv: string;
  format(value: number): string;
  /** It means nothing on an engine that has no exchanges. */
  needsExchanges?: boolean;
}

type NumberKeys<Source> = {
  [Key in keyof Source & string]-?: Source[Key] extends number | null | undefined ? Key : never;
}[keyof Source & string];

export type QueryMetricKey = NumberKeys<QueryFacts> | "interfaceBytes";

/**
 * - `query`: the table and charts of each query
 * - `work`: the table of all work per query
 * - `compare`: the tables of `compare`
 * - `inspect`: the totals of `inspect`
 */
type Place = "query" | "work" | "compare" | "inspect";

export interface QueryMetric extends Metric<QueryMetricKey> {
  shownIn: Place[];
}

const BYTES = { format: formatBytes };
const COUNT = { format: formatCount };
const TIME = { format: formatDuration };
const EXCHANGED_BYTES = { ...BYTES, needsExchanges: true };

/** Of one query under one layout. */
export const QUERY_METRICS: QueryMetric[] = [
  { key: "shuffleBytes", heading: "Shuffle", csv: "shuffle_bytes", ...EXCHANGED_BYTES, shownIn: ["query", "compare"] },
  {
    key: "shuffleRows",
    heading: "Shuffled rows",
    csv: "shuffle_rows",
    ...COUNT,
    needsExchanges: true,
    shownIn: ["work"],
  },
  { key: "broadcastBytes", heading: "Broadcast", csv: "broadcast_bytes", ...EXCHANGED_BYTES, shownIn: ["work"] },
  {
    key: "networkBytes",
    heading: "Sent between nodes",
    csv: "network_bytes",
    ...EXCHANGED_BYTES,
    shownIn: ["work", "inspect"],
  },
  { key: "interfaceBytes", heading: "Sent by network interfaces", csv: "interface_bytes", ...BYTES, shownIn: ["work"] },
  {
    key: "coordinatorRows",
    heading: "Rows to coordinator",
    csv: "coordinator_rows",
    ...COUNT,
    shownIn: ["query", "compare", "inspect"],
  },
  {
    key: "rowsScanned",
    heading: "Rows scanned",
    csv: "rows_scanned",
    ...COUNT,
    shownIn: ["query", "compare", "inspect"],
  },
  { key: "tasks", heading: "Tasks", csv: "tasks", ...COUNT, shownIn: ["work", "compare"] },
  { key: "cpuMs", heading: "CPU", csv: "cpu_ms", ...TIME, shownIn: ["work", "inspect"] },
  {
    key: "peakMemoryBytes",
    heading: "Peak memory on a node",
    csv: "peak_memory_bytes",
    ...BYTES,
    shownIn: ["work", "inspect"],
  },
  { key: "spillBytes", heading: "Spilled", csv: "spill_bytes", ...BYTES, shownIn: ["work", "inspect"] },
];

/** Of loading and storing one layout. */
export const LAYOUT_METRICS: Metric<NumberKeys<LayoutAnalysis>>[] = [
  { key: "loadMs", heading: "Load (timed once)", csv: "load_ms", ...TIME },
  { key: "loadShuffleBytes", heading: "Shuffle in load", csv: "load_shuffle_bytes", ...EXCHANGED_BYTES },
  { key: "storedBytes", heading: "Stored", csv: "stored_bytes", ...BYTES },
];

export function queryMetrics(place: Place, hasExchanges: boolean): QueryMetric[] {
  return QUERY_METRICS.filter(
    ({ shownIn, needsExchanges }) => shownIn.includes(place) && (hasExchanges || !needsExchanges),
  );
}

/** Null is unknown, and undefined does not apply. */
export type Values<Key extends string> = Partial<Record<Key, number | null>>;

export function queryValues(cell: { facts: QueryFacts; interfaceBytes?: number | null }): Values<QueryMetricKey> {
  return { ...cell.facts, interfaceBytes: cell.interfaceBytes };
}

export function metricText<Key extends string>({ key, format }: Metric<Key>, values: Values<Key> | undefined): string {
  const value = values?.[key];
  return value === undefined ? "" : orUnknown(value, format);
}

export function metricColumns<Item, Key extends string>(
  metrics: readonly Metric<Key>[],
  valuesOf: (item: Item) => Values<NoInfer<Key>> | undefined,
): TableColumn<Item>[] {
  return metrics.map((metric) => ({
    heading: metric.heading,
    numeric: true,
    text: (item) => metricText(metric, valuesOf(item)),
  }));
}

/** The metrics that at least one of the items has a number for. */
export function knownIn<Key extends string>(metrics: readonly Metric<Key>[], items: readonly Values<NoInfer<Key>>[]) {
  return metrics.filter(({ key }) => items.some((values) => typeof values[key] === "number"));
}

export const rounded = (value: number | null | undefined): number | null =>
  value == null ? null : Number(value.toPrecision(6));

/** Counts keep every digit, and times keep six. */
export function csvFields<Key extends string>(metrics: readonly Metric<Key>[], values: Values<NoInfer<Key>> | null) {
  const fields = metrics.map(({ key, csv, format }): [string, number | null] => {
    const value = values?.[key] ?? null;
    return [csv, format === formatDuration ? rounded(value) : value];
  });
  return Object.fromEntries(fields);
}
