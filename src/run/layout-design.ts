import { digest } from "../common/digest.ts";
import { formatList } from "../common/format.ts";
import type { Engine, LayoutDesign } from "../engines/engine.ts";
import { type Layout, type Scenario, sqlFor } from "../scenario/scenario.ts";
import { copyRequest, fillSql, fromServer } from "./source-copy.ts";

const SHOWN_DATABASE = "layoutbench";

export function designLayout(
  engine: Engine,
  layout: Layout,
  database = SHOWN_DATABASE,
  version?: string,
  copy?: string,
): LayoutDesign {
  const { tables } = layout;
  const fills = fromServer(tables).map((table) => fillSql(table, engine.dialect, copy));
  const settings = layout.settings[engine.name] ?? {};
  const request = { database, tables, settings, version, ...(fills.length > 0 && { fills }) };
  if (layout.engines?.includes(engine.name) !== false) return engine.design(request);
  return {
    ...request,
    statements: [],
    adaptations: [],
    unsupported: `Only ${formatList(layout.engines)} can show this.`,
  };
}

export function supportedLayouts(engine: Engine, layouts: readonly Layout[]): Layout[] {
  return layouts.filter((layout) => !designLayout(engine, layout).unsupported);
}

/** Equal for two layouts when the engine gets the same statements, rows and queries for both. */
export function physicalIdentity(engine: Engine, layout: Layout, { queries }: Scenario): string {
  return digest([
    designLayout(engine, layout).statements,
    layout.tables.map(({ derived }) => derived),
    queries.map((query) => sqlFor(query, engine, layout.name)),
  ]);
}

export const comment = (text: string): string => text.replace(/^/gm, "-- ");

/** A layout's statements as a script, with what the engine does differently as comments. */
export function ddlScript(layout: Layout, design: LayoutDesign): string {
  const derived = layout.tables.flatMap(({ name, derived }) =>
    derived.map(([column, expression]) => `${name}.${column} is loaded as: ${expression}`),
  );
  const body = design.unsupported
    ? [comment(`Unsupported: ${design.unsupported}`)]
    : design.statements.map((sql) => `${sql};`);
  return `${[...[`Layout: ${layout.name}`, ...design.adaptations, ...derived].map(comment), ...body].join("\n")}\n`;
}

/** What is sent before any layout, when the tables are on the cluster. */
export function copyStatements(engine: Engine, { layouts }: Scenario): string[] {
  const tables = fromServer(layouts[0]?.tables ?? []);
  return tables.length > 0 ? engine.design(copyRequest(tables, engine.dialect)).statements : [];
}

export const copyScript = (statements: string[]): string =>
  `${[comment("The copy from which every layout is filled"), ...statements.map((sql) => `${sql};`)].join("\n")}\n`;
