import { sameName } from "../../common/suggest.ts";
import { bindExpression, bindFilter, bindOperands, type Clause, withSubqueries } from "./bind-expression.ts";
import { type BoundPlan, Computed, filter, isOver, resultOf } from "./bound-plan.ts";
import { pullUpCorrelated } from "./decorrelate.ts";
import { storageClause } from "./dialects.ts";
import { call, conjuncts, type Expression, reference, typeOf } from "./expression.ts";
import { apply } from "./functions.ts";
import type { Field } from "./plan.ts";
import { inView, type Source } from "./resolve-tables.ts";
import {
  type Context,
  findColumn,
  type NamedField,
  type Relation,
  renamed,
  type Scope,
  unknownColumn,
} from "./scope.ts";
import { columnNames, type TableSyntax } from "./syntax.ts";
import { unsupported } from "./unreadable.ts";

const named = (fields: Field[]): NamedField[] => fields.map((field) => ({ name: field.name, field }));

const clauseOver = (columns: NamedField[], context: Context): Clause => ({
  context,
  scope: { columns, outer: context.outer },
  joins: [],
});

/** Nothing says how large a table of another catalog is, so it is taken for a dimension. */
export const EXTERNAL_ROWS = 1_000_000;

function bindSource(source: Source, syntax: TableSyntax, context: Context): Relation {
  const { statement } = context;
  if ("view" in source) {
    const name = syntax.qualified_name?.path.at(-1) ?? "";
    const inner = { ...context, statement: source.view, ctes: new Map(), outer: undefined };
    try {
      return renamed(context.bindQuery(source.view.tree, inner), name, source.columns);
    } catch (error) {
      throw inView(name, error);
    }
  }
  if ("external" in source) {
    const fields = columnNames(statement.tree).map((name): Field => ({ name, type: null, from: [], assumed: true }));
    return { node: { kind: "values", fields, rows: EXTERNAL_ROWS }, columns: named(fields) };
  }
  const { table } = source;
  const columns = [...table.columns, ...table.otherColumns.map((other) => ({ name: other, type: null }))];
  const fields = columns.map(
    ({ name, type }): Field => ({ name, type, stored: { table: table.name, column: name }, from: [] }),
  );
  const node: BoundPlan = { kind: "scan", table: table.name, fields, conditions: [] };
  const after = statement.indexAt(syntax.query_location) + 2 * (syntax.qualified_name?.path.length ?? 1) - 1;
  const listed = statement.query.slice(after, after + storageClause(statement.query, after));
  if (listed[0]?.key.startsWith("PARTITION")) node.namedPartitions = listed.filter(({ key }) => key === ",").length + 1;
  return { node, columns: named(fields) };
}

function bindTable(syntax: TableSyntax, context: Context): Relation {
  const name = syntax.qualified_name?.path.at(-1) ?? "";
  const alias = (relation: Relation) => renamed(relation, syntax.alias ?? name, syntax.column_name_alias);
  const source = context.statement.sources.get(syntax);
  if (source) return alias(bindSource(source, syntax, context));
  const cte = context.ctes.get(name.toLowerCase());
  if (!cte) throw unsupported("a recursive CTE");
  return alias(renamed(context.bindQuery(cte.syntax.value.query_node, cte.context), name, cte.syntax.value.aliases));
}

/** The elements of an array, as computed fields of `left`. How many rows that makes is not known. */
function bindUnnest(syntax: TableSyntax, left: Relation, context: Context): Relation {
  const name = syntax.function?.function_name?.toLowerCase() ?? "";
  if (!syntax.function || !/^(unnest|explode)$/.test(name)) throw unsupported(`the table function ${name}()`);
  const clause = clauseOver(left.columns, context);
  const element = call(name, bindOperands(syntax.function, clause));
  const fields = (syntax.column_name_alias ?? [name]).map((column) => ({ ...resultOf(element), name: column }));
  const node: BoundPlan = {
    kind: "compute",
    input: withSubqueries(left.node, clause),
    values: new Map(fields.map((field) => [field, element])),
  };
  return { node, columns: [...left.columns, ...renamed({ node, columns: named(fields) }, syntax.alias).columns] };
}

