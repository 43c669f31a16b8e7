import { diffArrays } from "diff";
import { formatList } from "../common/format.ts";
import { type Operator, operatorsOf, type QueryFacts } from "../engines/facts.ts";

export interface PlanDiff {
  /** Both plans as one outline, each line after `+`, `-` or a space. Empty when they are the same. */
  lines: string[];
  exchangesAppeared: string[];
  exchangesWent: string[];
}

type Plan = Pick<QueryFacts, "operators">;

interface Line {
  depth: number;
  text: string;
}

const on = (keys: readonly string[]): string => (keys.length > 0 ? ` on ${keys.join(", ")}` : "");

/** What an operator does, without its id or any figure. */
function describe(operator: Operator): string {
  switch (operator.kind) {
    case "join": {
      const manner = [operator.strategy, operator.type].filter(Boolean).join(", ");
      return `${operator.name} (${manner})${on(operator.keys.map((sides) => sides.join(" = ")))}`;
    }
    case "aggregate":
      return `${operator.name} (${operator.phase})${on(operator.keys)}`;
    case "exchange":
      return `${operator.distribution} exchange${on(operator.keys)}`;
    case "scan":
      return operator.table === null ? operator.name : `Scan ${operator.table}`;
    case "other":
      return operator.name;
  }
}

/** Depth first. An operator that feeds several others is opened only once. */
function outline({ operators }: Plan, roots: readonly string[]): (Line & { operator: Operator })[] {
  const byId = new Map(operators.map((operator) => [operator.id, operator]));
  const seen = new Set<string>();
  const visit = (id: string, depth: number): ReturnType<typeof outline> => {
    const operator = byId.get(id);
    if (!operator) return [];
    if (seen.has(id)) return [{ operator, depth, text: `${describe(operator)} (reused)` }];
    seen.add(id);
    return [{ operator, depth, text: describe(operator) }, ...operator.inputs.flatMap((id) => visit(id, depth + 1))];
  };
  return roots.flatMap((id) => visit(id, 0));
}

function wholeOutline(plan: Plan): Line[] {
  const inputs = new Set(plan.operators.flatMap(({ inputs }) => inputs));
  return outline(
    plan,
    plan.operators.map(({ id }) => id).filter((id) => !inputs.has(id)),
  );
}

/** Each exchange by its kind, its keys and the tables whose rows it moves. Sorted, so a join's sides may swap. */
function exchanges(plan: Plan): string[] {
  return operatorsOf(plan, "exchange")
    .map((exchange) => {
      const below = outline(plan, exchange.inputs).map(({ operator }) => operator);
      const tables = new Set(operatorsOf({ operators: below }, "scan").flatMap(({ table }) => table ?? []));
      return `${describe(exchange)}${tables.size > 0 ? ` over ${formatList([...tables].sort())}` : ""}`;
    })
    .sort();
}

function markOf({ added, removed }: { added: boolean; removed: boolean }): string {
  if (added) return "+";
  return removed ? "-" : " ";
}

/** Null when either plan is unknown. */
export function diffPlans(before: Plan, after: Plan): PlanDiff | null {
  if (before.operators.length === 0 || after.operators.length === 0) return null;
  const [a, b] = [wholeOutline(before), wholeOutline(after)];
  const indented = ({ depth, text }: Line) => `${"  ".repeat(depth)}${text}`;
  // Depth is ignored, or one new operator would mark all below it. It counts only when nothing else differs.
  const diffs = [({ text }: Line) => text, indented].map((key) =>
    diffArrays(a, b, { comparator: (first, second) => key(first) === key(second) }),
  );
  const parts = diffs.find((diff) => diff.some(({ added, removed }) => added || removed)) ?? [];
  const moved = diffArrays(exchanges(before), exchanges(after));
  return {
    lines: parts.flatMap((part) => part.value.map((line) => `${markOf(part)} ${indented(line)}`)),
    exchangesAppeared: moved.flatMap(({ added, value }) => (added ? value : [])),
    exchangesWent: moved.flatMap(({ removed, value }) => (removed ? value : [])),
  };
}
