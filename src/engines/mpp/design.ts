import { formatList } from "../../common/format.ts";
import type { TableLayout } from "../../common/table.ts";
import type { LayoutDesign, LayoutRequest } from "../engine.ts";
import { DEFINITION_IGNORED } from "../rewrite.ts";
import type { Settings } from "../settings.ts";
import { createDatabase, setStatement, useDatabase } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { ROW_COLUMN, renameInQuery, renamesFor, renameTable, storedName } from "./names.ts";
import { ownStatement } from "./own-statement.ts";
import { statisticsColumns } from "./statistics-columns.ts";
import { insertStatement, tableStatements } from "./table-sql.ts";

/** What no layout may change: they would fake a result, or slow the timed runs. */
export const switchedOff = (flavor: Flavor): string[] => [...flavor.resultCaches, "enable_profile"];

/** An `INSERT` ends after four hours by default, and unless it is strict it drops the rows that do not fit. */
const FILLING: Settings = { insert_timeout: 86_400, enable_insert_strict: true };
const UNNUMBERED = `In a table that is filled on the server, ${ROW_COLUMN} is 0 throughout, so rows are stored as they arrive.`;

/** `own` must all be accepted. One of `ours` that a version lacks is passed over. */
export function sessionSettings(flavor: Flavor, layout: LayoutRequest): { ours: Settings; own: Settings } {
  const off = switchedOff(flavor);
  const own = Object.entries(layout.settings)
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !off.includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const renames = renamesFor(layout.tables);
  return {
    ours: {
      ...Object.fromEntries(off.map((name) => [name, false])),
      // The server's own zone would change what a query answers.
      time_zone: "+00:00",
      ...flavor.limits,
      ...flavor.workarounds?.(layout.version),
      ...(layout.fills && FILLING),
      ...flavor.needs?.(layout.tables.map((table) => renameTable(table, renames))),
    },
    own: Object.fromEntries(own),
  };
}

/** Takes a table under its stored names. With `select`, the last statement fills it. */
export function designTable(flavor: Flavor, layout: LayoutRequest, given: TableLayout, select?: string) {
  const own = ownStatement(flavor, given);
  // The definition has the key model, and the keys that the layout leaves open.
  const ownHash = own?.model === "aggregate" ? undefined : own?.key;
  const table = own
    ? { ...given, primaryKey: undefined, hash: given.hash ?? ownHash, sort: given.sort ?? own.sort }
    : given;
  const shape = flavor.shape(table, layout.version);
  if ("unsupported" in shape) return { statements: [], adaptations: [], unsupported: shape.unsupported };
  const statements = tableStatements(flavor, layout, table, shape, own);
  const adaptations = [...shape.adaptations, ...(table.definition && !own ? [DEFINITION_IGNORED] : [])];
  if (select === undefined) return { statements, adaptations };
  return {
    statements: [...statements, insertStatement(table, shape, select, own)],
    adaptations: [...adaptations, ...(shape.leading.includes(ROW_COLUMN) ? [UNNUMBERED] : [])],
  };
}

/** Takes a table under its stored names. */
export function analyzeStatement(flavor: Flavor, layout: LayoutRequest, table: TableLayout): string {
  const renames = renamesFor(layout.tables);
  const queries = layout.queries?.map((sql) => renameInQuery(sql, renames));
  return flavor.analyzeStatement(storedName(table), statisticsColumns(table, queries));
}

export function design(flavor: Flavor, layout: LayoutRequest): LayoutDesign {
  const renames = renamesFor(layout.tables);
  const tables = layout.tables.map((table) => renameTable(table, renames));
  const designs = tables.map((table, index) => designTable(flavor, layout, table, layout.fills?.[index]));
  const oddSetting = Object.keys(layout.settings).find((name) => !/^[a-z_]\w*$/i.test(name));
  const unsupported =
    oddSetting === undefined
      ? designs.find((each) => each.unsupported)?.unsupported
      : `"${oddSetting}" is not the name of a session variable. Correct it under settings.${flavor.name}.`;
  if (unsupported) return { ...layout, statements: [], adaptations: [], unsupported };

  const { ours, own } = sessionSettings(flavor, layout);
  const ignored = Object.keys(layout.settings).filter((name) => switchedOff(flavor).includes(name.toLowerCase()));
  const renamed = [...renames].map(([name, stored]) => `"${name}" is ${stored}`);
  return {
    ...layout,
    statements: [
      createDatabase(layout.database),
      useDatabase(layout.database),
      ...[...Object.entries(ours), ...Object.entries(own)].map(([name, value]) => setStatement(name, value)),
      ...designs.flatMap((each) => each.statements),
      ...(layout.transient ? [] : tables.map((table) => analyzeStatement(flavor, layout, table))),
    ],
    adaptations: [
      ...new Set(designs.flatMap((each) => each.adaptations)),
      ...ignored.map((name) => `The setting ${name} is not applied: it stays off while queries are timed.`),
      ...(renamed.length > 0
        ? [`Names that ${flavor.title} may refuse are replaced, in the queries too: ${formatList(renamed)}.`]
        : []),
    ],
  };
}
