// Everything in recorded/ is the output of Doris at commit 82bd980a6a, with 1 FE and 3 BEs.
// For plans/, exchanges.yaml, colocation-groups.tsv and unreported-profile.txt the BEs were mocks that hold no rows.
// The FE was told the row counts and column statistics of the data, which for the retail tables are those of scale 1.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Each query's plans on each layout, by the cores of a BE. The plan for 16 is stored only where its joins differ. */
export function recordedPlans(folder) {
  return readdirSync(folder).flatMap((layout) => {
    const pathOf = (file) => join(folder, layout, file);
    const { settings, tables, queries } = JSON.parse(readFileSync(pathOf("layout.json"), "utf8"));
    return Object.entries(queries).map(([query, { sql, tables: names }]) => {
      const [few, many] = [2, 16].map((cores) => pathOf(`${query}.${cores}-cores.txt`));
      const plans = { 2: readFileSync(few, "utf8"), 16: readFileSync(existsSync(many) ? many : few, "utf8") };
      return { layout, query, sql, settings, tables: tables.filter(({ name }) => names.includes(name)), plans };
    });
  });
}
