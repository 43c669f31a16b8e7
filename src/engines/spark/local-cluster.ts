import { mkdir, mkdtemp, symlink, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { Servers } from "../../cluster/owned-process.ts";
import { freePorts, LOOPBACK } from "../../cluster/ports.ts";
import { waitFor } from "../../cluster/waiting.ts";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { plural } from "../../common/format.ts";
import type { TableFiles } from "../../common/table.ts";
import type { Cluster, EngineRequest, StartContext } from "../engine.ts";
import {
  EXECUTOR_LOST,
  type Launch,
  LOG_CONFIGURATION,
  type LocalSpark,
  MASTER_READY,
  masterCommand,
  thriftServerCommand,
  workerCommand,
} from "./launch.ts";
import { privatePaths } from "./private-text.ts";
import { SparkRest } from "./rest.ts";
import { openSession } from "./session.ts";
import { ThriftConnections } from "./thrift-connections.ts";

const START_TIMEOUT_MS = 300_000;

const SEVERAL_NODES_NOTE =
  "Spark's network bytes are the shuffle blocks read from other executors. It does not count broadcasts or results.";

/** Spark reads a folder, and skips some file names, so each source file gets a plainly named link. */
async function linkSource(workFolder: string, { files }: TableFiles): Promise<string> {
  const folder = await mkdtemp(join(workFolder, "source-"));
  const name = (index: number) => `${String(index).padStart(6, "0")}.parquet`;
  await Promise.all(files.map((file, index) => symlink(file, join(folder, name(index)))));
  return folder;
}

async function startServers(servers: Servers, launch: Launch, signal: AbortSignal): Promise<void> {
  await Promise.all(["conf", "tmp"].map((name) => mkdir(join(launch.folder, name))));
  await writeFile(join(launch.folder, "conf", "log4j2.properties"), LOG_CONFIGURATION);
  if (launch.sizing.nodes > 1) {
    let ready = false;
    const onLine = (line: string) => {
      ready ||= MASTER_READY.test(line);
    };
    servers.start({ ...masterCommand(launch), onLine });
    await waitFor("the Spark master to start", () => ready, { timeoutMs: START_TIMEOUT_MS, signal });
    for (let worker = 1; worker <= launch.sizing.nodes; worker++) servers.start(workerCommand(launch, worker));
  }
  servers.start(thriftServerCommand(launch), EXECUTOR_LOST);
}

export async function startLocalCluster(
  local: LocalSpark,
  { cacheFolder, env }: EngineRequest,
  context: StartContext,
): Promise<Cluster> {
  context.signal.throwIfAborted();
  context.progress("Starting Spark");
  const { nodes, heapMiB } = local.sizing;
  const ports = await freePorts("thrift", "ui", "master");
  const folder = await createWorkFolder(cacheFolder, "spark");
  const servers = new Servers();
  const thrift = new ThriftConnections({ host: LOOPBACK, port: ports.thrift }, servers.failure);
  const stop = async () => {
    thrift.close();
    await servers.stop();
    await folder.remove();
  };

  try {
    const appName = `layoutbench-${context.id}`;
    const waiting = { timeoutMs: START_TIMEOUT_MS, signal: AbortSignal.any([context.signal, servers.failure]) };
    const launch = { ...local, appName, folder: folder.path, ports, searchPath: env.PATH };
    await startServers(servers, launch, waiting.signal);
    await waitFor("Spark's Thrift server to listen", () => thrift.connect(), waiting);
    const uiUrl = `http://${LOOPBACK}:${ports.ui}`;
    const rest = await waitFor("Spark's REST API", (signal) => SparkRest.find(uiUrl, appName, signal), waiting);
    const cores = await waitFor(
      `Spark to have ${plural(nodes, "executor")}`,
      async (signal) => {
        const perExecutor = await rest.executorCores(signal);
        return perExecutor.length === nodes && perExecutor[0];
      },
      waiting,
    );

    const size = `${plural(cores, "core")} and a ${(heapMiB / 1024).toFixed(1)} GiB heap`;
    const server = { thrift, rest, stage: (source: TableFiles) => linkSource(folder.path, source) };
    return {
      version: await rest.version(waiting.signal),
      topology: nodes === 1 ? `one local process with ${size}` : `${nodes} local workers, each with ${size}`,
      nodes,
      sharedHost: nodes > 1,
      notes: nodes > 1 ? [SEVERAL_NODES_NOTE] : [],
      privateText: new Map([
        ...privatePaths({ "<work>": folder.path, "<spark>": local.home, "<java>": local.java.home }),
        [hostname(), "<host>"],
      ]),
      failure: servers.failure,
      open: (design, signal) => openSession(server, design, signal),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
