import { InputError } from "../../common/errors.ts";
import { newRunId, parseDatabaseName } from "../database-name.ts";
import type { Cluster, EngineRequest, FillingSession, Leftovers, StartContext } from "../engine.ts";
import { spareSchemaNames } from "../private-user.ts";
import type { ServerSet } from "../row-servers/server-set.ts";
import { postgresLeftovers, startPostgres } from "./server/index.ts";
import { dropSchema, PostgresSession } from "./session.ts";
import { changedSettings } from "./settings.ts";

const ON_SHARDS =
  "The coordinator joins and groups whatever a shard cannot finish alone, and pulling those rows counts as a shuffle.";
const KEPT =
  "A layout's tables are in the schema layoutbench_…, in the database of that name or, for dataset.tables, in yours.";

export async function startCluster(request: EngineRequest, context: StartContext): Promise<Cluster<FillingSession>> {
  const servers = await startPostgres(request, context);
  const { version, topology, nodes, sharedHost, notes, privateText, failure, ping, kept, sentBytes, shards } = servers;
  const sessions = new Map<string, PostgresSession>();
  let stopped: Promise<void> | undefined;
  async function stop() {
    for (const [name, session] of sessions) {
      if (request.keep || !session.ownsSchema) continue;
      await session
        .drop()
        .catch(() => context.notice(`Could not drop ${name}. layoutbench clean --url URL removes it.`));
    }
    await servers.stop();
  }
  return {
    version,
    topology,
    nodes,
    sharedHost,
    privateText,
    failure,
    ping,
    sentBytes,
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

/** The server at `request.url`, outside a run. Why it cannot be reached is then the user's to fix. */
export function reachServer(request: EngineRequest, signal: AbortSignal): Promise<ServerSet> {
  let said: string | undefined;
  const context = { signal, id: newRunId(), progress() {}, notice: (line: string) => (said = line) };
  return startPostgres({ ...request, withoutFiles: true }, context).catch((error) => {
    throw said ? new InputError(said) : error;
  });
}

/** Our databases, and our schemas in the database that the URL names. */
export async function findLeftovers(request: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  const own = await postgresLeftovers(request, signal);
  let servers: ServerSet | undefined;
  const close = async () => void (await Promise.all([own.close(), servers?.stop()]));
  try {
    servers = await reachServer(request, signal);
    const { coordinator } = servers;
    const connection = await coordinator.connect(undefined, signal);
    const owned = "SELECT nspname FROM pg_namespace WHERE pg_has_role(nspowner, 'USAGE') ORDER BY 1";
    const names = (await connection.query(owned, [], signal)).map(([name]) => name ?? "");
    const schemas = names.filter((name) => parseDatabaseName(name) && !own.databases.includes(name));
    return {
      databases: [...own.databases, ...schemas],
      schemas,
      drop: (name) => (schemas.includes(name) ? dropSchema(coordinator, name) : own.drop(name)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
