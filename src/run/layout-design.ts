import { digest } from "../common/digest.ts";
import { formatList } from "../common/format.ts";
import type { Engine, EngineRequest, LayoutDesign, LayoutRequest } from "../engines/engine.ts";
import { type Layout, type Query, type Scenario, sqlFor } from "../scenario/scenario.ts";
import { copyRequest, fillSql, fromServer } from "./source-copy.ts";

const SHOWN_DATABASE = "layoutbench";

/** What a design depends on beside the layout. Every `Target` is one. */
export interface DesignTarget {
  engine: Engine;
  /** From `--engine`. They win over the scenario's. */
  settings: Record<string, string>;
  request: Pick<EngineRequest, "nodes">;
}

export function designOn({ engine, settings, request }: DesignTarget, layout: LayoutRequest): LayoutDesign {
  return engine.design({ ...layout, nodes: request.nodes, settings: { ...layout.settings, ...settings } });
}

interface DesignOptions {
  database?: string;
  version?: string;
  /** The database that holds the copy of the user's tables. */
  copy?: string;
  /** All that will run on the layout, where that is known. */
  queries?: readonly Query[];
}

export function designLayout(target: DesignTarget, layout: Layout, options: DesignOptions = {}): LayoutDesign {
  const { database = SHOWN_DATABASE, version, copy } = options;
  const { engine } = target;
  const { tables } = layout;
  const fills = fromServer(tables).map((table) => fillSql(table, engine.dialect, copy));
  const settings = layout.settings[engine.name] ?? {};
  const queries = options.queries?.map((query) => sqlFor(query, engine, layout.name));
  const request = { database, tables, settings, version, queries, ...(fills.length > 0 && { fills }) };
  if (layout.engines?.includes(engine.name) !== false) return designOn(target, request);
  return {
    ...request,
    statements: [],
    adaptations: [],
    unsupported: `The scenario limits this layout to ${formatList(layout.engines)}.`,
  };
}

export function supportedLayouts(target: DesignTarget, layouts: readonly Layout[]): Layout[] {
  return layouts.filter((layout) => !designLayout(target, layout).unsupported);
}

/** Equal for two layouts when the engine gets the same statements, rows and queries for both. */
export function physicalIdentity(target: DesignTarget, layout: Layout, { queries }: Scenario): string {
  return digest([
    designLayout(target, layout).statements,
    layout.tables.map(({ derived }) => derived),
    queries.map((query) => sqlFor(query, target.engine, layout.name)),
  ]);
}

const dashed = (text: string) => text.replace(/^/gm, "-- ");

/**
 * Comments for the statement that follows. `mysql --comments` sends a `--` line that begins a statement on its own,
 * which StarRocks refuses, so a block comment comes first. Users' text belongs in `lines`: it could end that block.
 */
export const comments = (title: string, lines: string[]): string => [`/* ${title} */`, ...lines.map(dashed)].join("\n");

/** A layout's statements as a script, with what the engine does differently as comments. */
export function ddlScript(layout: Layout, design: LayoutDesign): string {
  const derived = layout.tables.flatMap(({ name, derived }) =>
    derived.map(([column, expression]) => `${name}.${column} is loaded as: ${expression}`),
  );
  const body = design.unsupported
    ? [dashed(`Unsupported: ${design.unsupported}`)]
    : design.statements.map((sql) => `${sql};`);
  const heading = comments("layoutbench", [`Layout: ${layout.name}`, ...design.adaptations, ...derived]);
  return `${[heading, ...body].join("\n")}\n`;
}

/** What is sent before any layout, when the tables are on the cluster. */
export function copyStatements(target: DesignTarget, { layouts }: Scenario): string[] {
  const tables = fromServer(layouts[0]?.tables ?? []);
  return tables.length > 0 ? designOn(target, copyRequest(tables, target.engine.dialect)).statements : [];
}

export const copyScript = (statements: string[]): string =>
  `${[comments("The copy from which every layout is filled", []), ...statements.map((sql) => `${sql};`)].join("\n")}\n`;
