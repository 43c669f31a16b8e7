import { sum, unique } from "../../common/lists.ts";
import { isDecimal, isFloat } from "../../common/table.ts";
import type { AggregateNode, Field, WindowNode } from "../plan/plan.ts";
import {
  addRequirements,
  addStep,
  afterShuffle,
  among,
  columnsByTable,
  type Distribution,
  decidingTables,
  type Flow,
  gathered,
  isReused,
  namesOf,
  positionsIn,
  type Trace,
  tableKeys,
} from "./distribution.ts";
import { type Exchange, UNKEYED } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import { sizeOf } from "./size.ts";
import { storedTogether } from "./statistics.ts";

/** When over this share of rows differ from the row before, the rows count as unsorted. */
const UNORDERED = 0.5;

/** The driving scan's fields that determine `fields`. Undefined if they depend on anything else. */
function inDrivingScan(trace: Trace, flow: Flow, fields: readonly Field[]): Field[] | undefined {
  const found = fields.map((field) => {
    if (flow.drivingFields.includes(field)) return [field];
    const determinants = trace.determinedBy.get(field) ?? (field.stored ? undefined : field.from);
    return determinants && inDrivingScan(trace, flow, determinants);
  });
  return found.includes(undefined) ? undefined : found.flatMap((each) => each ?? []);
}

/**
 * The share of rows that start a new run of equal keys. A run stays in one task, unless the rows are distributed by a
 * column that changes within it: hashing on the item scatters a ticket's lines, and hashing on the customer does not.
 */
async function runShare(
  trace: Trace,
  flow: Flow,
  keys: readonly Field[],
): Promise<(distribution: Distribution) => number> {
  const changes = async (fields: readonly Field[]) => {
    const key = storedTogether(fields);
    return (key && (await trace.tables.changeShare(key.table, key.columns))) ?? 1;
  };
  const own = await changes(inDrivingScan(trace, flow, keys) ?? []);
  if (own > UNORDERED) return () => 1;
  const shares = new Map<Field, number>();
  const likelyKeys = flow.drivingFields.filter(({ type }) => type && !isDecimal(type) && !isFloat(type));
  await Promise.all(
    likelyKeys.map(async (field) => {
      const share = await changes([field]);
      for (const equal of trace.equal.of(field)) shares.set(equal, share);
    }),
  );
  return ({ distributedBy }) => Math.max(own, ...distributedBy.map((field) => shares.get(field) ?? 1));
}

/** The fields that these rows may be hashed on, and that have one value in each group of `keys`. */
function determinedHashFields(trace: Trace, flow: Flow, keys: readonly Field[]): Field[] {
  const isDetermined = (field: Field): boolean =>
    keys.some((key) => trace.equal.of(key).has(field)) || (trace.determinedBy.get(field)?.every(isDetermined) ?? false);
  return [...flow.hashable].filter(isDetermined);
}

function passesRowsOn({ rules }: Trace, groups: number, rowsPerGroup: number): boolean {
  const limits = rules.streamingAggregation;
  if (!limits) return false;
  return groups > (rowsPerGroup < limits.leastRowsPerGroup ? limits.cachedGroups : limits.mostGroups);
}

/** The rows that partial aggregation leaves: one for each group in each task. */
async function partialRows(
  trace: Trace,
  flow: Flow,
  keys: readonly Field[],
): Promise<(distribution: Distribution) => number> {
  if (trace.rules.onlyWholeAggregates) return () => flow.size.rows;
  const groups = await flow.size.groups(keys);
  const share = flow.size.rows > 1.5 * groups && keys.length > 0 ? await runShare(trace, flow, keys) : () => 1;
  const determined = determinedHashFields(trace, flow, keys);
  return (distribution) => {
    // Each group is within one task, though the planner cannot tell, so the number of tasks does not matter.
    const groupsAreLocal = distribution.hashing?.fields.every((field) => determined.includes(field));
    if (groupsAreLocal && !distribution.splits) return groups;
    const parts = distribution.splits ?? distribution.parts;
    const runsEach = Math.max(1, (flow.size.rows * share(distribution)) / groups);
    if (passesRowsOn(trace, groups, runsEach / parts)) return groups * runsEach;
    // The chance that a task gets at least one of a group's runs, for every group and task.
    return groups * parts * (1 - (1 - 1 / parts) ** runsEach);
  };
}

interface KeyedOperator {
  operator: "aggregate" | "window";
  keys: Field[];
  /** The fields of each shuffled row. */
  sent: Field[];
  /** How many rows are shuffled. Absent where all of them are. */
  rows?: (distribution: Distribution) => number;
  /** Rows that are hashed on some of these need no shuffle. */
  localKeys: Field[];
  /** What a shuffle leaves the rows hashed on. Absent where they were repeated for several grouping sets. */
  shuffleKeys?: Field[];
}

type KeyRoles = Partial<Pick<KeyedOperator, "localKeys" | "shuffleKeys">>;

/** Rows from a single tablet are aggregated where they are, and so are those that have reached a coordinator. */
function isOnOneNode({ rules, cluster }: Trace, { parts, onCoordinator, exchanged }: Distribution): boolean {
  if (rules.exchangeTo === "coordinator") return onCoordinator === true;
  if (rules.shufflesSingleTablets && !exchanged && cluster.nodes > 1) return false;
  return rules.parts.per === "node" && parts === 1;
}

