import type { Availability, EngineRequest, Leftovers, StartContext } from "../../engine.ts";
import type { PgServers } from "./types.ts";

// The client is imported on use, so that designing layouts and reading evidence do not load it.
const servers = () => import("./servers.ts");

export const POSTGRES_SCHEMES = ["postgres", "postgresql"];

/** As `Engine.check`. */
export async function checkPostgres(request: EngineRequest): Promise<Availability> {
  return (await servers()).check(request);
}

/** One server for one node or a `--url`, and otherwise a coordinator and `request.nodes` shards. */
export async function startPostgres(request: EngineRequest, context: StartContext): Promise<PgServers> {
  return (await servers()).start(request, context);
}

/** As `Engine.leftovers`. */
export async function postgresLeftovers(request: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  return (await servers()).leftovers(request, signal);
}
