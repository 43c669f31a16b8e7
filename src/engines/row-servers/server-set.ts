import { randomBytes } from "node:crypto";
import { waitFor } from "../../cluster/waiting.ts";
import { EngineFailure, messageOf, Unavailable } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import { scrubber } from "../../common/scrub.ts";
import {
  asAvailability,
  availableInContainers,
  availableLocally,
  checkUserServer,
  failStart,
} from "../availability.ts";
import { protectionOf } from "../connecting/sign-in.ts";
import type { Availability, Available, Cluster, EngineRequest, StartContext } from "../engine.ts";
import { keptOnServer } from "../own-databases.ts";
import { privateTextOf } from "../private-text.ts";
import { versionMatches } from "../versions.ts";
import type { Dbms } from "./dbms.ts";
import { launchLocal } from "./local.ts";
import { plan, requireRecent } from "./plan.ts";
import { Server } from "./server.ts";
import { reachUserServer } from "./user-server.ts";

const CHECK_MS = 30_000;
const READY_MS = 300_000;

export interface ServerSet extends Omit<Cluster, "open"> {
  /** "PostgreSQL", "MariaDB" or "MySQL", as the server tells it. */
  product: string;
  coordinator: Server;
  /** None for one node and for `--url`: the coordinator then holds the tables. */
  shards: Server[];
}

async function identify(dbms: Dbms, server: Server, request: EngineRequest, signal: AbortSignal) {
  const wanted = request.version;
  const [row = []] = await server.ask(server.protocol.sql.identify, signal);
  const title = row[0] ?? dbms.title;
  const version = row[1]?.match(/^\d+(\.\d+)*/)?.[0] ?? "0";
  requireRecent(dbms, title, version);
  if (wanted !== undefined && !versionMatches(version, wanted)) {
    throw new Unavailable(`The server is ${title} ${version}, not ${wanted}.`, `Leave out @${wanted}.`);
  }
  // Reading the user's tables, or laying them out beside themselves, creates no database.
  if (row[2] !== "1" && !request.withoutFiles) {
    throw new Unavailable("This user may not create databases there.", "Allow it, or name another user or server.");
  }
  return { product: title, version };
}

/** The server at `request.url`, if it will do. Why it does not is the user's to fix. */
export async function surveyTheirs(dbms: Dbms, request: EngineRequest, signal: AbortSignal) {
  const server = await reachUserServer(dbms, request, signal);
  return { server, identity: await identify(dbms, server, request, signal) };
}

async function checkOurs(dbms: Dbms, request: EngineRequest): Promise<Available> {
  const planned = await plan(dbms, request);
  const footprintBytes = planned.shareBytes * planned.titles.length;
  if ("runtime" in planned) return { ...availableInContainers(planned.runtime, [planned.image]), footprintBytes };
  const how = `${dbms.title} ${planned.installation.version} is installed`;
  return availableLocally(how, request.cacheFolder, footprintBytes);
}

export function checkServers(dbms: Dbms, request: EngineRequest): Promise<Availability> {
  if (request.url === undefined) return checkOurs(dbms, request).catch(asAvailability);
  return checkUserServer(CHECK_MS, async (signal) => {
    const { server, identity } = await surveyTheirs(dbms, request, signal);
    if (request.fromTables) await dbms.checkSchemas?.(server, signal);
    const how = `${identity.product} ${identity.version}; ${protectionOf(server.address.login)}`;
    return { how, inSchemas: request.fromTables };
  });
}

async function startTheirs(dbms: Dbms, request: EngineRequest, context: StartContext): Promise<ServerSet> {
  context.progress("connecting");
  const { server, identity } = await surveyTheirs(dbms, request, context.signal).catch((error) =>
    failStart(error, "server", context),
  );
  const { login, entry = "" } = server.address;
  let stopped: Promise<void> | undefined;
  return {
    ...identity,
    topology: "your own server",
    nodes: 1,
    sharedHost: false,
    notes: ["The server's settings were left as they are, and other work on it may have disturbed the timings."],
    privateText: privateTextOf(login, [
      [login.host, "192.0.2.1"],
      [entry, "<database>"],
    ]),
    failure: server.failure.signal,
    ping: (signal) => server.ping(signal),
    kept: request.keep ? keptOnServer(context.id) : undefined,
    coordinator: server,
    shards: [],
    async stop() {
      server.close();
      if (!request.keep) stopped ??= server.databases.dropAll(context.notice);
      await stopped;
    },
  };
}

async function startOurs(dbms: Dbms, request: EngineRequest, context: StartContext): Promise<ServerSet> {
  const planned = await plan(dbms, request);
  const protocol = await dbms.protocol();
  const { titles, shareBytes } = planned;
  const launch = { titles, password: randomBytes(16).toString("hex"), settings: dbms.settings(shareBytes) };
  context.progress(`starting ${dbms.title}`);
  const launched =
    "runtime" in planned
      ? await (await import("./containers.ts")).launchContainers(dbms, planned, launch, request, context)
      : await launchLocal(dbms, planned.installation, launch, request, context.signal);

  const privateText = launched.privateText.set(launch.password, "<password>");
  const failure = new AbortController();
  // Scrubbed here, because the error of a failed start is stored before anyone has `privateText`.
  const fail = () => failure.abort(new EngineFailure(scrubber(privateText)(messageOf(launched.failure.reason))));
  if (launched.failure.aborted) fail();
  launched.failure.addEventListener("abort", fail);
  const servers = launched.nodes.map((node) => new Server(protocol, node, failure));
  const [coordinator, ...shards] = servers as [Server, ...Server[]];
  const stop = () => {
    for (const server of servers) server.close();
    return launched.stop();
  };
  try {
    const signal = AbortSignal.any([context.signal, failure.signal]);
    for (const { login } of launched.nodes) {
      const answers = (until: AbortSignal) => protocol.open(login, undefined, until);
      (await waitFor(`${dbms.title} to answer`, answers, { timeoutMs: READY_MS, signal })).close();
    }
    const identity = await identify(dbms, coordinator, request, signal);
    await launched.ready();
    const changes = Object.entries(launch.settings).map(([name, value]) => `${name}=${value}`);
    return {
      ...identity,
      topology: `${shards.length > 0 ? `1 coordinator and ${plural(shards.length, "shard")}` : "one server"} ${launched.where}`,
      nodes: shards.length || 1,
      sharedHost: shards.length > 0,
      notes: [`${identity.product} ran with its default configuration, except for ${changes.join(", ")}.`],
      privateText,
      failure: failure.signal,
      ping: async (until) => void (await Promise.all(servers.map((server) => server.ping(until)))),
      kept: launched.kept,
      links: launched.links,
      coordinator,
      shards,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** One server for one node or a `--url`, and otherwise a coordinator and `request.nodes` shards. */
export async function startServers(dbms: Dbms, request: EngineRequest, context: StartContext) {
  context.signal.throwIfAborted();
  return (request.url === undefined ? startOurs : startTheirs)(dbms, request, context);
}
