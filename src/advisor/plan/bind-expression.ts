import { type BoundPlan, filter } from "./bound-plan.ts";
import { cast, literal, textConstant } from "./constants.ts";
import { asValue, type Decorrelated, pullUpCorrelated, type SemiJoinKind, semiJoin } from "./decorrelate.ts";
import { TIME_UNIT } from "./dialects.ts";
import { argumentsOf, call, conjuncts, type Expression, isCall, reference, substitute } from "./expression.ts";
import { apply } from "./functions.ts";
import type { Field } from "./plan.ts";
import { type Context, resolve, type Scope, unknownColumn } from "./scope.ts";
import { operands, type Syntax } from "./syntax.ts";
import { Unreadable, unsupported } from "./unreadable.ts";

/** The clause that an expression stands in. */
export interface Clause {
  context: Context;
  scope: Scope;
  /** Subqueries to left-join before the expression can be computed. */
  joins: Decorrelated[];
  /** What a name means as an alias of the select list. It is asked before the columns and, failing those, after. */
  alias?(name: string, first: boolean): Expression | undefined;
  aggregate?(syntax: Syntax): Expression;
  window?(syntax: Syntax): Expression;
  /** Restates an expression over the groups' keys. */
  grouped?(expression: Expression): Expression;
}

const AGGREGATE = new RegExp(
  `^(${String.raw`count count_star count_if sum sum_distinct avg mean min max min_by max_by arg_?min arg_?max any_value first last
  median mode product every bool_and bool_or bit_and bit_or bit_xor std stddev\w* variance\w* var_pop var_samp corr covar_\w+
  regr_\w+ skewness kurtosis ndv approx_\w+ percentile percentile_(approx|cont|disc|union) quantile(_cont|_disc)? \w+_agg listagg list
  group_concat collect_list collect_set multi_distinct_\w+ (bitmap|hll)_union\w* bitmap_intersect histogram retention window_funnel`
    .split(/\s+/)
    .join("|")})$`,
);
const NILADIC =
  /^(current_(date|time|timestamp|user|role|catalog|schema)|session_user|localtime|localtimestamp|sysdate|utc_(date|time|timestamp))$/i;
/** Functions, and the bare words that they take as arguments. */
const KEYWORD_ARGUMENTS: [RegExp, RegExp][] = [
  [/^((timestamp|date|time)_?(add|diff|part|trunc)|(last|next|previous)_day)$/, TIME_UNIT],
  [/^(time|date)_slice$/, /^(floor|ceil)$/i],
  [/^get_format$/, /^(date|time|datetime)$/i],
  [/^convert$/, /^\w+$/],
];
const OPERATORS = new Map(
  Object.entries({
    COMPARE_EQUAL: "=",
    COMPARE_NOTEQUAL: "<>",
    COMPARE_LESSTHAN: "<",
    COMPARE_LESSTHANOREQUALTO: "<=",
    COMPARE_GREATERTHAN: ">",
    COMPARE_GREATERTHANOREQUALTO: ">=",
    COMPARE_NOT_DISTINCT_FROM: "<=>",
    COMPARE_IN: "in",
    COMPARE_BETWEEN: "between",
    CONJUNCTION_AND: "and",
    CONJUNCTION_OR: "or",
    OPERATOR_NOT: "not",
    OPERATOR_IS_NULL: "is null",
    OPERATOR_COALESCE: "coalesce",
    CASE_EXPR: "case",
    GROUPING_FUNCTION: "grouping",
    "~~": "like",
    "~~*": "ilike",
    isnull: "is null",
  }),
);
const NEGATED = new Map(
  Object.entries({
    OPERATOR_IS_NOT_NULL: "is null",
    COMPARE_NOT_IN: "in",
    COMPARE_DISTINCT_FROM: "<=>",
    "!~~": "like",
    "!~~*": "ilike",
  }),
);

