import { sameName } from "../../common/suggest.ts";
import { atOrdinal, bindSelect, limited, orderOf } from "./bind-select.ts";
import { type BoundPlan, distinct } from "./bound-plan.ts";
import { reference } from "./expression.ts";
import { apply } from "./functions.ts";
import type { Field } from "./plan.ts";
import type { Context, Relation } from "./scope.ts";
import type { QuerySyntax } from "./syntax.ts";
import { Unreadable, unsupported } from "./unreadable.ts";

const fieldsIn = ({ columns }: Relation) => columns.map(({ field }) => field);

/** The operands of a chain of unions, as far as one union can stand for them all. */
function branches(query: QuerySyntax, all: boolean): QuerySyntax[] {
  return (query.children ?? []).flatMap((child) => {
    const merges = query.setop_type === "UNION" && child.setop_type === "UNION" && (child.setop_all || !all);
    return merges && !child.modifiers && !child.cte_map?.map ? branches(child, all) : child;
  });
}

function combine({ setop_type: type, setop_all: all }: QuerySyntax, first: Relation, others: Relation[]): Relation {
  let node: BoundPlan = first.node;
  let { columns } = first;
  const atIndex = (relations: Relation[], index: number) =>
    relations.flatMap((relation) => relation.columns[index]?.field ?? []);
  if (type === "UNION") {
    columns = columns.map(({ name }, index) => {
      const from = atIndex([first, ...others], index);
      return { name, field: { name, type: from.find((field) => field.type)?.type ?? null, from } satisfies Field };
    });
    node = {
      kind: "union",
      inputs: [first, ...others].map((input) => input.node),
      fields: fieldsIn({ node, columns }),
    };
  } else {
    for (const other of others) {
      const terms = columns.map((_, index) => apply("<=>", atIndex([first, other], index).map(reference)));
      const joinType = type === "EXCEPT" ? "anti" : "semi";
      node = { kind: "join", type: joinType, origin: "set-operation", left: node, right: other.node, terms };
    }
  }
  return { node: all ? node : distinct(node, fieldsIn({ node, columns })), columns };
}

function bindSetOperation(query: QuerySyntax, context: Context): Relation {
  if (query.setop_type === "UNION_BY_NAME") throw unsupported("UNION BY NAME");
  const [first, ...others] = branches(query, query.setop_all ?? false).map((branch) => bindQuery(branch, context));
  if (!first || others.some(({ columns }) => columns.length !== first.columns.length)) {
    throw new Unreadable(`The sides of a ${query.setop_type} have different numbers of columns. Make them agree.`);
  }
  const { node, columns } = combine(query, first, others);
  const order = orderOf(query).flatMap((syntax) => {
    const column =
      atOrdinal(syntax, columns) ?? columns.find(({ name }) => sameName(name, syntax.column_names?.at(-1)));
    return column?.field ?? [];
  });
  return { node: limited(node, query, order), columns };
}

export function bindQuery(query: QuerySyntax, outer: Context): Relation {
  outer.budget.spend("parts", 10);
  let context = outer;
  for (const syntax of query.cte_map?.map ?? []) {
    context = { ...context, ctes: new Map(context.ctes).set(syntax.key.toLowerCase(), { syntax, context }) };
  }
  if (query.type === "SELECT_NODE") return bindSelect(query, context);
  if (query.type === "SET_OPERATION_NODE") return bindSetOperation(query, context);
  throw unsupported(query.type === "RECURSIVE_CTE_NODE" ? "a recursive CTE" : "a statement that writes inside a query");
}
