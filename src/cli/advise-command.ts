import type { Command } from "commander";
import { adviseOptions, checkAdviseOptions } from "./advise-options.ts";
import type { Context } from "./context.ts";
import { orShippedExample } from "./examples.ts";

export function adviseCommand(context: Context): Command {
  return adviseOptions().action(async (paths, options, advise: Command) => {
    checkAdviseOptions(advise);
    const { adviseAction } = await import("./advise-action.ts");
    const ddl = options.ddl?.map(orShippedExample);
    const stats = options.stats && orShippedExample(options.stats);
    await adviseAction(context, paths.map(orShippedExample), { ...options, ddl, stats });
  });
}
