import { digest } from "../../common/digest.ts";
import { isWithin, sum, unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { Field, QueryPlan, ScanNode } from "../plan/plan.ts";
import { aggregateFlow, windowFlow } from "./aggregate-exchanges.ts";
import {
  addRequirements,
  addStep,
  columnsByTable,
  type Distribution,
  decidingTables,
  type Flow,
  gathered,
  memoised,
  namesOf,
  type OutputDistribution,
  type Trace,
  tableKeys,
} from "./distribution.ts";
import { EqualFields } from "./equal-fields.ts";
import { joinFlow } from "./join-exchanges.ts";
import { arrivingRows } from "./join-input.ts";
import type { ClusterSize, Exchange, QueryMovement } from "./movement.ts";
import { plannedRowBytes, rowBytes } from "./row-bytes.ts";
import { busyNodes, coresFor, describeScan, partitionsRead, type ScanHints, splitCount } from "./scan.ts";
import { branchOf, sourcesIn } from "./size.ts";
import { type Sized, sizePlan } from "./size-plan.ts";
import { product, type Statistics, tableNamed } from "./statistics.ts";
import { unionFlow } from "./union-distribution.ts";

async function scanFlow(trace: Trace, scan: ScanNode, neededFields: Field[]): Promise<OutputDistribution> {
  const { rules, movement, cluster } = trace;
  const read = await describeScan(trace.tables, scan, neededFields, trace.hints);
  const { table } = read;
  movement.scans.push(read);
  if (!movement.reads.includes(table.name)) movement.reads.push(table.name);

  const splits = splitCount(table.storedBytes, trace);
  const tables = [table.name];
  const distribution = memoised(tables, (placements): Distribution => {
    const placement = placements(table.name);
    if (!placement || (placement.key.length === 0 && rules.parts.per === "task"))
      return { parts: splits, distributedBy: [], exchanged: false };
    const { key, buckets, group, rewritten } = placement;
    const fields = key.flatMap((column) => scan.fields.find(({ stored }) => stored?.column === column) ?? []);
    const partitions = partitionsRead(read, placement);
    const lacksGroup = rules.groupAcrossPartitions && group === null && partitions > 1;
    const plannerUsesKey = key.length > 0 && fields.length === key.length && !lacksGroup;
    return {
      hashing: plannerUsesKey ? { fields, buckets, stored: { table: table.name, group } } : undefined,
      parts: rules.parts.per === "task" ? buckets : busyNodes(read, placement, cluster.nodes),
      splits: rules.parts.per === "task" ? splits : undefined,
      scanBuckets: buckets * partitions,
      distributedBy: rewritten ? fields : [],
      exchanged: false,
    };
  });
  return {
    drivingFields: scan.fields,
    hashable: new Set(scan.fields),
    keyable: scan.fields,
    tables,
    parallelismTables: tables,
    distribution,
  };
}

async function traceOperator(
  trace: Trace,
  node: Sized,
  inputs: Flow[],
  neededFields: Field[],
): Promise<OutputDistribution> {
  const [first, second] = inputs;
  if (node.kind === "scan") return scanFlow(trace, node.scan, neededFields);
  if (node.kind === "union") return unionFlow(trace, inputs, neededFields);
  if (!first || node.kind === "limit") return gathered(trace);
  if (node.kind === "join" && second) return joinFlow(trace, node, [first, second]);
  if (node.kind === "aggregate") return aggregateFlow(trace, node.node, first, neededFields);
  if (node.kind === "window") return windowFlow(trace, node.node, first, node.top);
  return first;
}

/** The size that a planner without statistics assumes: only dropping columns reduces it, and a join multiplies it. */
function plannedBytes(trace: Trace, node: Sized, inputs: readonly Flow[], neededFields: readonly Field[]): number {
  const width = plannedRowBytes(neededFields);
  if (node.kind === "scan") {
    return (tableNamed(trace.tables, node.scan.table).storedBytes * width) / plannedRowBytes(node.scan.fields);
  }
  const [first] = inputs;
  if (!first || node.kind === "limit" || (node.kind === "aggregate" && node.node.keys.length === 0)) {
    return node.size.rows * width;
  }
  const sizes = inputs.map((input) => input.plannedBytes);
  if (node.kind === "union") return sum(sizes);
  if (node.kind === "join" && node.type !== "semi" && node.type !== "anti") return product(sizes);
  return (first.plannedBytes * width) / plannedRowBytes(first.neededFields);
}

/** Adds an operator's work on each input, which is shared by the fewer of the input's cores and the output's. */
async function addWork(trace: Trace, node: Sized, inputs: readonly Flow[], output: OutputDistribution): Promise<void> {
  const rowsOf = (index: 0 | 1) => (node.kind === "join" ? arrivingRows(trace, node, index) : 0);
  for (const [index, input] of inputs.entries()) {
    const { rows } = input.size;
    const units = { row: 0, hashedRow: 0, sortedRow: 0 };
    if (node.kind === "join") {
      const isBuildSide = index === (rowsOf(1) <= rowsOf(0) ? 1 : 0);
      if (isBuildSide) units.hashedRow = rowsOf(index as 0 | 1);
      else units.row = Math.max(rowsOf(index as 0 | 1), node.size.rows);
    } else if (node.kind === "aggregate") {
      units.row = rows * (node.node.groupingSets?.length ?? 1);
      units.hashedRow = node.node.distinct.length > 0 ? await input.size.groups(node.uses) : node.size.rows;
    } else if (node.kind === "window") units.sortedRow = rows;
    else if (node.kind === "limit" && node.uses.length > 0) units.row = rows;
    else continue;

    // Where the output depends on other tables than the input, it is left out, which keeps the search's steps small.
    const followsOutput =
      input.parallelismTables.length > 0 && isWithin(input.parallelismTables, output.parallelismTables);
    const sharers = followsOutput ? [input, output] : [input];
    const tables = (followsOutput ? output : input).parallelismTables;
    const work = memoised(tables, (placements) => {
      const parts = sharers.map(({ distribution }) => distribution(placements)).map((at) => at.splits ?? at.parts);
      const cores = coresFor(Math.min(...parts), trace);
      return [{ row: units.row / cores, hashedRow: units.hashedRow / cores, sortedRow: units.sortedRow / cores }];
    });
    trace.movement.operators.push({ tables, at: work });
  }
}

function scanHints(root: Sized, { runtimeFilters }: MovementRules): ScanHints {
  const hints: ScanHints = { periods: new Map(), limits: new Map() };
  const nodes = [root];
  for (const node of nodes) {
    nodes.push(...node.inputs);
    const [input] = node.inputs;
    if (node.kind === "join" && node.size.period && runtimeFilters) hints.periods.set(...node.size.period);
    if (node.kind === "limit" && node.uses.length === 0 && input && "scan" in input && input.scan) {
      hints.limits.set(input.scan, node.size.rows);
    }
  }
  return hints;
}

async function traceNode(trace: Trace, node: Sized, needed: readonly Field[]): Promise<Flow> {
  const neededFields = sourcesIn(node.size.fields, needed);
  const inputs: Flow[] = [];
  for (const [index, input] of node.inputs.entries()) {
    const others = node.inputs.filter((other) => other !== input);
    const own = [...neededFields, ...node.uses].filter((field) => !others.some(({ size }) => size.fields.has(field)));
    inputs.push(await traceNode(trace, input, node.kind === "union" ? branchOf(neededFields, index) : own));
  }
  const tests = node.kind === "scan" ? [node.scan.table, ...node.scan.conditions.map(({ sql }) => sql)] : [];
  const identity = [node.kind, node.size.rows, tests, namesOf(node.uses), inputs.map(({ planDigest }) => planDigest)];
  const output = await traceOperator(trace, node, inputs, neededFields);
  await addWork(trace, node, inputs, output);
  return {
    ...output,
    size: node.size,
    neededFields,
    planDigest: digest(identity),
    plannedBytes: plannedBytes(trace, node, inputs, neededFields),
  };
}

/** A write shuffles its rows to the target's buckets, unless they already have the target's distribution. */
async function addWrite(trace: Trace, flow: Flow, output: Field[], target: NonNullable<QueryPlan["target"]>) {
  const { tables, rules } = trace;
  const { table, columns } = target;
  const known = tableNamed(tables, table).columns;
  const keys = output.map((field, index) =>
    known.some(({ name, type }) => name === columns[index] && type === field.type)
      ? trace.equal.of(field)
      : new Set<Field>(),
  );
  const bytes = flow.size.rows * (await rowBytes(tables, output, rules.shuffled));
  if (rules.forwardsWrites) {
    const [sources, targets] = [columnsByTable(keys, flow.keyable), [{ table, columns }]];
    addRequirements(trace, { operator: "write", bytes }, sources, targets);
    if (sources.length > 0) addRequirements(trace, { operator: "write", bytes }, targets, sources);
  }
  addStep(trace, [table, ...(rules.forwardsWrites ? decidingTables(flow, keys) : [])], (placements) => {
    const [distribution, placement] = [flow.distribution(placements), placements(table)];
    if (!placement?.key.length) return { exchanges: [], distribution };
    const wanted = placement.key.map((column) => keys[columns.indexOf(column)] ?? new Set<Field>());
    const { hashing } = distribution;
    const isLocal =
      rules.forwardsWrites &&
      hashing?.stored &&
      hashing.buckets === placement.buckets &&
      hashing.fields.length === wanted.length &&
      hashing.fields.every((field, index) => wanted[index]?.has(field));
    const to = [{ table, columns: placement.key }];
    const exchange: Exchange = {
      operator: "write",
      kind: "shuffle",
      rows: flow.size.rows,
      bytes,
      from: tableKeys(wanted),
      to,
    };
    return { exchanges: isLocal ? [] : [exchange], distribution };
  });
}

/** Asks `tables` all that it needs now, so that the steps are quick and pure. */
export async function traceMovement(
  plan: QueryPlan,
  statistics: Statistics,
  rules: MovementRules,
  cluster: ClusterSize,
): Promise<QueryMovement> {
  const writes = plan.target?.table ?? null;
  const movement: QueryMovement = {
    reads: [],
    writes,
    scans: [],
    operators: [],
    steps: [],
    requirements: [],
    unusableKeys: [],
    guesses: [],
  };
  const tables: Statistics = {
    ...statistics,
    onGuess(guess) {
      if (!movement.guesses.some(({ condition }) => condition === guess.condition)) movement.guesses.push(guess);
    },
  };
  const root = await sizePlan({ tables, rules }, plan.root);
  const trace: Trace = {
    tables,
    rules,
    cluster,
    movement,
    hints: scanHints(root, rules),
    equal: new EqualFields(),
    determinedBy: new Map(),
    seenExchanges: new Set(),
  };
  const flow = await traceNode(trace, root, unique(plan.output));
  if (plan.target) await addWrite(trace, flow, plan.output, plan.target);
  return movement;
}
