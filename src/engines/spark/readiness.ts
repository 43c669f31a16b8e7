import { LOOPBACK } from "../../cluster/ports.ts";
import { waitFor } from "../../cluster/waiting.ts";
import { plural } from "../../common/format.ts";
import { openAdminSession } from "./admin-session.ts";
import type { Launch } from "./launch.ts";
import { SEVERAL_NODES_NOTE, SparkRest } from "./rest.ts";
import type { Endpoint } from "./thrift-socket.ts";

export const START_TIMEOUT_MS = 300_000;

export const ownEndpoint = (port: number): Endpoint => ({ host: LOOPBACK, port, user: "", password: "", sasl: false });

/** Waits until a cluster that we started takes sessions and has all its executors. `ports` are on our loopback. */
export async function untilReady(
  { appName, sizing }: Launch,
  ports: { thrift: number; ui: number },
  signal: AbortSignal,
) {
  const { nodes, heapMiB } = sizing;
  const waiting = { timeoutMs: START_TIMEOUT_MS, signal };
  // A container's published port accepts connections before anything listens behind it.
  const admin = await waitFor(
    "Spark's Thrift server",
    (each) => openAdminSession(ownEndpoint(ports.thrift), each),
    waiting,
  );
  admin.thrift.close();
  const uiUrl = `http://${LOOPBACK}:${ports.ui}`;
  const rest = await waitFor(
    "Spark's REST API",
    (each) => SparkRest.find(uiUrl, ({ name }) => name === appName, each),
    waiting,
  );
  const cores = await waitFor(
    `Spark to have ${plural(nodes, "executor")}`,
    async (each) => {
      const executors = await rest.executors(each);
      return executors.length === nodes && executors[0]?.cores;
    },
    waiting,
  );
  return {
    rest,
    /** Of one node, as a phrase. */
    size: `${plural(cores, "core")} and a ${(heapMiB / 1024).toFixed(1)} GiB heap`,
    version: await rest.version(signal),
    nodes,
    bucketSlots: nodes * cores,
    sharedHost: nodes > 1,
    notes: nodes > 1 ? [SEVERAL_NODES_NOTE] : [],
  };
}
