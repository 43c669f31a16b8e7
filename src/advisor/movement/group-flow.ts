import { sum, unique } from "../../common/lists.ts";
import { isDecimal, isFloat } from "../../common/table.ts";
import type { AggregateNode, Field, WindowNode } from "../plan/plan.ts";
import {
  addDemands,
  addStep,
  afterShuffle,
  among,
  columnsByTable,
  decidingTables,
  type Flow,
  gathered,
  isRepeat,
  namesOf,
  positionsIn,
  type Spread,
  type Trace,
  tableKeys,
} from "./flow.ts";
import { type Move, UNKEYED } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import { sizeOf } from "./size.ts";
import { storedTogether } from "./statistics.ts";

/** Above this share of changes, rows are as good as in no order. */
const UNORDERED = 0.5;

/** The leading scan's fields that decide these; undefined if something else has a part in them. */
function inLead(trace: Trace, flow: Flow, fields: readonly Field[]): Field[] | undefined {
  const found = fields.map((field) => {
    if (flow.lead.includes(field)) return [field];
    const deciders = trace.decidedBy.get(field) ?? (field.stored ? undefined : field.from);
    return deciders && inLead(trace, flow, deciders);
  });
  return found.includes(undefined) ? undefined : found.flatMap((each) => each ?? []);
}

/**
 * The share of rows that start a new run of these keys. A run stays in one part, unless rows were dealt out by
 * something that changes within it: hashing on the item scatters a ticket's lines, and hashing on the customer does not.
 */
async function runShare(trace: Trace, flow: Flow, keys: readonly Field[]): Promise<(spread: Spread) => number> {
  const changes = async (fields: readonly Field[]) => {
    const key = storedTogether(fields);
    return (key && (await trace.tables.changeShare(key.table, key.columns))) ?? 1;
  };
  const own = await changes(inLead(trace, flow, keys) ?? []);
  if (own > UNORDERED) return () => 1;
  const shares = new Map<Field, number>();
  const likelyKeys = flow.lead.filter(({ type }) => type && !isDecimal(type) && !isFloat(type));
  await Promise.all(
    likelyKeys.map(async (field) => {
      const share = await changes([field]);
      for (const equal of trace.equal.of(field)) shares.set(equal, share);
    }),
  );
  return ({ dealtBy }) => Math.max(own, ...dealtBy.map((field) => shares.get(field) ?? 1));
}

/** The fields that these rows may be hashed on, and that have one value in each group of `keys`. */
function decidedIn(trace: Trace, flow: Flow, keys: readonly Field[]): Field[] {
  const isDecided = (field: Field): boolean =>
    keys.some((key) => trace.equal.of(key).has(field)) || (trace.decidedBy.get(field)?.every(isDecided) ?? false);
  return [...flow.hashable].filter(isDecided);
}

/** The rows left when each part has reduced its own to one a group. */
async function partialRows(trace: Trace, flow: Flow, keys: readonly Field[]): Promise<(spread: Spread) => number> {
  if (trace.rules.onlyWholeAggregates) return () => flow.size.rows;
  const groups = await flow.size.groups(keys);
  const share = flow.size.rows > 1.5 * groups && keys.length > 0 ? await runShare(trace, flow, keys) : () => 1;
  const decided = decidedIn(trace, flow, keys);
  return (spread) => {
    // Each group lies in one part, though the planner cannot tell, and so the number of parts does not matter.
    if (!spread.splits && spread.hashing?.fields.every((field) => decided.includes(field))) return groups;
    const parts = spread.splits ?? spread.parts;
    const runsEach = Math.max(1, (flow.size.rows * share(spread)) / groups);
    return groups * parts * (1 - (1 - 1 / parts) ** runsEach);
  };
}

interface Meeting {
  operator: "aggregate" | "window";
  keys: Field[];
  /** What each moving row holds. */
  sent: Field[];
  /** Absent where every row moves. */
  rows?: (spread: Spread) => number;
  /** Rows were copied for several groupings, so no hashing describes them. */
  expanded?: boolean;
}

