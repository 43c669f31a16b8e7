import type { RowEncoding } from "../../engines/movement-rules.ts";
import type { Equality, Field } from "../plan/plan.ts";
import { type Flow, type Keys, type Trace, tableKeys } from "./distribution.ts";
import { isUncast } from "./equal-fields.ts";
import type { Exchange } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import type { SizedJoin } from "./size-plan.ts";
import { isCastTarget } from "./unusable-join-keys.ts";

export interface JoinInput {
  flow: Flow;
  fields: Field[];
  /** A key's set is empty where the key is cast, or where no distribution avoids this join's shuffle. */
  keys: Keys;
  shuffle: Exchange;
  broadcast: Exchange;
  /** True where nothing but filters and computed columns lies between its table and the join. */
  isScan: boolean;
  /** Its real size in memory, which an adaptive planner learns after an exchange. */
  memoryBytes: number;
}

export type JoinInputs = [left: JoinInput, right: JoinInput];

/** The engine drops a runtime filter that passes over `most` of the rows. Even the best one passes `least`. */
const RUNTIME_FILTER = { most: 0.5, least: 0.05 };

/** The rows of an input that reach the join: a runtime filter from the other input drops some at the scan. */
export function arrivingRows({ rules }: Trace, { type, size, inputs }: SizedJoin, index: 0 | 1): number {
  const [own, other] = [inputs[index].size.rows, inputs[index === 0 ? 1 : 0].size.rows];
  const passing = size.passing[index];
  const dropsUnmatched = type === "inner" || type === "semi" || (index === 1 && type !== "full");
  const hasRuntimeFilter = rules.runtimeFilters && dropsUnmatched && own > other && passing < RUNTIME_FILTER.most;
  return own * (hasRuntimeFilter ? Math.max(RUNTIME_FILTER.least, passing) : 1);
}

export const defeatsBuckets = ({ rules }: Trace, pair: Equality) =>
  pair.nullSafe === true && !rules.colocatesNullSafeJoins;

export async function joinInputOf(
  trace: Trace,
  join: SizedJoin,
  flows: [Flow, Flow],
  index: 0 | 1,
): Promise<JoinInput> {
  const { tables, rules, cluster, equal } = trace;
  const otherIndex = index === 0 ? 1 : 0;
  const flow = flows[index];
  const input = join.inputs[index];
  const fields = join.equalities.map((pair) => pair[index]);
  const traced = (side: 0 | 1) => tableKeys(join.equalities.map((pair) => equal.of(pair[side])));
  const exchange = { operator: "join", from: traced(index), to: traced(otherIndex) } as const;

  const rows = arrivingRows(trace, join, index);
  const bytesAs = async (encoding: RowEncoding) =>
    flow.size.rows * (await rowBytes(tables, flow.neededFields, encoding));
  const broadcastBytes = await bytesAs(rules.broadcasted);
  const canRunLocally = !(rules.onlyPlainSelects && join.type === "anti");
  // The side that is cast can be shuffled to the other's buckets.
  const hashesAsStored = (pair: Equality) =>
    isUncast(pair) || (rules.bucketShuffleSide !== "neither" && isCastTarget(pair[index], pair[otherIndex]));
  const isUsable = (pair: Equality) => canRunLocally && hashesAsStored(pair) && !defeatsBuckets(trace, pair);
  const shuffleBytes = rows * (await rowBytes(tables, flow.neededFields, rules.shuffled));
  return {
    flow,
    fields,
    keys: join.equalities.map((pair) => (isUsable(pair) ? equal.of(pair[index]) : new Set())),
    shuffle: { ...exchange, kind: "shuffle", rows, bytes: shuffleBytes },
    broadcast: {
      ...exchange,
      kind: "broadcast",
      rows: flow.size.rows * cluster.nodes,
      bytes: broadcastBytes * cluster.nodes,
    },
    isScan: "scan" in input && input.scan !== undefined,
    memoryBytes: rules.broadcast.by === "file-size" ? await bytesAs(rules.broadcast.inMemory) : broadcastBytes,
  };
}
