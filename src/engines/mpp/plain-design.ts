import { isFloat, type TableLayout } from "../../common/table.ts";
import type { PlainDesign, PlainTable } from "../engine.ts";
import { columnList, createDatabase, identifier, setStatement } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { createTable } from "./table-sql.ts";

/** To keep rows in source order, as a run does, is of no use in a warehouse. */
function sorted(table: TableLayout): TableLayout {
  if (table.primaryKey || table.sort?.length) return table;
  return { ...table, sort: table.columns.flatMap(({ name, type }) => (isFloat(type) ? [] : name)).slice(0, 1) };
}

function plainTable(flavor: Flavor, database: string, { select, replicas, ...given }: PlainTable): PlainDesign {
  const table = sorted({ ...given, replicas: replicas ?? 1 });
  const shape = flavor.shape(table, undefined);
  if ("unsupported" in shape) return { statements: [], adaptations: [`Left out: ${shape.unsupported}`] };
  // With its database, so that after a failed statement no other can reach the user's table of that name.
  const name = `${identifier(database)}.${identifier(table.name)}`;
  const names = table.columns.map((column) => column.name);
  return {
    statements: [
      createTable(flavor, table, shape, { name, replicas, group: table.colocate }),
      `INSERT INTO ${name} ${columnList(names)}\n${select}`,
    ],
    adaptations: [
      ...shape.adaptations,
      ...(table.sort === given.sort ? [] : [`${table.name} has no advised order, and is sorted by ${table.sort}.`]),
      ...(shape.leading.every((column, index) => column === names[index])
        ? []
        : [`Key columns move to the front of ${table.name}. Check loads and SELECT * that go by position.`]),
    ],
  };
}

export function plainDesign(flavor: Flavor, database: string, tables: PlainTable[]): PlainDesign {
  const designs = tables.map((table) => plainTable(flavor, database, table));
  const needs = flavor.needs?.(tables.map((table) => ({ ...table, replicas: 1 }))) ?? {};
  return {
    statements: [
      ...Object.entries(needs).map(([name, value]) => setStatement(name, value)),
      createDatabase(database),
      ...designs.flatMap(({ statements }) => statements),
    ],
    adaptations: [...new Set(designs.flatMap(({ adaptations }) => adaptations))],
  };
}
