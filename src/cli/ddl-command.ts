import type { Command } from "commander";
import { cacheFolder } from "../common/cache.ts";
import { type Context, printResult } from "./context.ts";
import { command, DEFAULT_SEED, layoutOption, nodesOption, scaleOption } from "./options.ts";

interface DdlOptions {
  engine: string;
  scale: number;
  layout?: string[];
  url?: string;
  nodes?: number;
  json?: boolean;
}

async function ddlAction(context: Context, name: string, options: DdlOptions): Promise<void> {
  const { parseEngine } = await import("../engines/choose-engine.ts");
  const { copyScript, copyStatements, ddlScript, designLayout } = await import("../run/layout-design.ts");
  const { loadScenario } = await import("../scenario/load-scenario.ts");
  const { findScenario } = await import("../scenario/shipped.ts");
  const { serverAccess } = await import("./server-access.ts");
  const { engine, settings } = parseEngine(options.engine);
  const target = { engine, settings, request: { nodes: options.nodes ?? engine.defaultNodes } };
  using access = serverAccess(context, { names: [engine.name], urls: options.url ? [options.url] : [] });
  const { scenario } = await loadScenario(findScenario(name), {
    scale: options.scale,
    seed: DEFAULT_SEED,
    layouts: options.layout,
    cacheFolder: cacheFolder(context.env),
    server: { open: access.open, mayScan: true },
  });
  const designs = scenario.layouts.map((layout) => ({
    layout,
    design: designLayout(target, layout, { queries: scenario.queries }),
  }));
  const layouts = designs.map(({ layout, design: { statements, adaptations, unsupported = null } }) => ({
    name: layout.name,
    statements,
    adaptations,
    unsupported,
  }));
  const copy = copyStatements(target, scenario);
  // An unsupported layout is only a comment, and StarRocks refuses a comment that no statement follows.
  const scripts = [
    ...designs.filter(({ design }) => design.unsupported),
    ...designs.filter(({ design }) => !design.unsupported),
  ].map(({ layout, design }) => ddlScript(layout, design));
  if (copy.length > 0) scripts.unshift(copyScript(copy));
  printResult(context, options, { engine: engine.name, ...(copy.length > 0 && { copy }), layouts }, () =>
    scripts.join("\n"),
  );
}

export function ddlCommand(context: Context): Command {
  return command("ddl", "print the statements that a run would send; needs no engine", "return-rate --engine spark")
    .argument("<SCENARIO>", "a shipped scenario's name or a path")
    .requiredOption("--engine <NAME>", "whose SQL to print")
    .option("--url <URL>", "for dataset.tables: the cluster that has them, which is only read")
    .addOption(nodesOption("data nodes, for an engine whose statements depend on them"))
    .addOption(layoutOption())
    .addOption(scaleOption())
    .action((name, options) => ddlAction(context, name, options));
}
