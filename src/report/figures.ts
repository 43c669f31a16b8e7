import type { Interval } from "../analysis/statistics.ts";
import { formatDuration } from "../common/format.ts";

export const UNKNOWN = "unknown";
export const NOT_TIMED = "not timed";

const twoPlaces = (ratio: number): string => (ratio < 0.1 ? ratio.toPrecision(2) : ratio.toFixed(2));

export const formatRatio = (ratio: number): string => `${twoPlaces(ratio)}×`;
export const formatRate = (perSecond: number): string =>
  perSecond >= 100 ? perSecond.toFixed(0) : perSecond.toPrecision(3);
export const formatInterval = ({ low, high }: Interval): string => `${twoPlaces(low)}–${twoPlaces(high)}`;

/** The median of a cell that is `ok`. */
export const formatMedian = (ms: number | null): string => (ms === null ? NOT_TIMED : formatDuration(ms));

export function orUnknown(value: number | null, format: (value: number) => string): string {
  return value === null ? UNKNOWN : format(value);
}
