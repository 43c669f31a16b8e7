import { type StoredTable, tableOfScan } from "../../analysis/why-not/diagnose.ts";
import { isSameList } from "../../common/lists.ts";
import { type Operator, operatorsOf, type QueryFacts } from "../../engines/facts.ts";

/** How one plan uses a table's key. If its scans differ, the earliest of these counts. */
const USAGES = ["used", "unknown", "broadcast", "joined-by-broadcast", "shuffled"] as const;
export type KeyUsage = (typeof USAGES)[number];

/** Whether `operator` relies on its input's distribution. No exchange lies between it and the scan. */
function needsKey(operator: Operator, input: Operator): boolean {
  if (operator.kind === "join") return operator.strategy === "colocate" || operator.strategy === "bucket-shuffle";
  if (operator.kind !== "aggregate") return /^(Window|V?ANALYTIC)$/i.test(operator.name);
  // The middle phase of a DISTINCT aggregate is partial, but merges the phase below it.
  const merges = input.kind === "aggregate" && isSameList(input.keys, operator.keys);
  return operator.keys.length > 0 && (operator.phase !== "partial" || merges);
}

/** Follows each scan of `table` upwards, as far as the first exchange. `isLookup` says that one should prune buckets. */
export function keyUsageOf(
  facts: Pick<QueryFacts, "operators">,
  table: string,
  tables: readonly StoredTable[],
  isLookup: boolean,
): KeyUsage {
  const scans = operatorsOf(facts, "scan").filter((scan) => tableOfScan(scan, tables)?.name === table);
  if (scans.length === 0) return "unknown";
  if (scans.some(({ tablets }) => tablets && tablets[0] > 0 && tablets[0] < tablets[1])) return "used";
  const usages = new Set<KeyUsage>();
  // Spark prunes the buckets of a plain lookup without showing it.
  if (isLookup && scans.some(({ tablets }) => !tablets)) usages.add("unknown");
  const reached = new Set<Operator>(scans);
  for (const input of reached) {
    // A subquery that a filter or a scan waits for is listed after the rows' own input.
    const consumers = facts.operators.filter(({ kind, inputs }) => {
      const rowInputs = inputs.slice(0, kind === "join" ? 2 : 1);
      return kind !== "scan" && rowInputs.includes(input.id);
    });
    for (const operator of consumers) {
      if (operator.kind === "exchange") {
        if (operator.distribution === "broadcast") usages.add("broadcast");
        continue;
      }
      if (needsKey(operator, input)) usages.add("used");
      if (operator.kind === "join" && operator.keys.length > 0) {
        if (operator.strategy === "broadcast") usages.add("joined-by-broadcast");
        if (operator.strategy === "other") usages.add("unknown");
      }
      reached.add(operator);
    }
  }
  return USAGES.find((usage) => usages.has(usage)) ?? "shuffled";
}
