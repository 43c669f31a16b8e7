import { unique } from "../../common/lists.ts";
import { type BoundNode, type BoundPlan, distinct, filter, inputsOf, isOver, produced } from "./bound-plan.ts";
import { argumentsOf, call, type Expression, fieldsOf, isCall, reference } from "./expression.ts";
import { apply } from "./functions.ts";
import type { Field } from "./plan.ts";
import { unsupported } from "./unreadable.ts";

/** A subquery with its correlated terms taken out. It still produces the fields that those terms need. */
export interface Decorrelated {
  node: BoundPlan;
  terms: Expression[];
}

const ownFields = ({ node, terms }: Decorrelated): Field[] =>
  fieldsOf(...terms).filter((field) => produced(node).has(field));

/** Branches that each equate a column with the same outer fields pass those columns on. */
function pullUpFromUnion(node: BoundNode<"union">): Decorrelated {
  const branches = node.inputs.map(pullUpCorrelated);
  const outer = unique(
    branches.flatMap((branch) => fieldsOf(...branch.terms).filter((field) => !produced(branch.node).has(field))),
  );
  const partners = branches.map((branch) => {
    const pairs = branch.terms
      .filter((term) => isCall(term, "=") && argumentsOf(term).every(({ kind }) => kind === "field"))
      .map((term) => fieldsOf(term));
    const own = outer.flatMap(
      (field) => pairs.find((pair) => pair.includes(field))?.filter((other) => produced(branch.node).has(other)) ?? [],
    );
    if (own.length !== outer.length || branch.terms.length !== outer.length)
      throw unsupported("a UNION whose branches are correlated in different ways");
    return own;
  });
  const keys = outer.map((field, index) => {
    const from = partners.flatMap((own) => own[index] ?? []);
    return [{ name: field.name, type: from[0]?.type ?? null, from }, field] as const;
  });
  return {
    node: {
      kind: "union",
      inputs: branches.map((branch) => branch.node),
      fields: [...node.fields, ...keys.map(([key]) => key)],
    },
    terms: keys.map((pair) => apply("=", pair.map(reference))),
  };
}

export function pullUpCorrelated(node: BoundPlan): Decorrelated {
  if (node.kind === "union") return pullUpFromUnion(node);
  if (node.kind === "product") {
    const inputs = node.inputs.map(pullUpCorrelated);
    return {
      node: { kind: "product", inputs: inputs.map((input) => input.node) },
      terms: inputs.flatMap(({ terms }) => terms),
    };
  }
  if (node.kind === "join") {
    if (node.type === "full") return { node, terms: [] };
    const left = pullUpCorrelated(node.left);
    const both: BoundPlan = { kind: "product", inputs: [left.node, node.right] };
    if (node.type !== "semi" || node.terms.every((term) => isOver(term, both))) {
      return { node: { ...node, left: left.node }, terms: left.terms };
    }
    // It names a query two levels out, so the right side's keys have to get there.
    const right = distinct(node.right, ownFields({ node: node.right, terms: node.terms }));
    return pullUpCorrelated(filter({ kind: "product", inputs: [node.left, right] }, node.terms));
  }
  if (!("input" in node)) return { node, terms: [] };
  const below = pullUpCorrelated(node.input);
  const { node: input, terms } = below;
  if (node.kind === "filter") {
    const own = node.terms.filter((term) => isOver(term, input));
    return { node: filter(input, own), terms: [...terms, ...node.terms.filter((term) => !isOver(term, input))] };
  }
  if (terms.length === 0 || node.kind === "compute") return { node: { ...node, input }, terms };
  const keys = ownFields(below);
  if (node.kind === "limit") {
    const rank: Field = { name: "row_number()", type: "BIGINT", from: [] };
    const ranked: BoundPlan = { kind: "window", input, keys, order: node.order, results: [rank] };
    const rows: Expression = { kind: "constant", value: node.rows, type: "BIGINT", sql: String(node.rows) };
    return { node: filter(ranked, [apply("<=", [reference(rank), rows])]), terms };
  }
  const widened = { ...node, input, keys: unique([...node.keys, ...keys]) };
  if (widened.kind === "aggregate")
    widened.groupingSets &&= widened.groupingSets.map((set) => unique([...set, ...keys]));
  return { node: widened, terms };
}

export type SemiJoinKind = Pick<BoundNode<"join">, "type" | "origin">;

/** A semi or anti join, on the one input of a product that it concerns. */
export function semiJoin(kind: SemiJoinKind, left: BoundPlan, subquery: Decorrelated): BoundPlan {
  const { node: right, terms } = subquery;
  if (left.kind === "filter") return { ...left, input: semiJoin(kind, left.input, subquery) };
  const needed = fieldsOf(...terms).filter((field) => !produced(right).has(field));
  if (left.kind === "product" && needed.length > 0) {
    const index = left.inputs.findIndex((input) => needed.every((field) => produced(input).has(field)));
    const input = left.inputs[index];
    if (input) return { ...left, inputs: left.inputs.with(index, semiJoin(kind, input, subquery)) };
  }
  return { kind: "join", ...kind, left, right, terms };
}

/** What to left-join so that a subquery adds no rows, and its value then. Without `output`, whether it has a row. */
export function asValue(subquery: Decorrelated, output?: Field): { right: BoundPlan; value: Expression } {
  const keys = ownFields(subquery);
  let top = subquery.node;
  while (top.kind === "compute") top = top.input;
  if (output && top.kind === "aggregate" && top.keys.every((key) => keys.includes(key))) {
    // A count of no rows is 0, not the NULL of the outer join.
    const counts = keys.length > 0 && top.results.some(({ name }) => name.startsWith("count"));
    return {
      right: subquery.node,
      value: counts ? call("coalesce", [reference(output)], output.type) : reference(output),
    };
  }
  const result: Field = output
    ? { name: output.name, type: output.type, from: [output] }
    : { name: "exists", type: "BOOLEAN", from: [] };
  const value = output ? reference(result) : apply("not", [apply("is null", [reference(result)])]);
  return { right: distinct(subquery.node, keys, [result]), value };
}

function usedBy(node: BoundPlan): Field[] {
  if ("terms" in node) return fieldsOf(...node.terms);
  if (node.kind === "compute") return [...node.values.keys()].flatMap(({ from }) => from);
  if (node.kind === "union") return node.fields.flatMap(({ from }) => from);
  const results = "results" in node ? [...node.keys, ...node.results.flatMap(({ from }) => from)] : [];
  return "order" in node ? [...results, ...node.order] : results;
}

/** Refuses a plan in which an outer field is left where no join could supply it. */
export function checkDecorrelated(node: BoundPlan): void {
  const inputs = inputsOf(node);
  inputs.forEach(checkDecorrelated);
  const stray = usedBy(node).find((field) => !inputs.some((input) => produced(input).has(field)));
  if (stray) throw unsupported(`the use of "${stray.name}" outside the query level that produces it`);
}
