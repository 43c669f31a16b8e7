import type { Engine, EngineRequest, ServerAccess, StartContext } from "./engine.ts";
import type { Dbms } from "./row-servers/dbms.ts";
import { checkServers, type ServerSet, startServers } from "./row-servers/server-set.ts";
import { leftoversOn, reachUserServer } from "./row-servers/user-server.ts";

/** What `extract` runs on: a product, with the members by which an engine is chosen, started and cleaned. */
export interface RowStore extends Dbms, Pick<Engine, "check"> {
  start(request: EngineRequest, context: StartContext): Promise<ServerSet>;
  server: Required<Pick<ServerAccess, "schemes" | "leftovers">>;
}

export function rowStoreOf(dbms: Dbms): RowStore {
  return {
    ...dbms,
    check: (request) => checkServers(dbms, request),
    start: (request, context) => startServers(dbms, request, context),
    server: {
      schemes: dbms.url.schemes,
      leftovers: async (request, signal) => leftoversOn(await reachUserServer(dbms, request, signal), signal),
    },
  };
}
