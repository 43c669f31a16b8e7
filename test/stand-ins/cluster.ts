import { waitFor } from "../../src/cluster/waiting.ts";
import { startBackEnd } from "./back-end.ts";
import { FrontEnd } from "./front-end.ts";

/** An FE and its BEs in this process, on loopback. Unless `registered` is false it is ready, as a user's is. */
export async function startStandIn(engine, { nodes = 3, registered = true, ...options } = {}) {
  const ready = registered && { diskMs: 0, statisticsMs: 0 };
  const frontEnd = await FrontEnd.start(engine, { ...options, traps: { ...ready, ...options.traps } });
  const backEnds = await Promise.all(Array.from({ length: nodes }, () => startBackEnd()));
  if (registered) {
    for (const { host, heartbeatPort } of backEnds) frontEnd.addBackEnd(host, heartbeatPort);
    await waitFor("the stand-in", () => frontEnd.usableBackEnds().length === nodes, {
      timeoutMs: 30_000,
      intervalMs: 20,
    });
  }
  return {
    frontEnd,
    backEnds,
    url: `${engine}://${Object.keys(frontEnd.users)[0]}@127.0.0.1:${frontEnd.mysqlPort}`,
    [Symbol.dispose]() {
      for (const server of [frontEnd, ...backEnds]) server.close();
    },
  };
}
