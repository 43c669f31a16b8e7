import { digest } from "../../common/digest.ts";
import { sum, unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { Field, QueryPlan, ScanNode } from "../plan/plan.ts";
import type { KnownTable, Tables } from "../tables/tables.ts";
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
import type { ClusterSize, Exchange, QueryMovement } from "./movement.ts";
import { plannedRowBytes, rowBytes } from "./row-bytes.ts";
import { branchOf, sourcesIn } from "./size.ts";
import { type Sized, sizePlan } from "./size-plan.ts";
import { product, scanSelectivity, tableNamed } from "./statistics.ts";
import { unionFlow } from "./union-distribution.ts";

function splitCount({ rules: { parts }, cluster }: Trace, { storedBytes }: KnownTable): number {
  if (parts.per === "node") return cluster.nodes;
  const { minBytes, maxBytes } = parts.split;
  return Math.max(1, Math.ceil(storedBytes / maxBytes), Math.min(cluster.cores, Math.ceil(storedBytes / minBytes)));
}

async function scanFlow(trace: Trace, scan: ScanNode): Promise<OutputDistribution> {
  const { rules, movement } = trace;
  const table = tableNamed(trace.tables, scan.table);
  if (!movement.reads.includes(table.name)) movement.reads.push(table.name);
  for (const field of scan.fields) {
    const conditions = scan.conditions.filter(
      ({ fields, predicate }) => predicate.kind !== "other" && fields[0] === field,
    );
    if (!field.stored || conditions.length === 0) continue;
    const share = await scanSelectivity(trace.tables, { ...scan, conditions });
    movement.filters.push({
      ...field.stored,
      share,
      byEquality: conditions.some(({ predicate }) => predicate.kind === "equals"),
    });
  }

  const splits = splitCount(trace, table);
  const tables = [table.name];
  const distribution = memoised(tables, (placements): Distribution => {
    const placement = placements(table.name);
    if (!placement) return { parts: splits, distributedBy: [], exchanged: false };
    const { key, buckets, group, rewritten } = placement;
    const fields = key.flatMap((column) => scan.fields.find(({ stored }) => stored?.column === column) ?? []);
    const lacksGroup = rules.groupAcrossPartitions && table.partitions > 1 && group === null;
    const plannerUsesKey = fields.length === key.length && !lacksGroup;
    return {
      hashing: plannerUsesKey ? { fields, buckets, stored: { table: table.name, group } } : undefined,
      parts: rules.parts.per === "task" ? buckets : Math.min(splits, buckets * table.partitions),
      splits: rules.parts.per === "task" ? splits : undefined,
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
  if (node.kind === "scan") return scanFlow(trace, node.scan);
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
  return {
    ...(await traceOperator(trace, node, inputs, neededFields)),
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
    if (!placement) return { exchanges: [], distribution };
    const wanted = placement.key.map((column) => keys[columns.indexOf(column)] ?? new Set<Field>());
    const { hashing } = distribution;
    const isLocal =
      rules.forwardsWrites &&
      hashing?.stored &&
      hashing.buckets === placement.buckets &&
      hashing.fields.length === wanted.length &&
      hashing.fields.every((field, index) => wanted[index]?.has(field));
    const to = [{ table, columns: placement.key }];
    const exchange: Exchange = { operator: "write", kind: "shuffle", bytes, from: tableKeys(wanted), to };
    return { exchanges: isLocal ? [] : [exchange], distribution };
  });
}

/** Asks `tables` all that it needs now, so that the steps are quick and pure. */
export async function traceMovement(
  plan: QueryPlan,
  tables: Tables,
  rules: MovementRules,
  cluster: ClusterSize,
): Promise<QueryMovement> {
  const writes = plan.target?.table ?? null;
  const movement: QueryMovement = {
    reads: [],
    writes,
    steps: [],
    requirements: [],
    casts: [],
    unusableKeys: [],
    filters: [],
  };
  const trace: Trace = {
    tables,
    rules,
    cluster,
    movement,
    equal: new EqualFields(),
    determinedBy: new Map(),
    seenExchanges: new Set(),
  };
  const flow = await traceNode(trace, await sizePlan({ tables, rules }, plan.root), unique(plan.output));
  if (plan.target) await addWrite(trace, flow, plan.output, plan.target);
  return movement;
}
