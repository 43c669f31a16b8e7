import type { Command } from "commander";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { command } from "./options.ts";

interface Options {
  out?: string;
  readme?: string;
  details?: boolean;
  check?: boolean;
  json?: boolean;
}

async function publishAction(context: Context, paths: string[], options: Options): Promise<void> {
  if (!options.out && !options.readme) {
    throw new InputError("There is nowhere to publish to. Give --out DIR for a site, --readme FILE, or both.");
  }
  const { publish } = await import("../publish/publish.ts");
  const { findRuns } = await import("./publish-paths.ts");
  const found = findRuns(paths);
  const { notices, ...result } = await publish(found.runs, { ...options, cacheFolder: cacheFolder(context.env) });
  for (const notice of [...found.notices, ...notices]) context.stderr.write(`${notice}\n`);
  if (options.check && result.outputs.some(({ stale }) => stale)) context.exitCode = EXIT.failed;
  const line = ({ path, stale }: (typeof result.outputs)[number]) => {
    if (!stale) return `${path} is up to date.`;
    return options.check
      ? `${path} is stale. Run this command without --check to refresh it.`
      : `Published ${plural(result.runs.length, "run")} to ${path}.`;
  };
  printResult(context, options, result, () => result.outputs.map(line).join("\n"));
}

export function publishCommand(context: Context): Command {
  return command("publish", "write stored runs as a static site or into a README", "results/* --out site")
    .argument("<RUN...>", "run folders, or folders that hold them")
    .option("--out <DIR>", "the folder of the site")
    .option("--readme <FILE>", "refresh the block between this file's layoutbench:start and layoutbench:end markers")
    .option("--details", "publish SQL, plans and messages of runs on your own data too")
    .option("--check", "write nothing, and exit 1 if the block or the site is stale")
    .action((paths, options) => publishAction(context, paths, options));
}