/** Brings the rows of each key together, unless they are already. */
async function meet(
  trace: Trace,
  input: Flow,
  { operator, keys: fields, sent, rows, expanded }: Meeting,
): Promise<Flow> {
  if (fields.length === 0) return { ...input, ...gathered(trace) };
  const all = fields.map((field) => trace.equal.of(field));
  const keys = expanded || (operator === "window" && trace.rules.onlyPlainSelects) ? [] : all;
  const width = await rowBytes(trace.tables, sent, trace.rules.shuffled);
  const bytesAt = (spread: Spread) => width * (rows?.(spread) ?? input.size.rows);
  const repeat = isRepeat(trace, input, `${operator} ${namesOf(fields)} ${namesOf(sent)}`);
  const from = tableKeys(all);
  addDemands(trace, { operator, bytes: bytesAt(input.spread(UNKEYED)) }, columnsByTable(keys, input.keyable));

  const byParts = rows || trace.rules.exchangeTo === "coordinator";
  const placing = decidedIn(trace, input, rows ? fields : []).length > 0 ? input.tables : decidingTables(input, keys);
  const step = addStep(trace, [...(byParts ? input.partTables : []), ...placing], (placements) => {
    const spread = input.spread(placements);
    if (spread.onCoordinator || positionsIn(keys, spread.hashing))
      return { moves: [], spread: { ...spread, splits: undefined } };
    const move: Move = { operator, kind: "shuffle", bytes: bytesAt(spread), from, to: [] };
    const after = afterShuffle(trace, fields, move.bytes);
    return { moves: repeat ? [] : [move], spread: expanded ? { ...after, hashing: undefined } : after };
  });
  return { ...input, ...step, hashable: new Set(keys.flatMap((key) => [...key])), keyable: among(keys, input.keyable) };
}

/** One exchange that serves a grouping by each of `sets`. */
async function group(trace: Trace, input: Flow, sets: Field[][], results: Field[]): Promise<Flow> {
  const keys = unique(sets.flat());
  const partials = await Promise.all(sets.map((set) => partialRows(trace, input, set)));
  const expanded = sets.length > 1;
  const groupingId: Field[] = expanded ? [{ name: "grouping", type: "INTEGER", from: [] }] : [];
  const sent = [...keys, ...groupingId, ...results];
  const rows = (spread: Spread) => sum(partials.map((partial) => partial(spread)));
  const met = await meet(trace, input, { operator: "aggregate", keys, sent, rows, expanded });
  const groups = sum(await Promise.all(sets.map((set) => input.size.groups(set))));
  return { ...met, lead: [], carried: sent, size: sizeOf(groups, sent, input.size.groups) };
}

/** A `DISTINCT` aggregate first groups by its arguments as well. */
async function groupAll(trace: Trace, node: AggregateNode, input: Flow, needed: Field[]): Promise<Flow> {
  const sets = node.groupingSets ?? [node.keys];
  const results = node.results.filter((field) => needed.includes(field));
  if (node.distinct.length === 0) return group(trace, input, sets, results);
  const widened = sets.flatMap((set) => node.distinct.map((args) => unique([...set, ...args])));
  const plain = results.filter(({ from }) => !node.distinct.some((args) => namesOf(args) === namesOf(from)));
  return group(trace, await group(trace, input, widened, plain), sets, results);
}

export async function aggregateFlow(trace: Trace, node: AggregateNode, input: Flow, needed: Field[]): Promise<Flow> {
  const flow = await groupAll(trace, node, input, needed);
  if (!trace.rules.onlyPlainSelects) return flow;
  const spread: Flow["spread"] = (placements) => ({ ...flow.spread(placements), hashing: undefined });
  return { ...flow, hashable: new Set(), keyable: [], spread };
}

/** With `top`, each part sends only its own first rows of each partition. */
export async function windowFlow(trace: Trace, { keys }: WindowNode, input: Flow, top?: number): Promise<Flow> {
  const meeting: Meeting = { operator: "window", keys, sent: input.carried };
  if (top === undefined) return meet(trace, input, meeting);
  const partial = await partialRows(trace, input, keys);
  return meet(trace, input, { ...meeting, rows: (spread) => Math.min(input.size.rows, top * partial(spread)) });
}
