import { mkdir, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { type Command, Servers } from "../../cluster/owned-process.ts";
import { freePorts, LOOPBACK } from "../../cluster/ports.ts";
import { waitFor } from "../../cluster/waiting.ts";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import type { Cluster, EngineRequest, FillingSession, StartContext } from "../engine.ts";
import { BROADCAST_LOGGING, watchBroadcasts } from "./broadcasts.ts";
import {
  driverRole,
  EXECUTOR_FAULT,
  type Launch,
  LOG_CONFIGURATION,
  MASTER_READY,
  masterRole,
  type Role,
  workerRoles,
} from "./launch.ts";
import { pinger } from "./ping.ts";
import type { Java } from "./prerequisites.ts";
import { privatePaths } from "./private-text.ts";
import { ownEndpoint, START_TIMEOUT_MS, untilReady } from "./readiness.ts";
import { openSession } from "./session.ts";
import type { Sizing } from "./sizing.ts";
import { link, staging } from "./staging.ts";
import { ThriftConnections } from "./thrift-connections.ts";

export interface LocalSpark {
  home: string;
  java: Java;
  sizing: Sizing;
}

/** The environment is built from nothing, so that no Spark, Hive or Hadoop configuration of the user's applies. */
function commandOf({ title, script, env }: Role, cwd: string, java: Java, searchPath?: string): Command {
  const own = {
    PATH: searchPath,
    JAVA_HOME: java.home,
    // Relative, because Spark splits this at commas.
    SPARK_LOCAL_DIRS: "tmp",
    ...(process.platform === "darwin" && { LC_ALL: "en_US.UTF-8" }),
  };
  return { name: title, program: "bash", args: script, cwd, env: { ...env, ...own } };
}

async function startServers(servers: Servers, launch: Launch, command: (role: Role) => Command, signal: AbortSignal) {
  const { conf, temporary } = launch.folders;
  await Promise.all([mkdir(conf), mkdir(temporary)]);
  await writeFile(join(conf, "log4j2.properties"), LOG_CONFIGURATION + BROADCAST_LOGGING);
  if (launch.sizing.standalone) {
    let ready = false;
    const onLine = (line: string) => {
      ready ||= MASTER_READY.test(line);
    };
    servers.start({ ...command(masterRole(launch)), onLine });
    await waitFor("the Spark master to start", () => ready, { timeoutMs: START_TIMEOUT_MS, signal });
    for (const worker of workerRoles(launch)) servers.start(command(worker));
  }
  servers.start(command(driverRole(launch)), EXECUTOR_FAULT);
}

export async function startLocalCluster(
  { home, java, sizing }: LocalSpark,
  { cacheFolder, env }: EngineRequest,
  context: StartContext,
): Promise<Cluster<FillingSession>> {
  context.signal.throwIfAborted();
  context.progress("Starting Spark");
  const ports = await freePorts("thrift", "ui", "master");
  const { path, remove } = await createWorkFolder(cacheFolder, "spark");
  const servers = new Servers();
  const thrift = new ThriftConnections(ownEndpoint(ports.thrift), servers.failure);
  const stop = async () => {
    thrift.close();
    await servers.stop();
    await remove();
  };

  try {
    const signal = AbortSignal.any([context.signal, servers.failure]);
    const launch: Launch = {
      home,
      sizing,
      appName: `layoutbench-${context.id}`,
      folders: { conf: join(path, "conf"), temporary: join(path, "tmp"), warehouse: join(path, "warehouse") },
      ports: { ...ports, masterUi: 0 },
      hostOf: () => LOOPBACK,
    };
    await startServers(servers, launch, (role) => commandOf(role, path, java, env.PATH), signal);
    const { rest, size, ...ready } = await untilReady(launch, ports, signal);
    const server = {
      thrift,
      rest,
      stage: staging({ here: path, there: path }, link),
      watchBroadcasts: () => watchBroadcasts(path, sizing.nodes),
    };
    return {
      ...ready,
      topology: sizing.standalone
        ? `${sizing.nodes} local workers, each with ${size}`
        : `one local process with ${size}`,
      privateText: new Map([
        ...privatePaths({ "<work>": path, "<spark>": home, "<java>": java.home }),
        [hostname(), "<host>"],
      ]),
      failure: servers.failure,
      ping: pinger(thrift),
      open: (design, signal) => openSession(server, design, signal),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
