import type { Command } from "commander";
import { type Context, printResult } from "./context.ts";
import { command } from "./options.ts";

async function listAction(context: Context, options: { json?: boolean }): Promise<void> {
  const { ENGINES } = await import("../engines/registry.ts");
  const { tabulate } = await import("../report/tables.ts");
  const { terminalTable } = await import("../report/terminal.ts");
  const { checkShape } = await import("../scenario/check-shape.ts");
  const { ScenarioFile } = await import("../scenario/scenario-file.ts");
  const { shippedScenarios } = await import("../scenario/shipped.ts");
  const scenarios = [...shippedScenarios()].map(([name, path]) => ({
    name,
    description: checkShape(new ScenarioFile(path)).description,
  }));
  const engines = ENGINES.map(({ name, summary }) => ({ name, description: summary }));
  const table = (title: string, items: typeof engines) =>
    terminalTable(
      tabulate(title, items, [
        { heading: "Name", text: ({ name }) => name },
        { heading: "Description", text: ({ description }) => description },
      ]),
    );
  printResult(
    context,
    options,
    { scenarios, engines },
    () => `${table("Scenarios", scenarios)}\n\n${table("Engines", engines)}`,
  );
}

export function listCommand(context: Context): Command {
  return command("list", "show the shipped scenarios and the engines", "--json").action((options) =>
    listAction(context, options),
  );
}