const nameOf = (syntax: Syntax) => syntax.function_name?.toLowerCase() ?? syntax.type;

const isAggregate = (syntax: Syntax) =>
  syntax.class === "FUNCTION" &&
  (AGGREGATE.test(nameOf(syntax)) || syntax.distinct === true || syntax.filter !== undefined);

export function hasAggregate(syntax: Syntax): boolean {
  const keys = [...(syntax.partitions ?? []), ...(syntax.orders ?? []).map(({ expression }) => expression)];
  return isAggregate(syntax) || [...operands(syntax), ...keys].some(hasAggregate);
}

function bindName(syntax: Syntax, clause: Clause): Expression {
  const parts = syntax.column_names ?? [];
  const bare = parts.length === 1 ? parts[0] : undefined;
  const inScope = (scope: Scope | undefined): Expression | undefined => {
    const found = scope && resolve(scope, parts);
    if (found?.members.length) return call("member", [reference(found.field), ...found.members.map(textConstant)]);
    return found && reference(found.field);
  };
  const asAlias = (first: boolean) => (bare === undefined ? undefined : clause.alias?.(bare, first));
  let found = asAlias(true) ?? inScope(clause.scope);
  for (let scope = clause.scope.outer; scope && !found; scope = scope.outer) found = inScope(scope);
  if (found && !(found.kind === "field" && found.field.assumed)) return found;
  const aliased = asAlias(false);
  if (aliased) return aliased;
  if (bare !== undefined && NILADIC.test(bare)) return apply(bare.toLowerCase(), []);
  const { sql, strings, query, indexAt } = clause.context.statement;
  const token = query[indexAt(syntax.query_location)]?.token;
  if (bare !== undefined && token && sql[token.start] === '"') {
    strings.add(token);
    return textConstant(bare);
  }
  if (found) return found;
  throw unknownColumn(parts, clause.scope.columns);
}

export function bindOperands(syntax: Syntax, clause: Clause): Expression[] {
  const keywords = KEYWORD_ARGUMENTS.find(([functions]) => functions.test(nameOf(syntax)))?.[1];
  return operands(syntax).flatMap((part, index, all) => {
    const word = part.column_names?.join(".") ?? "";
    // In timestampdiff(DAY, day, …) the first is a unit, even beside a column of that name.
    const mustBeUnit = keywords === TIME_UNIT && index === 0 && all.length === 3;
    if (keywords?.test(word) && (mustBeUnit || !resolve(clause.scope, [word]))) return textConstant(word);
    return part.class === "STAR" ? [] : bindExpression(part, clause);
  });
}

function bindSubquery(syntax: Syntax, clause: Clause): Decorrelated & { output?: Field } {
  const { context, scope } = clause;
  if (!syntax.subquery) throw unsupported("this subquery");
  const relation = context.bindQuery(syntax.subquery.node, { ...context, outer: scope });
  const outputs = relation.columns.map(({ field }) => field);
  const { node, terms } = pullUpCorrelated(relation.node);
  const child = syntax.child && bindExpression(syntax.child, clause);
  let compared: Expression[] = [];
  if (child) compared = isCall(child, "row") ? argumentsOf(child) : [child];
  if (syntax.subquery_type !== "EXISTS" && outputs.length !== Math.max(1, compared.length)) {
    throw new Unreadable(
      `A subquery gives ${outputs.length} columns in place of ${Math.max(1, compared.length)}. Correct its select list.`,
    );
  }
  const operator = OPERATORS.get(syntax.comparison_type ?? "") ?? "=";
  const comparisons = compared.map((side, at) => apply(operator, [side, ...outputs.slice(at, at + 1).map(reference)]));
  const all = [...terms, ...comparisons].map((term) => clause.grouped?.(term) ?? term);
  return { node, terms: all, output: syntax.subquery_type === "SCALAR" ? outputs[0] : undefined };
}

