import type { Command } from "commander";
import { freeDiskBytes } from "../cluster/machine.ts";
import { cacheFolder } from "../common/cache.ts";
import { whyUnavailable } from "../common/errors.ts";
import { formatBytes, plural } from "../common/format.ts";
import { orUnknown } from "../report/figures.ts";
import { type Context, printResult } from "./context.ts";
import { command, nodesOption } from "./options.ts";

async function doctorAction(context: Context, options: { nodes?: number; json?: boolean }): Promise<void> {
  const { checkRequest, requestFor } = await import("../engines/choose-engine.ts");
  const { ENGINES, ROW_STORES } = await import("../engines/registry.ts");
  const { hardwareText } = await import("../report/run-text.ts");
  const { list } = await import("../report/document.ts");
  const { terminalText } = await import("../report/terminal.ts");
  const { describeHardware } = await import("../run/new-record.ts");
  const { env } = context;
  const cache = { folder: cacheFolder(env), freeBytes: await freeDiskBytes(cacheFolder(env)) };
  const hardware = describeHardware();
  const engines = await Promise.all(
    ENGINES.map(async (engine) => {
      const wanted = requestFor(engine, { nodes: options.nodes, cacheFolder: cache.folder, env });
      const { request, room } = await checkRequest(engine, wanted, options.nodes);
      return { name: engine.name, nodes: request.nodes, ...room };
    }),
  );
  const rowStores = await Promise.all(
    ROW_STORES.map(async (store) => ({
      name: store.name,
      nodes: 1,
      ...(await store.check(requestFor(store, { cacheFolder: cache.folder, env }))),
    })),
  );
  const defaultEngine =
    engines.find(({ available }, index) => available && !ENGINES[index]?.onlyWhenNamed)?.name ?? null;
  const line = (engine: (typeof engines)[number]) =>
    engine.available
      ? `${engine.name} can run on ${plural(engine.nodes, "node")}: ${engine.how}.`
      : `${engine.name} cannot run: ${whyUnavailable(engine)}`;
  printResult(context, options, { hardware, cache, engines, rowStores, defaultEngine }, () =>
    [
      `Machine: ${hardwareText(hardware)}, Node ${hardware.node}`,
      `Cache: ${cache.folder} (${orUnknown(cache.freeBytes, formatBytes)} free)`,
      terminalText(list(engines.map(line), "Engines")),
      defaultEngine ? `Without --engine, a run uses ${defaultEngine}.` : "No engine can run as asked.",
      terminalText(list(rowStores.map(line), "Row stores, for extract")),
    ].join("\n"),
  );
}

export function doctorCommand(context: Context): Command {
  return command("doctor", "show what can run on this machine, and what the rest needs", "--nodes 3")
    .addOption(nodesOption("check for this many data nodes"))
    .action((options) => doctorAction(context, options));
}
