import type { Availability, EngineRequest, Leftovers, StartContext } from "../../engine.ts";
import { rowStoreOf } from "../../row-servers/row-store-of.ts";
import type { ServerSet } from "../../row-servers/server-set.ts";
import { dialect, POSTGRES_SCHEMES } from "./dialect.ts";
import { schemaObstacle } from "./schema-obstacle.ts";

// The client is imported on use, so that designing layouts and reading evidence do not load it.
const servers = () => import("../../row-servers/server-set.ts");
const product = async () => (await import("./product.ts")).product;

export { POSTGRES_SCHEMES };

export const postgresRowStore = rowStoreOf(
  {
    name: "postgres",
    summary: "PostgreSQL in a container, as installed or on your server",
    schemes: POSTGRES_SCHEMES,
    dialect,
  },
  product,
);

/** As `Engine.check`. */
export async function checkPostgres(request: EngineRequest): Promise<Availability> {
  const { checkServers } = await servers();
  if (request.url === undefined || !request.fromTables) return checkServers(await product(), request);
  const room = await checkServers(await product(), request, schemaObstacle);
  return room.available ? { ...room, inSchemas: true } : room;
}

/** One server for one node or a `--url`, and otherwise a coordinator and `request.nodes` shards. */
export async function startPostgres(request: EngineRequest, context: StartContext): Promise<ServerSet> {
  return (await servers()).startServers(await product(), request, context);
}

/** As `ServerAccess.leftovers`. */
export async function postgresLeftovers(request: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  return (await servers()).findLeftovers(await product(), request, signal);
}
