import { sumOf } from "../../common/lists.ts";
import type { TimeRates } from "../../engines/movement-rules.ts";
import {
  type ByLayout,
  type ClusterSize,
  derived,
  type Exchange,
  type Machine,
  type Placements,
  type QueryMovement,
  type Work,
} from "./movement.ts";
import { scanWork } from "./scan.ts";

export function exchangeWork({ operator, kind, rows, bytes }: Exchange, { nodes, cores }: ClusterSize): Work {
  return {
    exchange: 1,
    exchangedByte: bytes / cores,
    mergedRow: operator === "aggregate" ? rows / cores : 0,
    // Every node builds a hash table of its own from a broadcast.
    hashedRow: kind === "broadcast" ? rows / cores : 0,
    networkByte: (bytes * (1 - 1 / nodes)) / nodes,
  };
}

/** All that one run of a query does. */
export function workSteps({ steps, scans, operators }: QueryMovement, machine: Machine): ByLayout<Work[]>[] {
  return [
    { tables: [], at: () => [{ query: 1 }] },
    ...scans.map((scan) => ({
      tables: [scan.table.name],
      at: (placements: Placements) => [scanWork(scan, placements(scan.table.name), machine)],
    })),
    ...operators,
    ...steps.map((step) => derived(step, (exchanges) => exchanges.map((each) => exchangeWork(each, machine.cluster)))),
  ];
}

export function msOf(works: readonly Work[], rates: TimeRates): number {
  return sumOf(works, (work) => {
    let ms = 0;
    for (const kind in work) ms += (work[kind as keyof Work] as number) * rates[kind as keyof Work];
    return ms;
  });
}
