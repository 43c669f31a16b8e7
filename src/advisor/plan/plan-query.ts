import { findByName, sameName } from "../../common/suggest.ts";
import type { Session } from "../../workload/session.ts";
import { findTable, qualify } from "../tables/table-name.ts";
import type { KnownTable, KnownView } from "../tables/tables.ts";
import { bindQuery } from "./bind-query.ts";
import { checkDecorrelated } from "./decorrelate.ts";
import type { QueryPlan } from "./plan.ts";
import { pushDown } from "./push-down.ts";
import { Resolver } from "./resolve-tables.ts";
import { type NamedField, unknownColumn } from "./scope.ts";
import { selectText } from "./select-text.ts";
import type { WriteTarget } from "./statement.ts";
import { Budget, NoKnownTable, tooLarge, Unreadable } from "./unreadable.ts";

type Known = readonly (KnownTable | KnownView)[];

/** Where a statement ran, and when, in milliseconds since 1970. */
type Origin = Partial<Session> & { now?: number };

function checkTables({ tables, external, unknown }: Resolver, writesKnown: boolean): void {
  const listed = (names: Set<string>) =>
    [...names]
      .slice(0, 5)
      .map((name) => `"${name}"`)
      .join(", ");
  if (tables.size === 0 && !writesKnown) {
    if (unknown.size === 0 && external.size > 0) {
      throw new NoKnownTable(
        `It reads only ${listed(external)}, in another catalog or database than the known tables. If it should count, give its CREATE TABLE under that full name.`,
      );
    }
    const only = unknown.size > 0 ? `, only ${listed(unknown)}` : "";
    throw new NoKnownTable(`It reads no known table${only}. If it should count, add its tables and views.`);
  }
  if (unknown.size > 0) {
    throw new Unreadable(`It reads ${listed(unknown)}, which is not among the known tables. Add the table or view.`);
  }
}

function targetOf(written: WriteTarget, table: KnownTable, output: NamedField[]): QueryPlan["target"] {
  const all = [...table.columns, ...table.otherColumns.map((name) => ({ name }))];
  const unfixed = all.filter(({ name }) => !written.fixed.some((fixed) => sameName(fixed, name)));
  const names = written.columns ?? (written.creates ? output : unfixed).map(({ name }) => name);
  if (names.length < output.length || (written.columns && names.length > output.length)) {
    throw new Unreadable(
      `It writes ${output.length} values to ${names.length} columns of "${table.name}". Make them agree.`,
    );
  }
  const columns = names.slice(0, output.length).map((name, index) => {
    const column = findByName(all, name) ?? (written.creates ? all[index] : undefined);
    if (!column) throw unknownColumn([name], all);
    return column.name;
  });
  return { table: table.name, columns };
}

async function plan(sql: string, known: Known, { now = Date.now(), ...session }: Origin): Promise<QueryPlan> {
  const budget = new Budget();
  const resolver = new Resolver(known, budget, now);
  const statement = await resolver.resolve(sql, session);
  const { written } = statement;
  const tables = known.filter((each): each is KnownTable => !("sql" in each));
  const target = written ? findTable(qualify(written.name, session), tables) : undefined;
  checkTables(resolver, target !== undefined);
  const { node, columns } = bindQuery(statement.tree, { statement, ctes: new Map(), budget, bindQuery });
  checkDecorrelated(node);
  const databases = [session, ...known].flatMap(({ database }) => database ?? []);
  return {
    root: pushDown(node, [], budget),
    output: columns.map(({ field }) => field),
    ...(written && target && { target: targetOf(written, target, columns) }),
    writes: written !== null,
    external: [...resolver.external],
    select: selectText(statement, databases),
  };
}

/** Throws `Unreadable`, or its subclass `NoKnownTable`. */
export async function planQuery(sql: string, known: Known, origin: Origin | null): Promise<QueryPlan> {
  try {
    return await plan(sql, known, origin ?? {});
  } catch (error) {
    const overflowed = error instanceof RangeError && error.message.includes("call stack");
    throw overflowed ? tooLarge("its parts are chained too deeply") : error;
  }
}
