import type { ColumnType } from "../../common/table.ts";
import type { Field } from "./plan.ts";

export interface Constant {
  kind: "constant";
  /** A date or timestamp is in days since 1970. */
  value: number | string | boolean | null;
  type: ColumnType | null;
  sql: string;
}

export interface Call {
  kind: "call";
  /** A function in lower case, an operator, or `?` for a placeholder. */
  name: string;
  args: Expression[];
  type: ColumnType | null;
}

/** An expression whose names are bound. */
export type Expression = { kind: "field"; field: Field } | Constant | Call;

export const reference = (field: Field): Expression => ({ kind: "field", field });

export const call = (name: string, args: Expression[], type: ColumnType | null = null): Call => ({
  kind: "call",
  name,
  args,
  type,
});

export const typeOf = (expression: Expression) => (expression.kind === "field" ? expression.field : expression).type;

export const isCall = (expression: Expression, ...names: string[]): boolean =>
  expression.kind === "call" && names.includes(expression.name);

export const argumentsOf = (expression: Expression): Expression[] =>
  expression.kind === "call" ? expression.args : [];

export function fieldsOf(...expressions: Expression[]): Field[] {
  const found = new Set<Field>();
  const visit = (expression: Expression): void => {
    if (expression.kind === "field") found.add(expression.field);
    else argumentsOf(expression).forEach(visit);
  };
  expressions.forEach(visit);
  return [...found];
}

export const sizeOf = (expression: Expression): number =>
  argumentsOf(expression).reduce((sum, part) => sum + sizeOf(part), 1);

export const isVolatile = (expression: Expression): boolean =>
  isCall(expression, "rand", "random", "uuid") || argumentsOf(expression).some(isVolatile);

/** Replaces the outermost parts for which `by` has an answer. */
export function rewrite(expression: Expression, by: (part: Expression) => Expression | undefined): Expression {
  const replacement = by(expression);
  if (replacement || expression.kind !== "call") return replacement ?? expression;
  return { ...expression, args: expression.args.map((part) => rewrite(part, by)) };
}

export function substitute(expression: Expression, by: (field: Field) => Expression | undefined): Expression {
  return rewrite(expression, (part) => (part.kind === "field" ? by(part.field) : undefined));
}

const numbers = new WeakMap<Field, number>();
let nextNumber = 0;

/** The same for expressions that compute the same. */
export function identity(expression: Expression): string {
  if (expression.kind === "constant") return expression.sql;
  if (expression.kind === "field") {
    if (!numbers.has(expression.field)) numbers.set(expression.field, nextNumber++);
    return `#${numbers.get(expression.field)}`;
  }
  if (expression.name === "?") return `?${nextNumber++}`;
  const args = expression.args.map(identity);
  return `${expression.name}:${expression.type}(${expression.name === "=" ? args.sort() : args})`;
}

/** The terms of a conjunction, with those that all branches of an OR share taken out of it. */
export function conjuncts(expression: Expression): Expression[] {
  if (isCall(expression, "and")) return argumentsOf(expression).flatMap(conjuncts);
  if (expression.kind === "constant" && expression.value === true) return [];
  if (!isCall(expression, "or")) return [expression];
  const branches = argumentsOf(expression).map(
    (branch) => new Map(conjuncts(branch).map((term) => [identity(term), term])),
  );
  const common = new Map([...(branches[0] ?? [])].filter(([key]) => branches.every((branch) => branch.has(key))));
  const rest = branches.map((branch) => [...branch].filter(([key]) => !common.has(key)).map(([, term]) => term));
  if (rest.some((terms) => terms.length === 0)) return [...common.values()];
  const alternatives = rest.flatMap((terms) => (terms.length > 1 ? call("and", terms, "BOOLEAN") : terms));
  return [...common.values(), call("or", alternatives, "BOOLEAN")];
}

export const COMPARISONS = ["=", "<>", "<", "<=", ">", ">="];
export const ARITHMETIC = ["+", "-", "*", "/", "%"];
const NULL_IF_ANY_IS = new Set([
  ...COMPARISONS,
  ...ARITHMETIC,
  ..."not cast like year month day date_part date_trunc substr substring upper lower abs round length".split(" "),
]);

function isNullWithout(expression: Expression, fields: ReadonlySet<Field>): boolean {
  if (expression.kind !== "call") return expression.kind === "field" && fields.has(expression.field);
  if (isCall(expression, "in", "between"))
    return expression.args.slice(0, 1).some((part) => isNullWithout(part, fields));
  return NULL_IF_ANY_IS.has(expression.name) && expression.args.some((part) => isNullWithout(part, fields));
}

/** No row passes in which all of `fields` are NULL. */
export function rejectsNulls(term: Expression, fields: ReadonlySet<Field>): boolean {
  const args = argumentsOf(term);
  if (isCall(term, "and")) return args.some((part) => rejectsNulls(part, fields));
  if (isCall(term, "or")) return args.every((part) => rejectsNulls(part, fields));
  const [first] = args;
  const tested = first && isCall(term, "not") && isCall(first, "is null") ? argumentsOf(first) : [term];
  return tested.some((part) => isNullWithout(part, fields));
}
