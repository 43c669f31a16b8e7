import { formatCount, plural } from "../../common/format.ts";
import { findByName } from "../../common/suggest.ts";
import type { DeclaredTable } from "../../engines/ddl/read-ddl.ts";
import { tablesMentioned } from "../../engines/ddl/view-columns.ts";
import { namedDeclarations, splitColumns, withDeclaredLayout } from "./declared-layout.ts";
import { countPartitions } from "./partition-count.ts";
import { statedTables } from "./stated-tables.ts";
import { readStatistics, type StatedFigures } from "./statistics-file.ts";
import { withUniqueNames } from "./table-name.ts";
import type { OpenTables, TablesRequest } from "./table-source.ts";
import { PLAIN_TABLE } from "./tables.ts";

/** From the largest table that a materialized view reads: at most its rows, or a row for each group. */
function figuresOfView(view: DeclaredTable, source: DeclaredTable, figures: StatedFigures): StatedFigures {
  const shared = Object.entries(figures.statistics).filter(([name]) => findByName(view.columns, name));
  const counts = view.columns.flatMap(({ name, type }) =>
    type ? (figures.statistics[name]?.distinct ?? figures.rows) : [],
  );
  const groups = counts.reduce((product, count) => product * count, 1);
  const isGrouped = counts.length > 0 && /\bGROUP\s+BY\b/i.test(view.query ?? "");
  const rows = isGrouped ? Math.min(figures.rows, groups) : figures.rows;
  const share = (rows * view.columns.length) / (figures.rows * source.columns.length) || 0;
  return { rows, storedBytes: Math.round(figures.storedBytes * share), statistics: Object.fromEntries(shared) };
}

/** Tables whose rows cannot be seen. */
export async function ddlTables(all: DeclaredTable[], stats: string, request: TablesRequest): Promise<OpenTables> {
  const notes = ["Skew is unchecked and sort keys are not measured, because only statistics were given."];
  const declared = namedDeclarations(all, request.names);
  const sourcesOf = ({ query }: DeclaredTable) =>
    tablesMentioned(query ?? "", all).filter((table) => table.query === undefined);
  const stated = readStatistics(stats, declared, all, sourcesOf);

  function estimate(view: DeclaredTable) {
    const bytes = (table: DeclaredTable) => stated.get(table)?.storedBytes ?? -1;
    const source = sourcesOf(view).reduce((a, b) => (bytes(b) > bytes(a) ? b : a));
    const figures = figuresOfView(view, source, stated.get(source) as StatedFigures);
    notes.push(
      `${view.name} has no figures, so its ${formatCount(figures.rows)} rows are a guess from those of ${source.name}, and it gets no advice. Add it to the statistics.`,
    );
    return { ...figures, fixed: `${view.name} has no figures in the statistics file.` };
  }

  const list = declared.map((table) => {
    const { catalog, database, name, columns } = table;
    const plain = { ...PLAIN_TABLE, ...(catalog && { catalog }), database, name, ...splitColumns(columns) };
    const { partitions, ...figures } = stated.get(table) ?? estimate(table);
    return withDeclaredLayout({ ...plain, ...figures, partitions: partitions ?? 1 }, table, notes);
  });
  const tables = statedTables(`${plural(list.length, "table")} from DDL and statistics`, withUniqueNames(list));
  const uncounted = tables.list.filter((table) => !stated.get(table.declared as DeclaredTable)?.partitions);
  await countPartitions({ ...tables, list: uncounted }, notes);
  return { ...tables, scenarioData: null, notes, [Symbol.asyncDispose]: async () => {} };
}
