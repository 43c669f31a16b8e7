import type { Counters, ProfileOperator } from "../../mpp/evidence/profile-text.ts";
import { sumOver } from "../../mpp/evidence/profile-text.ts";
import { parseBytes, parseCount, parseMs } from "../../mpp/evidence/units.ts";

/** A counter may be followed by its range: `12ms [3ms, 20ms]`. */
const counterOf = (counters: Counters, key: string) => counters.get(key)?.split(" [", 1)[0];

export const countOf = (counters: Counters, key: string) => parseCount(counterOf(counters, key));
export const bytesOf = (counters: Counters, key: string) => parseBytes(counterOf(counters, key));
export const msOf = (counters: Counters, key: string) => parseMs(counterOf(counters, key));

/** What one plan node's pipeline operators report. */
export interface NodeReport {
  all: ProfileOperator[];
  senders: ProfileOperator[];
  receivers: ProfileOperator[];
  scans: ProfileOperator[];
}

export const isSender = ({ name }: ProfileOperator) => name === "EXCHANGE_SINK";
export const isScan = ({ name }: ProfileOperator) => name.endsWith("_SCAN");

export const nodeIdOf = (operator: ProfileOperator): string =>
  (isSender(operator) ? operator.counters.get("DestID") : undefined) ??
  /plan_node_id=(-?\d+)/.exec(operator.heading)?.[1] ??
  "";

export function nodeReport(all: ProfileOperator[] = []): NodeReport {
  const receivers = all.filter(({ name }) => /^(EXCHANGE|GLOBAL_\w+)_SOURCE$/.test(name));
  return { all, senders: all.filter(isSender), receivers, scans: all.filter(isScan) };
}

/** Each counter of an exchange's senders, with its name at the receivers. */
const TRAFFIC_COUNTERS = {
  rows: ["PushRowNum", "PullRowNum", countOf],
  sent: ["BytesSent", "BytesReceived", bytesOf],
  passed: ["BytesPassThrough", "BytesPassThrough", bytesOf],
} as const;

/** What an exchange carried, by its senders and by its receivers. */
export function traffic({ senders, receivers }: NodeReport, figure: keyof typeof TRAFFIC_COUNTERS) {
  const [key, receiverKey, read] = TRAFFIC_COUNTERS[figure];
  const lacks = (operators: ProfileOperator[], name: string) =>
    operators.length > 0 && operators.every(({ counters }) => !counters.has(name));
  // Some builds leave out counters that are zero. Lost lines would not take the counter from both ends.
  if (lacks(senders, key) && lacks(receivers, receiverKey)) return { sent: 0, received: 0 };
  return {
    sent: sumOver(senders, ({ counters }) => read(counters, key)),
    received: sumOver(receivers, ({ counters }) => read(counters, receiverKey)),
  };
}

/** A scan that found nothing to read has no storage counters. `TabletCount` is printed after their place. */
export function rowsRead({ counters }: ProfileOperator): number | null {
  if (counters.has("RawRowsRead")) return countOf(counters, "RawRowsRead");
  const idle = countOf(counters, "PullRowNum") === 0 && counters.has("TabletCount") && !counters.has("RowsRead");
  return idle ? 0 : null;
}

/** As StarRocks adds up its own operator time: the slowest driver, with its scan and network time. */
export function timeOf({ all }: NodeReport): number | null {
  const slowest = (counters: Counters, key: string) => msOf(counters, `__MAX_OF_${key}`) ?? msOf(counters, key) ?? 0;
  return sumOver(all, ({ counters }) =>
    ["OperatorTotalTime", "ScanTime", "NetworkTime"].reduce((ms, key) => ms + slowest(counters, key), 0),
  );
}