/** The pairs of columns that `USING` or `NATURAL` equates. */
function sharedColumns(syntax: TableSyntax, left: NamedField[], right: NamedField[]): [NamedField, NamedField][] {
  const common = () => left.filter(({ name, hidden }) => !hidden && right.some((other) => sameName(other.name, name)));
  const names = syntax.ref_type === "NATURAL" ? common().map(({ name }) => name) : (syntax.using_columns ?? []);
  return names.map((name) => {
    const [a, b] = [findColumn(left, name), findColumn(right, name)];
    if (!a || !b) throw unknownColumn([name], a ? right : left);
    return [a, b];
  });
}

function bindJoin(syntax: TableSyntax, context: Context): Relation {
  const { join_type: type = "", ref_type: how = "" } = syntax;
  if (!/^(REGULAR|CROSS|NATURAL)$/.test(how)) throw unsupported(`the ${how} JOIN`);
  const left = bindFrom(syntax.left, context);
  if (syntax.right?.type === "TABLE_FUNCTION") {
    const { node, columns } = bindUnnest(syntax.right, left, context);
    return {
      node: type === "INNER" ? bindFilter(syntax.condition, clauseOver(columns, context))(node) : node,
      columns,
    };
  }
  const lateral: Scope = { columns: left.columns, outer: context.outer };
  const right = bindFrom(syntax.right, { ...context, outer: lateral });
  const decorrelated = lateral.used ? pullUpCorrelated(right.node) : { node: right.node, terms: [] };

  const shared = sharedColumns(syntax, left.columns, right.columns);
  const both = [...left.columns, ...right.columns];
  const clause = clauseOver(both, context);
  const terms: Expression[] = [
    ...decorrelated.terms,
    ...shared.map((pair) =>
      apply(
        "=",
        pair.map(({ field }) => reference(field)),
      ),
    ),
  ];
  let node: BoundPlan;
  if (type === "INNER") {
    node = bindFilter(
      syntax.condition,
      clause,
    )(filter({ kind: "product", inputs: [left.node, decorrelated.node] }, terms));
  } else {
    const kind = (["left", "full", "semi", "anti"] as const).find(
      (name) => name === type.toLowerCase().replace("right", "left"),
    );
    if (!kind) throw unsupported(`the ${type} JOIN`);
    if (syntax.condition) terms.push(...conjuncts(bindExpression(syntax.condition, clause)));
    let [kept, other] = type === "RIGHT" ? [decorrelated.node, left.node] : [left.node, decorrelated.node];
    for (const subquery of clause.joins) {
      const fitsOther = subquery.terms.every((term) =>
        isOver(term, { kind: "product", inputs: [other, subquery.node] }),
      );
      if (fitsOther) other = withSubqueries(other, { joins: [subquery] });
      else kept = withSubqueries(kept, { joins: [subquery] });
    }
    node = { kind: "join", type: kind, left: kept, right: other, terms };
    if (kind === "semi" || kind === "anti") return { node, columns: left.columns };
  }

  const computed = new Computed();
  const merged = shared.map(([a, b]) => {
    if (type !== "FULL") return { name: a.name, field: type === "RIGHT" ? b.field : a.field };
    return { name: a.name, field: computed.field(apply("coalesce", [reference(a.field), reference(b.field)])) };
  });
  const hidden = shared.flat();
  return {
    node: computed.over(node),
    columns: [...merged, ...both.map((column) => (hidden.includes(column) ? { ...column, hidden: true } : column))],
  };
}

export function bindFrom(syntax: TableSyntax | undefined, context: Context): Relation {
  const oneRow: Relation = { node: { kind: "values", fields: [], rows: 1 }, columns: [] };
  if (!syntax || syntax.type === "EMPTY") return oneRow;
  if (syntax.type === "JOIN") return bindJoin(syntax, context);
  context.budget.spend("relations");
  if (syntax.type === "BASE_TABLE") return bindTable(syntax, context);
  if (syntax.type === "TABLE_FUNCTION") return bindUnnest(syntax, oneRow, context);
  if (syntax.subquery)
    return renamed(context.bindQuery(syntax.subquery.node, context), syntax.alias, syntax.column_name_alias);
  if (!syntax.values) throw unsupported(`${syntax.type} in a FROM clause`);
  const clause = clauseOver([], context);
  const fields = (syntax.values[0] ?? []).map(
    (value, at): Field => ({ name: `col${at}`, type: typeOf(bindExpression(value, clause)), from: [] }),
  );
  return renamed(
    { node: { kind: "values", fields, rows: syntax.values.length }, columns: named(fields) },
    syntax.alias,
    syntax.column_name_alias,
  );
}
