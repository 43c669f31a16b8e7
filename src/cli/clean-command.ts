import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "./context.ts";
import { command } from "./options.ts";

function hours(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text))
    throw new InvalidArgumentError("Give a number of hours, such as 2, or 0 for all.");
  return Number(text);
}

export function cleanCommand(context: Context): Command {
  return command("clean", "remove what killed runs left behind, or cached copies of your data", "--kept")
    .option("--kept", "also remove the clusters that --keep left running")
    .option("--data", "also remove the cache's copies of your own files")
    .option("--url <URL>", "drop leftover databases on your own cluster instead")
    .option("--engine <NAME>", "the engine at --url, where the URL does not say")
    .option(
      "--older-than <HOURS>",
      "with --url: drop only databases older than this, as a newer one may be in use (default: 24)",
      hours,
    )
    .option("--yes", "drop the databases without asking")
    .action(async (options) => (await import("./clean-action.ts")).cleanAction(context, options));
}
