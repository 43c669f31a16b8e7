import type { Command } from "commander";
import type { Context } from "./context.ts";
import { runOptions } from "./run-options.ts";

export function runCommand(context: Context): Command {
  return runOptions().action(async (scenarios, options, command: Command) => {
    const typed = Object.entries(options).filter(([name]) => command.getOptionValueSource(name) === "cli");
    await (await import("./run-action.ts")).runAction(context, scenarios, options, Object.fromEntries(typed));
  });
}
