import { isSameList, unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type {
  AggregateNode,
  Condition,
  Equality,
  Field,
  InnerJoinNode,
  JoinNode,
  PlanNode,
  ScanNode,
  WindowNode,
} from "../plan/plan.ts";
import { EqualFields, isUncast } from "./equal-fields.ts";
import { type JoinSize, type JoinType, joinSize } from "./join-size.ts";
import {
  aggregateSize,
  branchOf,
  computedSize,
  filteredSize,
  type Size,
  scanSize,
  sizeOf,
  sourcesIn,
  unionSize,
} from "./size.ts";
import { estimatedSelectivity, type Statistics } from "./statistics.ts";

export interface SizedJoin {
  kind: "join";
  size: JoinSize;
  type: JoinType;
  origin?: JoinNode["origin"];
  inputs: [Sized, Sized];
  equalities: Equality[];
  uses: Field[];
}

/** A plan with its joins in the engine's order, and every operator's size. `uses` are the fields that it reads. */
export type Sized =
  | SizedJoin
  | ({ size: Size; inputs: Sized[]; uses: Field[]; scan?: ScanNode } & (
      | { kind: "scan"; scan: ScanNode }
      | { kind: "values" | "in-place" | "union" | "limit" }
      | { kind: "aggregate"; node: AggregateNode }
      /** `top` is how many rows of each partition a filter on a rank keeps. */
      | { kind: "window"; node: WindowNode; top?: number }
    ));

interface Sizing {
  tables: Statistics;
  rules: MovementRules;
}

/** Candidates weighed for each next join, which keeps a query of hundreds of joins quick. */
const MOST_TRIED = 16;

const fieldsOf = (conditions: readonly Condition[]) => conditions.flatMap(({ fields }) => fields);
const holds = ({ size }: Sized, field: Field) => sourcesIn(size.fields, [field]).length > 0;

const alike = (pair: Equality, { nullSafe }: Equality): Equality => Object.assign(pair, nullSafe && { nullSafe });
/** The keys in which a join drops NULL. */
const strictKeys = (equalities: readonly Equality[]) => equalities.filter(({ nullSafe }) => !nullSafe).flat();

/** Those between the two sides, with the left one's field first. */
function between(left: Sized, right: Sized, equalities: readonly Equality[]): Equality[] {
  return equalities
    .flatMap((pair) => [pair, alike([pair[1], pair[0]], pair)])
    .filter(([a, b]) => holds(left, a) && holds(right, b));
}

const tablesUnder = (node: Sized): string[] =>
  node.kind === "scan" ? [node.scan.table] : node.inputs.flatMap(tablesUnder);

/**
 * The engine's estimate for a join of the same tables, if it has exactly one. A join that the engine's own order avoids
 * is at most as large as its inputs or the engine's largest join.
 */
function withEngineRows(size: JoinSize, inputs: Sized[], { engineJoins = [] }: Statistics): JoinSize {
  if (engineJoins.length === 0) return size;
  const tables = inputs.flatMap(tablesUnder).sort();
  const [same, another] = engineJoins.filter((join) => isSameList(join.tables.toSorted(), tables));
  const most = Math.max(...engineJoins.map(({ rows }) => rows), ...inputs.map((input) => input.size.rows));
  return { ...size, ...sizeOf(same && !another ? same.rows : Math.min(size.rows, most), size.fields, size.groups) };
}

async function joined(
  { tables }: Sizing,
  type: JoinType,
  inputs: [Sized, Sized],
  equalities: Equality[],
  conditions: readonly Condition[],
): Promise<SizedJoin> {
  const own = await joinSize(tables, type, inputs, equalities, await estimatedSelectivity(tables, conditions));
  const size = withEngineRows(own, inputs, tables);
  return { kind: "join", type, inputs, equalities, size, uses: [...equalities.flat(), ...fieldsOf(conditions)] };
}

/** Either in the written order with cross joins last, or greedily: from the largest input, always to the fewest rows. */
async function orderJoins(sizing: Sizing, node: InnerJoinNode, inputs: Sized[]): Promise<Sized> {
  const byCost = sizing.rules.joinOrder === "cost";
  const isPlain = (pair: Equality) => isUncast(pair) && !pair.nullSafe;
  const chains = new EqualFields().add(node.equalities.filter(isPlain));
  const classes = unique(node.equalities.filter(isPlain).map(([field]) => chains.of(field)));
  const others = node.equalities.filter((pair) => !isPlain(pair));
  /** One equality for each chain that reaches both sides. */
  function links(left: Sized, right: Sized): Equality[] {
    const chained = classes.flatMap((chain): Equality[] => {
      const [a, b] = [left, right].map((side) => [...chain].find((field) => holds(side, field)));
      return a && b ? [[a, b]] : [];
    });
    return [...chained, ...between(left, right, others)];
  }

  const [first, ...rest] = byCost ? inputs.toSorted((a, b) => b.size.rows - a.size.rows) : inputs;
  if (!first) throw new Error("A join has no inputs.");
  let tree: Sized = first;
  let waiting: Sized[] = rest;
  let open: Condition[] = node.conditions;
  while (waiting.length > 0) {
    const left: Sized = tree;
    const linked = waiting.filter(
      (input) => (byCost ? links(left, input) : between(left, input, node.equalities)).length > 0,
    );
    const tried = (linked.length > 0 ? linked : waiting).slice(0, byCost ? MOST_TRIED : 1).map(async (right) => {
      const later = waiting.filter((input) => input !== right);
      const due = open.filter(({ fields }) => !fields.some((field) => later.some((input) => holds(input, field))));
      return { join: await joined(sizing, "inner", [left, right], links(left, right), due), later, due };
    });
    const best = (await Promise.all(tried)).reduce((a, b) => (b.join.size.rows < a.join.size.rows ? b : a));
    tree = best.join;
    waiting = best.later;
    open = open.filter((condition) => !best.due.includes(condition));
  }
  return tree;
}

/** How many rows of each partition pass, where the condition bounds one of the window's ranks. */
function rankLimit({ results }: WindowNode, { fields: [field], predicate }: Condition): number | undefined {
  if (!field || !results.includes(field) || !/^(dense_rank|rank|row_number)\b/i.test(field.name)) return undefined;
  if (predicate.kind === "equals") return predicate.values;
  return predicate.kind === "range" ? (predicate.high ?? undefined) : undefined;
}

async function filtered({ tables }: Sizing, input: Sized, conditions: readonly Condition[]): Promise<Sized> {
  let source = input;
  let rest = conditions;
  let share = 1;
  if (input.kind === "window") {
    const limits = conditions.map((condition) => rankLimit(input.node, condition));
    const top = limits.find((limit) => limit !== undefined);
    if (top !== undefined) {
      source = { ...input, top };
      rest = conditions.filter((_, index) => limits[index] === undefined);
      share = Math.min(1, (top * (await input.size.groups(input.node.keys))) / input.size.rows);
    }
  }
  const uses = fieldsOf(conditions);
  const size = filteredSize(tables, input.size, share * (await estimatedSelectivity(tables, rest)), uses);
  return { kind: "in-place", inputs: [source], uses, size };
}

/** `required` are the fields in which a join above drops NULL. */
export async function sizePlan(sizing: Sizing, node: PlanNode, required: readonly Field[] = []): Promise<Sized> {
  const below = (input: PlanNode, more: readonly Field[] = []) => sizePlan(sizing, input, [...required, ...more]);
  switch (node.kind) {
    case "scan": {
      const size = await scanSize(sizing.tables, node, new Set(required));
      return { kind: "scan", scan: node, inputs: [], uses: [], size };
    }
    case "values":
      return { kind: "values", inputs: [], uses: [], size: sizeOf(node.rows, node.fields, async () => node.rows) };
    case "filter":
      return filtered(sizing, await below(node.input), node.conditions);
    case "compute": {
      const input = await below(node.input);
      const scan = "scan" in input ? input.scan : undefined;
      return {
        kind: "in-place",
        inputs: [input],
        uses: [],
        scan,
        size: computedSize(sizing.tables, input.size, node.fields),
      };
    }
    case "inner-join":
      return orderJoins(
        sizing,
        node,
        await Promise.all(node.inputs.map((input) => below(input, strictKeys(node.equalities)))),
      );
    case "join": {
      const keys = strictKeys(node.equalities);
      const left = await below(node.left, node.type === "semi" ? keys : []);
      const right = await below(node.right, node.type === "full" ? [] : keys);
      const equalities = between(left, right, node.equalities);
      return { ...(await joined(sizing, node.type, [left, right], equalities, node.conditions)), origin: node.origin };
    }
    case "aggregate": {
      const input = await below(node.input);
      const uses = [...node.keys, ...node.distinct.flat()];
      return { kind: "aggregate", node, inputs: [input], uses, size: await aggregateSize(input.size, node) };
    }
    case "window": {
      const input = await sizePlan(
        sizing,
        node.input,
        required.filter((field) => node.keys.includes(field)),
      );
      const { rows, fields, groups } = input.size;
      const size = sizeOf(rows, [...fields, ...node.results], async (asked) =>
        asked.some((field) => node.results.includes(field)) ? rows : groups(asked),
      );
      return { kind: "window", node, inputs: [input], uses: [...node.keys, ...node.order], size };
    }
    case "union": {
      const own = required.filter((field) => node.fields.includes(field));
      const inputs = await Promise.all(
        node.inputs.map((input, index) => sizePlan(sizing, input, branchOf(own, index))),
      );
      return {
        kind: "union",
        inputs,
        uses: [],
        size: unionSize(
          inputs.map(({ size }) => size),
          node.fields,
        ),
      };
    }
    case "limit": {
      const input = await sizePlan(sizing, node.input);
      const { rows, fields, groups } = input.size;
      return {
        kind: "limit",
        inputs: [input],
        uses: node.order,
        size: sizeOf(Math.min(rows, node.rows), fields, groups),
      };
    }
  }
}
