import { unique } from "../../common/lists.ts";
import { describe } from "./conditions.ts";
import { type Expression, fieldsOf, identity, isCall, typeOf } from "./expression.ts";
import type { AggregateNode, Field, JoinNode, LimitNode, ScanNode, ValuesNode, WindowNode } from "./plan.ts";

type Over<Node> = Omit<Node, "input"> & { input: BoundPlan };

/** A plan whose names are bound, before its conditions are pushed down. */
export type BoundPlan =
  | ScanNode
  | ValuesNode
  | { kind: "filter"; input: BoundPlan; terms: Expression[] }
  | { kind: "compute"; input: BoundPlan; values: Map<Field, Expression> }
  | { kind: "product"; inputs: BoundPlan[] }
  | (Pick<JoinNode, "kind" | "type" | "origin"> & { left: BoundPlan; right: BoundPlan; terms: Expression[] })
  | { kind: "union"; inputs: BoundPlan[]; fields: Field[] }
  | Over<AggregateNode>
  | Over<WindowNode>
  | Over<LimitNode>;

export type BoundNode<Kind> = Extract<BoundPlan, { kind: Kind }>;

export const filter = (input: BoundPlan, terms: Expression[]): BoundPlan =>
  terms.length > 0 ? { kind: "filter", input, terms } : input;

export const distinct = (input: BoundPlan, keys: Field[], results: Field[] = []): BoundPlan => ({
  kind: "aggregate",
  input,
  keys: unique(keys),
  results,
  distinct: [],
});

export function inputsOf(node: BoundPlan): BoundPlan[] {
  if (node.kind === "join") return [node.left, node.right];
  if ("inputs" in node) return node.inputs;
  return "input" in node ? [node.input] : [];
}

const producedByNode = new WeakMap<BoundPlan, ReadonlySet<Field>>();

function listProduced(node: BoundPlan): Field[] {
  if ("fields" in node) return node.fields;
  if (node.kind === "aggregate") return [...node.keys, ...node.results];
  if (node.kind === "join" && (node.type === "semi" || node.type === "anti")) return [...produced(node.left)];
  const inherited = inputsOf(node).flatMap((input) => [...produced(input)]);
  if (node.kind === "compute") return [...inherited, ...node.values.keys()];
  return node.kind === "window" ? [...inherited, ...node.results] : inherited;
}

export function produced(node: BoundPlan): ReadonlySet<Field> {
  const fields = producedByNode.get(node) ?? new Set(listProduced(node));
  producedByNode.set(node, fields);
  return fields;
}

export const isOver = (expression: Expression, node: BoundPlan): boolean =>
  fieldsOf(expression).every((field) => produced(node).has(field));

export function resultOf(expression: Expression): Field {
  const field: Field = { name: describe(expression), type: typeOf(expression), from: fieldsOf(expression) };
  return isCall(expression, "cast") && field.from.length === 1 ? { ...field, cast: true } : field;
}

/** Gives each expression a field, and equal expressions the same one. */
export class Computed {
  readonly values = new Map<Field, Expression>();
  readonly #byIdentity = new Map<string, Field>();

  find(expression: Expression): Field | undefined {
    return this.values.size > 0 ? this.#byIdentity.get(identity(expression)) : undefined;
  }

  field(expression: Expression): Field {
    if (expression.kind === "field") return expression.field;
    const field = this.find(expression) ?? resultOf(expression);
    this.#byIdentity.set(identity(expression), field);
    this.values.set(field, expression);
    return field;
  }

  over(input: BoundPlan): BoundPlan {
    return this.values.size > 0 ? { kind: "compute", input, values: this.values } : input;
  }
}
