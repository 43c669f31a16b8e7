import { type BoundNode, type BoundPlan, Computed, isOver, produced } from "./bound-plan.ts";
import { toCondition, toScanConditions } from "./conditions.ts";
import { isNumeric } from "./constants.ts";
import {
  argumentsOf,
  conjuncts,
  type Expression,
  fieldsOf,
  identity,
  isCall,
  isVolatile,
  reference,
  rejectsNulls,
  sizeOf,
  substitute,
} from "./expression.ts";
import type { Equality, Field, PlanNode } from "./plan.ts";
import { predicateOf } from "./predicates.ts";
import type { Budget } from "./unreadable.ts";

/** How much a term may grow when computed fields are written out. Each level of subquery could double it. */
const MAX_GROWTH = 200;

/** The items that pass the test, and the others. */
function split<T>(items: T[], test: (item: T) => boolean): [T[], T[]] {
  const passing: T[] = [];
  const others: T[] = [];
  for (const item of items) {
    if (test(item)) passing.push(item);
    else others.push(item);
  }
  return [passing, others];
}

const filtered = (input: PlanNode, terms: Expression[]): PlanNode =>
  terms.length > 0 ? { kind: "filter", input, conditions: terms.map(toCondition) } : input;

const computed = (input: PlanNode, values: Map<Field, Expression> | undefined): PlanNode =>
  values?.size ? { kind: "compute", input, fields: [...values.keys()] } : input;

const canPushInto = (term: Expression, node: BoundPlan) => isOver(term, node) && !isVolatile(term);

/** The terms as they read beneath a computation, and those that must stay above it. */
function pushThroughCompute({ values }: BoundNode<"compute">, terms: Expression[]): [Expression[], Expression[]] {
  const below: Expression[] = [];
  const above: Expression[] = [];
  for (const term of terms) {
    const written = substitute(term, (field) => values.get(field));
    if (isVolatile(written) || sizeOf(written) > Math.max(MAX_GROWTH, sizeOf(term))) above.push(term);
    else below.push(...conjuncts(written));
  }
  return [below, above];
}

/** Comparisons with constants among `terms`, copied to every field that `links` equate with theirs. */
function inferredPredicates(terms: Expression[], links: Expression[], budget: Budget): Expression[] {
  const neighbours = new Map<Field, Field[]>();
  for (const link of links) {
    const [a, b] = isCall(link, "=") ? argumentsOf(link) : [];
    if (a?.kind !== "field" || b?.kind !== "field") continue;
    if (a.field.type !== b.field.type && !(isNumeric(a.field.type) && isNumeric(b.field.type))) continue;
    neighbours.set(a.field, [...(neighbours.get(a.field) ?? []), b.field]);
    neighbours.set(b.field, [...(neighbours.get(b.field) ?? []), a.field]);
  }
  return terms.flatMap((term) => {
    const { kind } = predicateOf(term);
    if (kind === "other" || kind === "is-null" || isVolatile(term)) return [];
    const equal = new Set(fieldsOf(term));
    for (const field of equal) for (const next of neighbours.get(field) ?? []) equal.add(next);
    budget.spend("parts", equal.size);
    return [...equal].slice(1).map((field) => substitute(term, () => reference(field)));
  });
}

/** Sorts terms that span inputs into equalities and the rest. `keys` has the expressions to compute on each input. */
function joinKeys(inputs: BoundPlan[], terms: Expression[]) {
  const keys = inputs.map(() => new Computed());
  const equalities: Equality[] = [];
  const rest = terms.filter((term) => {
    const sides = (isCall(term, "=", "<=>") ? argumentsOf(term) : [])
      .filter((side) => fieldsOf(side).length > 0)
      .map((side) => ({ side, at: inputs.findIndex((input) => isOver(side, input)) }))
      .sort((a, b) => a.at - b.at);
    if (sides.some(({ at }) => at < 0) || sides[0]?.at === sides[1]?.at || sides.length !== 2) return true;
    const [left, right] = sides.map(({ side, at }) => keys[at]?.field(side));
    if (left && right)
      equalities.push(Object.assign<Equality, object>([left, right], isCall(term, "<=>") ? { nullSafe: true } : {}));
    return false;
  });
  return { keys, equalities, conditions: rest.map(toCondition) };
}

/** Turns an outer join into a left or inner join where the terms above it reject its unmatched rows. */
function simplifyOuterJoin(node: BoundNode<"join">, terms: Expression[]): BoundPlan {
  if (node.type === "semi" || node.type === "anti") return node;
  const needs = (side: BoundPlan) => terms.some((term) => rejectsNulls(term, produced(side)));
  const [left, right] = [node.type === "left" || needs(node.left), needs(node.right)];
  if (left && right)
    return { kind: "filter", input: { kind: "product", inputs: [node.left, node.right] }, terms: node.terms };
  if (right) return { ...node, type: "left", left: node.right, right: node.left };
  return left && node.type === "full" ? { ...node, type: "left" } : node;
}

