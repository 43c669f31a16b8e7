import { unique } from "../../common/lists.ts";
import { describe } from "./conditions.ts";
import { type Expression, fieldsOf, identity, isCall, typeOf } from "./expression.ts";
import type { AggregateNode, Field, JoinNode, LimitNode, ScanNode, ValuesNode, WindowNode } from "./plan.ts";

type Over<Node> = Omit<Node, "input"> & { input: Draft };

/** A plan whose conditions still stand where the query has them. */
export type Draft =
  | ScanNode
  | ValuesNode
  | { kind: "filter"; input: Draft; terms: Expression[] }
  | { kind: "compute"; input: Draft; values: Map<Field, Expression> }
  | { kind: "product"; inputs: Draft[] }
  | { kind: "join"; type: JoinNode["type"]; left: Draft; right: Draft; terms: Expression[] }
  | { kind: "union"; inputs: Draft[]; fields: Field[] }
  | Over<AggregateNode>
  | Over<WindowNode>
  | Over<LimitNode>;

export type DraftOf<Kind> = Extract<Draft, { kind: Kind }>;

export const filter = (input: Draft, terms: Expression[]): Draft =>
  terms.length > 0 ? { kind: "filter", input, terms } : input;

export const distinct = (input: Draft, keys: Field[], results: Field[] = []): Draft => ({
  kind: "aggregate",
  input,
  keys: unique(keys),
  results,
  distinct: [],
});

export function inputsOf(node: Draft): Draft[] {
  if (node.kind === "join") return [node.left, node.right];
  return "inputs" in node ? node.inputs : "input" in node ? [node.input] : [];
}

const remembered = new WeakMap<Draft, ReadonlySet<Field>>();

function listProduced(node: Draft): Field[] {
  if ("fields" in node) return node.fields;
  if (node.kind === "aggregate") return [...node.keys, ...node.results];
  const inputs = node.kind === "join" && (node.type === "semi" || node.type === "anti") ? [node.left] : inputsOf(node);
  const own = node.kind === "compute" ? node.values.keys() : node.kind === "window" ? node.results : [];
  return [...inputs.flatMap((input) => [...produced(input)]), ...own];
}

export function produced(node: Draft): ReadonlySet<Field> {
  const fields = remembered.get(node) ?? new Set(listProduced(node));
  remembered.set(node, fields);
  return fields;
}

export const isOver = (expression: Expression, node: Draft): boolean =>
  fieldsOf(expression).every((field) => produced(node).has(field));

export function resultOf(expression: Expression): Field {
  const field: Field = { name: describe(expression), type: typeOf(expression), from: fieldsOf(expression) };
  return isCall(expression, "cast") && field.from.length === 1 ? { ...field, cast: true } : field;
}

/** Gives expressions fields, the same one for the same expression. */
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

  over(input: Draft): Draft {
    return this.values.size > 0 ? { kind: "compute", input, values: this.values } : input;
  }
}
