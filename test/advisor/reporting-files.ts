import { stringify } from "yaml";
import { distinctCounts, reportingQueries, reportingTables } from "./reporting-workload.ts";

/** The reporting workload as a user would hand it over. */
export function reportingFiles() {
  const create = ({ name, columns }) =>
    `CREATE TABLE ${name} (${columns.map((column) => `\`${column.name}\` ${column.type}`).join(", ")});\n`;
  const figures = ({ name, rows, storedBytes }) => ({
    rows,
    size: `${Math.ceil(storedBytes)} B`,
    columns: Object.fromEntries(
      Object.entries(distinctCounts[name]).map(([column, distinct]) => [
        column,
        { distinct: Math.min(rows, distinct) },
      ]),
    ),
  });
  return {
    "queries.sql": reportingQueries.map(({ name, sql }) => `-- name: ${name}\n${sql};\n`).join("\n"),
    "tables.ddl": reportingTables.map(create).join(""),
    "stats.yaml": stringify({ tables: Object.fromEntries(reportingTables.map((each) => [each.name, figures(each)])) }),
  };
}