function bindLambda({ lhs, expr }: Syntax, clause: Clause): Expression {
  if (!lhs || !expr) throw unsupported("this lambda");
  // The arrow also reads a member of JSON.
  if (expr.class === "CONSTANT") return call("member", [bindExpression(lhs, clause), bindExpression(expr, clause)]);
  const columns = [lhs, ...operands(lhs)]
    .flatMap((part) => part.column_names ?? [])
    .map((name) => ({ name, field: { name, type: null, from: [] } }));
  const body = bindExpression(expr, { ...clause, scope: { columns, outer: clause.scope } });
  return call("lambda", [
    substitute(body, (field) => (columns.some((column) => column.field === field) ? call("?", []) : undefined)),
  ]);
}

export function bindExpression(syntax: Syntax, clause: Clause): Expression {
  clause.context.budget.spend("parts");
  if (syntax.literal) return literal(syntax.literal);
  if (syntax.class === "PARAMETER") return call("?", []);
  if (syntax.class === "COLUMN_REF") return bindName(syntax, clause);
  if (syntax.class === "LAMBDA") return bindLambda(syntax, clause);
  if (syntax.class === "STAR") throw unsupported("a * or COLUMNS inside an expression");
  if (syntax.class === "CAST" && syntax.child)
    return cast(bindExpression(syntax.child, clause), syntax.type_expr ?? {});
  if (syntax.class === "SUBQUERY") {
    const subquery = bindSubquery(syntax, clause);
    const { right, value } = asValue(subquery, subquery.output);
    clause.joins.push({ node: right, terms: subquery.terms });
    return value;
  }
  const name = nameOf(syntax);
  if (syntax.class === "WINDOW" || isAggregate(syntax)) {
    const bound = syntax.class === "WINDOW" ? clause.window?.(syntax) : clause.aggregate?.(syntax);
    if (!bound) throw new Unreadable(`${name}() is not allowed in that clause. Compute it in a subquery.`);
    return bound;
  }
  const args = bindOperands(syntax, clause);
  const [value, type] = args;
  if (name === "convert" && value && type?.kind === "constant") return cast(value, { type_name: String(type.value) });
  const negated = NEGATED.get(name);
  return negated ? apply("not", [apply(negated, args)]) : apply(OPERATORS.get(name) ?? name, args);
}

/** Joins the subqueries that the clause has met so far. */
export function withSubqueries(input: BoundPlan, { joins }: Pick<Clause, "joins">): BoundPlan {
  return joins
    .splice(0)
    .reduce<BoundPlan>((left, { node, terms }) => ({ kind: "join", type: "left", left, right: node, terms }), input);
}

/** Binds a `WHERE` or `HAVING` now, and applies it when its input is ready. */
export function bindFilter(condition: Syntax | undefined, clause: Clause): (input: BoundPlan) => BoundPlan {
  const semiJoins: [SemiJoinKind, Decorrelated][] = [];
  const terms: Expression[] = [];
  const visit = (syntax: Syntax): void => {
    let inner = syntax;
    let negated = false;
    while (inner.type === "OPERATOR_NOT" && inner.children?.[0]) {
      inner = inner.children[0];
      negated = !negated;
    }
    if (syntax.type === "CONJUNCTION_AND") syntax.children?.forEach(visit);
    else if (inner.class === "SUBQUERY" && inner.subquery_type !== "SCALAR") {
      const origin = negated && inner.comparison_type === "COMPARE_EQUAL" ? "not-in" : undefined;
      semiJoins.push([{ type: negated ? "anti" : "semi", origin }, bindSubquery(inner, clause)]);
    } else {
      const bound = bindExpression(syntax, clause);
      terms.push(...conjuncts(clause.grouped?.(bound) ?? bound));
    }
  };
  if (condition) visit(condition);
  return (input) =>
    filter(
      semiJoins.reduce((left, [kind, subquery]) => semiJoin(kind, left, subquery), withSubqueries(input, clause)),
      terms,
    );
}