function coversProduct(node: BoundPlan): boolean {
  return node.kind === "filter" || node.kind === "compute" ? coversProduct(node.input) : node.kind === "product";
}

function pushIntoProduct(node: BoundNode<"product">, given: Expression[], budget: Budget): PlanNode {
  let { inputs } = node;
  let terms = given;
  const hoisted: { values: Map<Field, Expression>; terms: Expression[] }[] = [];
  const open = (input: BoundPlan): BoundPlan[] => {
    if (input.kind === "product") return input.inputs.flatMap(open);
    if (input.kind === "filter" && !input.terms.some(isVolatile)) {
      terms = [...terms, ...input.terms];
      return open(input.input);
    }
    if (input.kind === "compute" && coversProduct(input)) {
      const [below, above] = pushThroughCompute(input, terms);
      terms = below;
      hoisted.unshift({ values: input.values, terms: above });
      return open(input.input);
    }
    const simplified = input.kind === "join" ? simplifyOuterJoin(input, terms) : input;
    return simplified === input ? [input] : open(simplified);
  };
  // One join's terms may make another an inner join.
  let previousCount: number;
  do {
    previousCount = inputs.length;
    inputs = inputs.flatMap(open);
  } while (inputs.length !== previousCount);

  let spanning = withoutRepeats([...terms, ...inferredPredicates(terms, terms, budget)]);
  const plans = inputs.map((input) => {
    const [own, others] = split(spanning, (term) => canPushInto(term, input));
    spanning = others;
    return pushDown(input, own, budget);
  });
  const { keys, equalities, conditions } = joinKeys(inputs, spanning);
  const join: PlanNode = {
    kind: "inner-join",
    inputs: plans.map((plan, at) => computed(plan, keys[at]?.values)),
    equalities,
    conditions,
  };
  return hoisted.reduce<PlanNode>((plan, step) => filtered(computed(plan, step.values), step.terms), join);
}

function pushIntoJoin(
  { type, origin, left, right, terms: on }: BoundNode<"join">,
  terms: Expression[],
  budget: Budget,
): PlanNode {
  const [toLeft, above] = split(terms, (term) => type !== "full" && canPushInto(term, left));
  const [toRight, rest] = split(on, (term) => type !== "full" && canPushInto(term, right));
  const [alsoLeft, spanning] = split(rest, (term) => type === "semi" && canPushInto(term, left));
  const implied = type === "full" ? [] : inferredPredicates([...toLeft, ...on], on, budget);
  const { keys, equalities, conditions } = joinKeys([left, right], spanning);
  const side = (input: BoundPlan, own: Expression[], takesImplied: boolean, at: number) =>
    computed(
      pushDown(input, [...own, ...implied.filter((term) => takesImplied && isOver(term, input))], budget),
      keys[at]?.values,
    );
  const sides = {
    left: side(left, [...toLeft, ...alsoLeft], type === "semi", 0),
    right: side(right, toRight, true, 1),
  };
  return filtered({ kind: "join", type, origin, ...sides, equalities, conditions }, above);
}

function withoutRepeats(terms: Expression[]): Expression[] {
  return [...new Map(terms.map((term) => [identity(term), term])).values()];
}

/** The plan of `node` filtered by `given`, with every term as near the scans as it may go. */
export function pushDown(node: BoundPlan, given: Expression[], budget: Budget): PlanNode {
  for (const term of given) budget.spend("parts", Math.ceil(sizeOf(term) / 10));
  const terms = withoutRepeats(given);
  switch (node.kind) {
    case "scan":
      return { ...node, conditions: toScanConditions(terms) };
    case "values":
      return filtered(node, terms);
    case "filter":
      return pushDown(node.input, [...node.terms, ...terms], budget);
    case "compute": {
      const [below, above] = pushThroughCompute(node, terms);
      return filtered(computed(pushDown(node.input, below, budget), node.values), above);
    }
    case "product":
      return pushIntoProduct(node, terms, budget);
    case "join": {
      const simplified = simplifyOuterJoin(node, terms);
      return simplified === node ? pushIntoJoin(node, terms, budget) : pushDown(simplified, terms, budget);
    }
    case "union": {
      const inBranch = (at: number) =>
        terms.map((term) => substitute(term, (field) => reference(field.from[at] ?? field)));
      return { ...node, inputs: node.inputs.map((input, at) => pushDown(input, inBranch(at), budget)) };
    }
    case "limit":
      return filtered({ ...node, input: pushDown(node.input, [], budget) }, terms);
    default: {
      const sets = (node.kind === "aggregate" && node.groupingSets) || [node.keys];
      const onKeys = (term: Expression) =>
        !isVolatile(term) &&
        sets.every((keys) => keys.length > 0 && fieldsOf(term).every((field) => keys.includes(field)));
      const [below, above] = split(terms, onKeys);
      return filtered({ ...node, input: pushDown(node.input, below, budget) }, above);
    }
  }
}
