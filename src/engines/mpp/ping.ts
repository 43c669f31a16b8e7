import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Login } from "../connecting/sign-in.ts";
import type { Cluster } from "../engine.ts";
import { Connection, isAnswer } from "./connection.ts";
import { parseBackEnd } from "./show.ts";

/** An FE calls a BE dead only after several heartbeats have failed. */
const NOTICE_MS = 30_000;

/** Asks the FE whether the `nodes` that the run began with are alive. */
export function pinging(login: Login, nodes: number, showComputeNodes?: string): Pick<Cluster, "ping" | "noticeMs"> {
  async function countAlive(signal: AbortSignal): Promise<number> {
    using connection = await Connection.open(login, signal);
    const listed = await connection.fields("SHOW BACKENDS", signal);
    if (showComputeNodes) listed.push(...(await connection.fields(showComputeNodes, signal)));
    return listed.map(parseBackEnd).filter(({ alive }) => alive).length;
  }
  return {
    noticeMs: NOTICE_MS,
    async ping(signal) {
      const alive = await countAlive(signal).catch((error) => {
        if (isAnswer(error)) return nodes;
        if (error.code !== "ECONNREFUSED") throw error;
        throw new EngineFailure(`The FE no longer answers: ${messageOf(error) || error.code}`);
      });
      if (alive < nodes) throw new EngineFailure(`A node was lost: ${alive} of ${nodes} are still alive.`);
    },
  };
}
