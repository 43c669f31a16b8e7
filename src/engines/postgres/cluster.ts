import { parseDatabaseName } from "../database-name.ts";
import type { Cluster, EngineRequest, FillingSession, Leftovers, StartContext } from "../engine.ts";
import { CLEAN_COMMAND } from "../own-databases.ts";
import { spareSchemaNames } from "../private-text.ts";
import { startServers } from "../row-servers/server-set.ts";
import { leftoversOn, reachUserServer } from "../row-servers/user-server.ts";
import { dbms } from "./server/dbms.ts";
import { dropSchema, PostgresSession } from "./session.ts";
import { changedSettings } from "./settings.ts";

const ON_SHARDS =
  "The coordinator joins and groups whatever a shard cannot finish alone, and pulling those rows counts as a shuffle.";
const KEPT =
  "A layout's tables are in the schema layoutbench_…, in the database of that name or, for dataset.tables, in yours.";

export async function startCluster(request: EngineRequest, context: StartContext): Promise<Cluster<FillingSession>> {
  const servers = await startServers(dbms, request, context);
  const { notes, privateText, kept, shards } = servers;
  const sessions = new Map<string, PostgresSession>();
  let stopped: Promise<void> | undefined;
  async function stop() {
    for (const [name, session] of sessions) {
      if (request.keep || !session.ownsSchema) continue;
      await session.drop().catch(() => context.notice(`Could not drop ${name}. Run: ${CLEAN_COMMAND}`));
    }
    await servers.stop();
  }
  return {
    ...servers,
    notes: [...notes, changedSettings(shards.length > 0), ...(shards.length > 0 ? [ON_SHARDS] : [])],
    kept: kept && [...kept, KEPT],
    async open(design, signal) {
      spareSchemaNames(privateText, design.tables);
      const session = new PostgresSession(design, servers, request.cacheFolder);
      sessions.set(design.database, session);
      await session.open(signal);
      return session;
    },
    stop: () => (stopped ??= stop()),
  };
}

/** Our databases, and our schemas in the database that the URL names. */
export async function findLeftovers(request: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  const server = await reachUserServer(dbms, request, signal);
  const { databases, drop } = await leftoversOn(server, signal);
  const owned = "SELECT nspname FROM pg_namespace WHERE pg_has_role(nspowner, 'USAGE') ORDER BY 1";
  const names = (await server.ask(owned, signal)).map(([name]) => name ?? "");
  const schemas = names.filter((name) => parseDatabaseName(name) && !databases.includes(name));
  return {
    databases: [...databases, ...schemas],
    schemas,
    drop: (name) => (schemas.includes(name) ? dropSchema(server, name) : drop(name)),
  };
}