/** Shuffles the input by the operator's keys, unless it is already distributed by them. */
async function shuffleByKeys(
  trace: Trace,
  input: Flow,
  { operator, keys: fields, sent, rows, localKeys, shuffleKeys }: KeyedOperator,
): Promise<Flow> {
  if (fields.length === 0) return { ...input, ...gathered(trace) };
  const withEquals = (some: Field[]) => some.map((field) => trace.equal.of(field));
  const keys = withEquals(localKeys);
  const width = await rowBytes(trace.tables, sent, trace.rules.shuffled);
  const sizeAt = (distribution: Distribution) => {
    const count = rows?.(distribution) ?? input.size.rows;
    return { rows: count, bytes: width * count };
  };
  const reused = isReused(trace, input, `${operator} ${namesOf(fields)} ${namesOf(sent)}`);
  const from = tableKeys(withEquals(shuffleKeys ?? fields));
  addRequirements(trace, { operator, ...sizeAt(input.distribution(UNKEYED)) }, columnsByTable(keys, input.keyable));

  const dependsOnParallelism = rows || trace.rules.exchangeTo === "coordinator";
  const keyTables =
    determinedHashFields(trace, input, rows ? fields : []).length > 0 ? input.tables : decidingTables(input, keys);
  const step = addStep(
    trace,
    [...(dependsOnParallelism ? input.parallelismTables : []), ...keyTables],
    (placements) => {
      const distribution = input.distribution(placements);
      if (isOnOneNode(trace, distribution) || positionsIn(keys, distribution.hashing))
        return { exchanges: [], distribution: { ...distribution, splits: undefined } };
      const exchange: Exchange = { operator, kind: "shuffle", ...sizeAt(distribution), from, to: [] };
      const after = afterShuffle(trace, shuffleKeys ?? fields, exchange.bytes);
      return {
        exchanges: reused ? [] : [exchange],
        distribution: shuffleKeys ? after : { ...after, hashing: undefined },
      };
    },
  );
  return { ...input, ...step, hashable: new Set(keys.flatMap((key) => [...key])), keyable: among(keys, input.keyable) };
}

/** One exchange that serves a grouping by each of `sets`. */
async function group(trace: Trace, input: Flow, sets: Field[][], results: Field[], roles?: KeyRoles): Promise<Flow> {
  const keys = unique(sets.flat());
  const partials = await Promise.all(sets.map((set) => partialRows(trace, input, set)));
  const expanded = sets.length > 1;
  const groupingId: Field[] = expanded ? [{ name: "grouping", type: "INTEGER", from: [] }] : [];
  const sent = [...keys, ...groupingId, ...results];
  const rows = (distribution: Distribution) => sum(partials.map((partial) => partial(distribution)));
  const shared = trace.rules.usesSharedGroupingKeys ? keys.filter((key) => sets.every((set) => set.includes(key))) : [];
  const usual = expanded ? { localKeys: shared } : { localKeys: keys, shuffleKeys: keys };
  const output = await shuffleByKeys(trace, input, { operator: "aggregate", keys, sent, rows, ...usual, ...roles });
  const groups = sum(await Promise.all(sets.map((set) => input.size.groups(set))));
  return { ...output, drivingFields: [], neededFields: sent, size: sizeOf(groups, sent, input.size.groups) };
}

/** How the first step of a `DISTINCT` aggregate differs from a plain grouping by its keys and arguments. */
async function distinctRoles({ rules }: Trace, node: AggregateNode, { size }: Flow): Promise<KeyRoles> {
  const { keys, distinct, groupingSets } = node;
  const rule = rules.distinctAggregates;
  if (!rule || keys.length === 0 || groupingSets) return {};
  const groups = await size.groups(keys);
  const values = await Promise.all(distinct.map((args) => size.groups(args)));
  const fitsSets = distinct.every((args) => args.length === 1);
  if (fitsSets && rule.collectsSets(size.rows, groups, values)) return { localKeys: keys, shuffleKeys: keys };
  // Otherwise several arguments each get a grouping of their own, over a copy of the input.
  if (distinct.length > 1) return { localKeys: [] };
  return groups > rule.fewGroups ? { shuffleKeys: keys } : {};
}

/** A `DISTINCT` aggregate first groups by its arguments as well. */
async function groupAll(trace: Trace, node: AggregateNode, input: Flow, needed: Field[]): Promise<Flow> {
  const sets = node.groupingSets ?? [node.keys];
  const results = node.results.filter((field) => needed.includes(field));
  if (node.distinct.length === 0) return group(trace, input, sets, results);
  const widened = sets.flatMap((set) => node.distinct.map((args) => unique([...set, ...args])));
  const plain = results.filter(({ from }) => !node.distinct.some((args) => namesOf(args) === namesOf(from)));
  const deduplicated = await group(trace, input, widened, plain, await distinctRoles(trace, node, input));
  return group(trace, deduplicated, sets, results);
}

export async function aggregateFlow(trace: Trace, node: AggregateNode, input: Flow, needed: Field[]): Promise<Flow> {
  const flow = await groupAll(trace, node, input, needed);
  if (!trace.rules.onlyPlainSelects) return flow;
  const distribution: Flow["distribution"] = (placements) => ({ ...flow.distribution(placements), hashing: undefined });
  return { ...flow, hashable: new Set(), keyable: [], distribution };
}

/** With `top`, each task sends only its own first rows of each window partition. */
export async function windowFlow(trace: Trace, { keys }: WindowNode, input: Flow, top?: number): Promise<Flow> {
  const localKeys = trace.rules.onlyPlainSelects ? [] : keys;
  const window: KeyedOperator = { operator: "window", keys, localKeys, shuffleKeys: keys, sent: input.neededFields };
  if (top === undefined) return shuffleByKeys(trace, input, window);
  const partial = await partialRows(trace, input, keys);
  return shuffleByKeys(trace, input, {
    ...window,
    rows: (distribution) => Math.min(input.size.rows, top * partial(distribution)),
  });
}
