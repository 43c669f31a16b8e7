import { realpath } from "node:fs/promises";
import type { ContainerSpec } from "../../cluster/containers/container.ts";
import { ContainerSet, hostNameOf } from "../../cluster/containers/container-set.ts";
import { LOOPBACK } from "../../cluster/ports.ts";
import { Unavailable } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import type { Cluster, EngineRequest, FillingSession, StartContext } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import type { ContainerPlan } from "./container-plan.ts";
import {
  driverRole,
  EXECUTOR_FAULT,
  type Launch,
  LOG_CONFIGURATION,
  masterRole,
  type Role,
  workerRoles,
} from "./launch.ts";
import { pinger } from "./ping.ts";
import { ownEndpoint, untilReady } from "./readiness.ts";
import { openSession } from "./session.ts";
import { staging } from "./staging.ts";
import { ThriftConnections } from "./thrift-connections.ts";
import { requireRecent } from "./versions.ts";

const SPARK_HOME = "/opt/spark";
/** The image's user owns this folder, and so the volume that is mounted on it. */
const SHARED = `${SPARK_HOME}/work-dir`;
const PORTS = { thrift: 10_000, ui: 4040, master: 7077, masterUi: 8080 };

/**
 * Runs a script once the master is up, since Spark waits up to 20 s before it tries again. The script's report of a
 * lost executor ends the container, which fails the cluster.
 */
const AFTER_MASTER = `master=$1 fatal=$2; shift 2
trap 'exit 143' TERM
until (: < "/dev/tcp/$master") 2> /dev/null; do sleep 0.2; done
while IFS= read -r line; do
  printf '%s\\n' "$line"
  [[ $line =~ $fatal ]] && exit 1
done < <(exec bash "$@" 2>&1)
wait $!`;

/** No memory limits: the heaps bound the processes, and a limit would evict the tables from the page cache. */
function containerSpecs(launch: Launch, image: string): ContainerSpec[] {
  const files = [{ target: `${launch.folders.conf}/log4j2.properties`, content: LOG_CONFIGURATION }];
  const spec = ({ script, ...role }: Role, ...before: string[]) => ({
    ...role,
    image,
    files,
    command: ["bash", ...before, ...script],
  });
  const afterMaster = [
    "-c",
    AFTER_MASTER,
    "spark",
    `${launch.hostOf("master")}/${PORTS.masterUi}`,
    EXECUTOR_FAULT.source,
  ];
  return [
    spec(masterRole(launch)),
    ...workerRoles(launch).map((worker) => ({ ...spec(worker, ...afterMaster), isDataNode: true })),
    { ...spec(driverRole(launch), ...afterMaster), ports: [PORTS.thrift, PORTS.ui] },
  ];
}

export async function startContainerCluster(
  { runtime, image, sizing }: ContainerPlan,
  { keep, version, limiterImage }: EngineRequest,
  context: StartContext,
): Promise<Cluster<FillingSession>> {
  context.signal.throwIfAborted();
  const launch: Launch = {
    home: SPARK_HOME,
    sizing,
    appName: `layoutbench-${context.id}`,
    folders: { conf: "/opt/layoutbench", temporary: "/tmp", warehouse: `${SHARED}/warehouse` },
    ports: PORTS,
    hostOf: (name) => hostNameOf(context.id, name),
  };
  const containers = containerSpecs(launch, image);
  const set = await ContainerSet.start(
    { runtime, engine: "spark", containers, sharedFolders: [SHARED], keep, limiterImage },
    context,
  );
  try {
    context.progress("Starting Spark");
    const driver = set.get("driver");
    const ports = { thrift: driver.port(PORTS.thrift), ui: driver.port(PORTS.ui) };
    const { rest, size, ...ready } = await untilReady(launch, ports, AbortSignal.any([context.signal, set.failure]));
    requireRecent(ready.version, "Name an image of 4.0 or later.");
    if (version !== undefined && !versionMatches(ready.version, version)) {
      throw new Unavailable(
        `The image holds Spark ${ready.version}, not ${version}`,
        `Leave out @${version} or --image.`,
      );
    }

    const thrift = new ThriftConnections(ownEndpoint(ports.thrift), set.failure);
    const stage = staging({ here: SHARED, there: SHARED }, async (folder, files, signal) => {
      const copies = files.map(async ({ from, name }) => ({
        source: await realpath(from),
        target: `${folder}/${name}`,
      }));
      await driver.copyIn(await Promise.all(copies), signal);
    });
    const kept = set.kept(
      `Spark is still running. Connect with: beeline -u 'jdbc:hive2://${LOOPBACK}:${ports.thrift}/;auth=noSasl'`,
      `Its web UI is at http://${LOOPBACK}:${ports.ui}`,
    );
    set.ready();
    return {
      ...ready,
      topology: `${plural(sizing.nodes, "worker")} in containers on ${runtime.name}, each with ${size}`,
      privateText: set.privateText,
      failure: set.failure,
      ping: pinger(thrift),
      kept,
      links: set.links,
      open: (design, signal) => openSession({ thrift, rest, stage }, design, signal),
      async stop() {
        thrift.close();
        await set.stop();
      },
    };
  } catch (error) {
    await set.stop();
    throw error;
  }
}
