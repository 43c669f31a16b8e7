import { rm } from "node:fs/promises";
import { listResources, type Resource } from "../cluster/containers/leftovers.ts";
import { findRuntime } from "../cluster/containers/runtime.ts";
import { listWorkFolders } from "../cluster/work-folder.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError, messageOf, type Unavailable } from "../common/errors.ts";
import { formatList, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { foldersOfCopies } from "../dataset/table-cache.ts";
import { engineForUrl, requestFor } from "../engines/choose-engine.ts";
import { parseDatabaseName } from "../engines/database-name.ts";
import { ENGINES, ROW_STORES, rowStoreForUrl } from "../engines/registry.ts";
import { list } from "../report/document.ts";
import { terminalText } from "../report/terminal.ts";
import { confirm } from "./confirm.ts";
import { type Context, EXIT, printResult } from "./context.ts";

export interface CleanOptions {
  kept?: boolean;
  data?: boolean;
  url?: string;
  engine?: string;
  olderThan?: number;
  yes?: boolean;
  json?: boolean;
}

interface Item {
  kind: string;
  name: string;
  ageHours?: number;
  /** Why it was left, or why its removal failed. */
  reason?: string;
}

type Leftover = Item & { remove(): Promise<void> };

const HOUR_MS = 3_600_000;
const LIVE_RUN_HOURS = 24;

function ageText(hours: number): string {
  if (hours < 1) return plural(Math.floor(hours * 60), "minute");
  return hours < 48 ? plural(Math.floor(hours), "hour") : plural(Math.floor(hours / 24), "day");
}

function line({ kind, name, ageHours, reason }: Item): string {
  return `${kind} ${name}${ageHours === undefined ? "" : ` (${ageText(ageHours)} old)`}${reason ? `: ${reason}` : ""}`;
}

/** Removes each leftover that has no reason to stay, and prints what became of all. */
async function removeLeftovers(context: Context, options: CleanOptions, leftovers: Leftover[], notes: string[] = []) {
  const result: Record<"removed" | "left" | "failed", Item[]> = { removed: [], left: [], failed: [] };
  for (const { remove, ...item } of leftovers) {
    context.signal.throwIfAborted();
    try {
      if (!item.reason) await remove();
      result[item.reason ? "left" : "removed"].push(item);
    } catch (error) {
      result.failed.push({ ...item, reason: messageOf(error).trim() });
      context.exitCode = EXIT.failed;
    }
  }
  printResult(context, options, { ...result, notes }, () =>
    [
      ...(result.removed.length + result.failed.length === 0 ? ["Nothing to remove."] : []),
      terminalText(list(result.removed.map(line), "Removed")),
      terminalText(list(result.left.map(line), "Left alone")),
      terminalText(list(result.failed.map(line), "Could not be removed")),
      ...notes,
    ]
      .filter(Boolean)
      .join("\n"),
  );
}

function reasonToStay({ owner, kept }: Pick<Resource, "owner" | "kept">, options: CleanOptions): string | undefined {
  if (owner === "alive") return "its run is still going";
  if (owner === "unknown") return "it was not made by this user on this machine";
  return kept && !options.kept ? "it was left running by --keep; --kept removes it" : undefined;
}

function copiesOfData(cache: string, runIsGoing: boolean, options: CleanOptions): Leftover[] {
  let reason: string | undefined;
  if (!options.data) reason = "it holds copies of your files, for the next run; --data removes it";
  else if (runIsGoing) reason = "a run is still going, and may be reading it";
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  return foldersOfCopies(cache).map((name) => ({ kind: "data", name, reason, remove: () => remove(name) }));
}

async function cleanMachine(context: Context, options: CleanOptions): Promise<void> {
  const runtime = await findRuntime(context.env).catch((error: Unavailable) => error);
  const resources = "docker" in runtime ? await listResources(runtime.docker) : [];
  const folders = await listWorkFolders(cacheFolder(context.env));
  const found = [
    ...resources,
    ...folders.map((folder) => ({ ...folder, kind: "folder", kept: false, name: folder.path })),
  ];
  const leftovers = found.map(({ kind, name, remove, ...state }) => ({
    kind,
    name,
    remove,
    reason: reasonToStay(state, options),
  }));
  const runIsGoing = folders.some(({ owner }) => owner === "alive");
  await removeLeftovers(
    context,
    options,
    [...leftovers, ...copiesOfData(cacheFolder(context.env), runIsGoing, options)],
    "reason" in runtime ? [`Containers were not looked for. ${runtime.reason}`] : [],
  );
}

/** StarRocks and Doris also answer to `mysql://`, so a named engine comes before a row store's scheme. */
function ownerOf(url: string, engineName?: string) {
  const store = engineName
    ? ROW_STORES.find(({ server }) => server.schemes.includes(engineName.toLowerCase()))
    : rowStoreForUrl(url);
  // An engine of the same name finds what its runs left as well.
  return ENGINES.find(({ name }) => name === store?.name) ?? store ?? engineForUrl(url, engineName);
}

async function cleanCluster(context: Context, options: CleanOptions, url: string): Promise<void> {
  const { env, signal } = context;
  const { olderThan = LIVE_RUN_HOURS } = options;
  const engine = ownerOf(url, options.engine);
  if (!engine.server) throw new InputError(`${engine.name} has no cluster to clean. Remove --url.`);
  const cluster = await engine.server.leftovers(
    requestFor(engine, { url, env, cacheFolder: cacheFolder(env) }),
    signal,
  );
  const leftovers = cluster.databases.flatMap((name): Leftover[] => {
    const made = parseDatabaseName(name);
    if (!made) return [];
    // The clock of the machine that made it may be ahead of ours.
    const ageHours = Math.max(0, Date.now() - made.startedAt.getTime()) / HOUR_MS;
    const reason = ageHours < olderThan ? "its run may still be going; --older-than 0 drops it" : undefined;
    const kind = cluster.schemas?.includes(name) ? "schema" : "database";
    return [{ kind, name, ageHours, reason, remove: () => cluster.drop(name) }];
  });
  const toDrop = leftovers.filter(({ reason }) => !reason);
  if (toDrop.length > 0) {
    context.stderr.write(`${terminalText(list(toDrop.map(line), "To be dropped"))}\n`);
    if (toDrop.some(({ ageHours = 0 }) => ageHours < LIVE_RUN_HOURS)) {
      context.stderr.write("Those under a day old may belong to runs that are still going, also other people's.\n");
    }
    const counts = [...groupBy(toDrop, ({ kind }) => kind)].map(([kind, alike]) => plural(alike.length, kind));
    await confirm(context, `Drop ${formatList(counts)} permanently?`, options.yes);
  }
  await removeLeftovers(context, options, leftovers);
}

export async function cleanAction(context: Context, options: CleanOptions): Promise<void> {
  if (options.url !== undefined) {
    if (options.kept)
      throw new InputError("--kept is for this machine's containers, and --url for a cluster's databases. Give one.");
    if (options.data)
      throw new InputError("--data is for this machine's cache, and --url for a cluster's databases. Give one.");
    return cleanCluster(context, options, options.url);
  }
  const needUrl = [options.engine !== undefined && "--engine", options.olderThan !== undefined && "--older-than"];
  const given = needUrl.filter((flag) => flag !== false);
  if (given.length > 0) throw new InputError(`Give --url as well, or remove ${formatList(given)}.`);
  return cleanMachine(context, options);
}
