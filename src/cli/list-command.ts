import type { Command } from "commander";
import { type Context, printResult } from "./context.ts";
import { command } from "./options.ts";

async function listAction(context: Context, options: { json?: boolean }): Promise<void> {
  const { ENGINES, ROW_STORES } = await import("../engines/registry.ts");
  const { tabulate } = await import("../report/tables.ts");
  const { table } = await import("../report/document.ts");
  const { terminalText } = await import("../report/terminal.ts");
  const { checkShape } = await import("../scenario/check-shape.ts");
  const { ScenarioFile } = await import("../scenario/scenario-file.ts");
  const { shippedScenarios } = await import("../scenario/shipped.ts");
  const scenarios = [...shippedScenarios()].map(([name, path]) => ({
    name,
    description: checkShape(new ScenarioFile(path)).description,
  }));
  const described = ({ name, summary }: { name: string; summary: string }) => ({ name, description: summary });
  const [engines, rowStores] = [ENGINES.map(described), ROW_STORES.map(described)];
  const listing = (title: string, items: typeof engines) =>
    table(
      tabulate(title, items, [
        { heading: "Name", text: ({ name }) => name },
        { heading: "Description", text: ({ description }) => description },
      ]),
    );
  printResult(context, options, { scenarios, engines, rowStores }, () =>
    terminalText(
      listing("Scenarios", scenarios),
      listing("Engines", engines),
      listing("Row stores, for extract", rowStores),
    ),
  );
}

export function listCommand(context: Context): Command {
  return command("list", "show the shipped scenarios and the engines", "--json").action((options) =>
    listAction(context, options),
  );
}
