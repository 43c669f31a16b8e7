import { sumOf } from "../common/lists.ts";
import type { CellRecord } from "../record/record.ts";
import { median, quantile } from "./statistics.ts";

export interface UnderLoad {
  queries: number;
  perSecond: number;
  /** Of the bursts, to show how far the rate can be trusted. */
  perSecondRange: [slowest: number, fastest: number];
  medianMs: number;
  /** Null when no sample would lie beyond it. */
  p95Ms: number | null;
  p99Ms: number | null;
  maxMs: number;
}

export function underLoad(bursts: CellRecord["bursts"]): UnderLoad | undefined {
  const latencies = bursts.flatMap(({ latenciesMs }) => latenciesMs);
  if (latencies.length === 0) return undefined;
  const rates = bursts.map(({ ms, latenciesMs }) => (1000 * latenciesMs.length) / ms);
  const percentile = (percent: number) =>
    latencies.length * (100 - percent) >= 100 ? quantile(latencies, percent / 100) : null;
  return {
    queries: latencies.length,
    perSecond: (1000 * latencies.length) / sumOf(bursts, ({ ms }) => ms),
    perSecondRange: [Math.min(...rates), Math.max(...rates)],
    medianMs: median(latencies),
    p95Ms: percentile(95),
    p99Ms: percentile(99),
    maxMs: quantile(latencies, 1),
  };
}
