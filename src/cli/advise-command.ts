import type { Command } from "commander";
import { adviseOptions, checkAdviseOptions } from "./advise-options.ts";
import type { Context } from "./context.ts";
import { orShippedExample } from "./examples.ts";

export function adviseCommand(context: Context): Command {
  return adviseOptions().action(async (paths, options, advise: Command) => {
    checkAdviseOptions(advise);
    await (await import("./advise-action.ts")).adviseAction(context, paths.map(orShippedExample), options);
  });
}
