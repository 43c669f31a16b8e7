import { unique } from "../../common/lists.ts";
import { sameName } from "../../common/suggest.ts";
import { bindExpression, bindFilter, type Clause, hasAggregate, withSubqueries } from "./bind-expression.ts";
import { bindFrom } from "./bind-from.ts";
import { type BoundPlan, Computed, distinct, filter, produced } from "./bound-plan.ts";
import { conjuncts, type Expression, reference, sizeOf } from "./expression.ts";
import { Grouping, Windows } from "./grouping.ts";
import type { Field } from "./plan.ts";
import type { Context, NamedField, Relation } from "./scope.ts";
import type { QuerySyntax, Syntax } from "./syntax.ts";
import { Unreadable, unsupported } from "./unreadable.ts";

/** An entry of the select list, with stars written out. */
type Item = { name?: string } & ({ syntax: Syntax } | { field: Field });

function expand(syntax: Syntax, columns: NamedField[]): Item[] {
  if (syntax.class !== "STAR") return [{ name: syntax.alias ?? syntax.column_names?.at(-1), syntax }];
  if (syntax.columns || syntax.expr || syntax.rename_list || syntax.qualified_exclude_list)
    throw unsupported("this form of *");
  const { relation_name: relation, exclude_list = [], replace_list = [] } = syntax;
  const chosen = columns.filter((column) => (relation ? sameName(column.relation, relation) : !column.hidden));
  if (chosen.length === 0)
    throw new Unreadable(`${relation ? `${relation}.` : ""}* names no table of the FROM clause. Correct it.`);
  return chosen
    .filter(({ name }) => !exclude_list.some((excluded) => sameName(excluded, name)))
    .map(({ name, field }) => {
      const replacement = replace_list.find(({ key }) => sameName(key, name));
      return replacement ? { name, syntax: replacement.value } : { name, field };
    });
}

export function atOrdinal<T>(syntax: Syntax, items: T[]): T | undefined {
  if (syntax.literal?.kind !== "INTEGER") return undefined;
  const item = items[Number(syntax.literal.text) - 1];
  if (!item) throw new Unreadable(`The select list has no position ${syntax.literal.text}. Use 1 to ${items.length}.`);
  return item;
}

export const orderOf = ({ modifiers = [] }: QuerySyntax): Syntax[] =>
  modifiers.flatMap(({ orders = [] }) => orders.map(({ expression }) => expression));

export function limited(input: BoundPlan, { modifiers = [] }: QuerySyntax, order: Field[]): BoundPlan {
  const { limit, offset } = modifiers.find(({ type }) => type === "LIMIT_MODIFIER") ?? {};
  const rows = Number(limit?.literal?.text) + (Number(offset?.literal?.text) || 0);
  return rows >= 0 ? { kind: "limit", input, order: unique(order), rows } : input;
}

export function bindSelect(query: QuerySyntax, context: Context): Relation {
  const source = bindFrom(query.from_table, context);
  const items = (query.select_list ?? []).flatMap((syntax) => expand(syntax, source.columns));
  context.budget.spend("parts", items.length);
  const scope = { columns: source.columns, outer: context.outer };

  const binding = new Set<Item>();
  const bindItem = (item: Item, clause: Clause): Expression => {
    if ("field" in item) return reference(item.field);
    binding.add(item);
    const bound = bindExpression(item.syntax, clause);
    binding.delete(item);
    return bound;
  };
  const aliased = (name: string) => items.find((item) => sameName(item.name, name) && !binding.has(item));
  const aliases =
    (value: (item: Item) => Expression, comesFirst: (name: string) => boolean): Clause["alias"] =>
    (name, first) => {
      const item = !first || comesFirst(name) ? aliased(name) : undefined;
      const bound = item && value(item);
      if (bound) context.budget.spend("parts", sizeOf(bound));
      return bound;
    };

  const rows: Clause = {
    context,
    scope,
    joins: [],
    alias: aliases(
      (item) => bindItem(item, rows),
      () => false,
    ),
  };
  const filtered = bindFilter(query.where_clause, rows)(source.node);

  const aggregates = (item: Item) => "syntax" in item && hasAggregate(item.syntax);
  const byAll = query.aggregate_handling === "FORCE_AGGREGATES";
  const keyItems = byAll
    ? items.filter((item) => !aggregates(item) && !("syntax" in item && item.syntax.class === "WINDOW"))
    : (query.group_expressions ?? []).map((syntax) => atOrdinal(syntax, items) ?? { syntax });
  const order = orderOf(query).filter((syntax) => syntax.class !== "STAR");
  const isGrouped =
    byAll ||
    query.group_sets ||
    keyItems.length > 0 ||
    items.some(aggregates) ||
    [query.having ?? [], order].flat().some(hasAggregate);
  const keys = keyItems.map((item) => bindItem(item, rows));
  const grouping = isGrouped ? new Grouping(source.node, keys, query.group_sets) : undefined;
  const grouped = (expression: Expression) => grouping?.restate(expression) ?? expression;

  const windows = new Windows();
  const values = new Map(keyItems.map((item, index) => [item, keys[index]]));
  const itemValue = (item: Item): Expression => {
    const value = grouped(values.get(item) ?? bindItem(item, list));
    values.set(item, value);
    return value;
  };
  const list: Clause = {
    context,
    scope,
    joins: [],
    grouped,
    alias: aliases(itemValue, () => false),
    aggregate: grouping && ((syntax) => grouping.aggregate(syntax, rows)),
    window: (syntax) => windows.add(syntax, list),
  };
  const outputs = items.map(itemValue);

  const isColumn = (name: string, test: (field: Field) => boolean) =>
    source.columns.some((column) => sameName(column.name, name) && test(column.field));
  const having = bindFilter(query.having, {
    ...list,
    window: undefined,
    alias: aliases(itemValue, (name) => !isColumn(name, (field) => grouping?.keys.includes(field) ?? false)),
  });
  const late: Clause = { ...list, alias: aliases(itemValue, () => true) };
  const bindLate = (syntax: Syntax) => atOrdinal(syntax, outputs) ?? grouped(bindExpression(syntax, late));
  const qualify = query.qualify ? conjuncts(grouped(bindExpression(query.qualify, list))) : [];
  const distinctness = query.modifiers?.find(({ type }) => type === "DISTINCT_MODIFIER");

  const computed = new Computed();
  const columns = outputs.map((value, index): NamedField => {
    const field = computed.field(value);
    return { name: items[index]?.name ?? field.name, field };
  });
  const orderFields = order.map((syntax) => computed.field(bindLate(syntax)));
  const distinctOn = distinctness?.distinct_on_targets?.map((syntax) => computed.field(bindLate(syntax)));

  let node = withSubqueries(filtered, rows);
  node = computed.over(filter(windows.over(having(grouping?.over(node) ?? node)), qualify));
  if (distinctOn) {
    const first: Field = { name: "first of its group", type: "BOOLEAN", from: [] };
    node = filter(
      { kind: "window", input: node, keys: unique(distinctOn), order: unique(orderFields), results: [first] },
      [reference(first)],
    );
  } else if (distinctness)
    node = distinct(
      node,
      columns.map(({ field }) => field),
    );
  const available = produced(node);
  return {
    node: limited(
      node,
      query,
      orderFields.filter((field) => available.has(field)),
    ),
    columns,
  };
}
