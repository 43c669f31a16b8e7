import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { unlessAborted } from "../../cluster/waiting.ts";
import { EngineFailure } from "../../common/errors.ts";
import { parseDatabaseName, requireOurDatabase } from "../database-name.ts";
import type { EngineRequest, Leftovers } from "../engine.ts";
import { BUILT_IN_CATALOG, inBuiltInCatalog, openLink } from "./server-link.ts";
import { requireSharedFolder } from "./server-survey.ts";
import { parseServerUrl } from "./server-url.ts";
import type { ThriftSession } from "./thrift-session.ts";
import { type Endpoint, negotiate } from "./thrift-socket.ts";

/** So that a frozen server cannot hold up the end of a run. */
const DROP_TIMEOUT_MS = 120_000;

function ours(database: string): string {
  requireOurDatabase(database);
  return inBuiltInCatalog(database);
}

const drop = (session: ThriftSession, database: string, signal: AbortSignal) =>
  session.run(`DROP DATABASE IF EXISTS ${ours(database)} CASCADE`, signal);

/** The databases that one run has made on the user's server. */
export class OwnDatabases {
  /** Including those whose CREATE was never answered. */
  readonly names = new Set<string>();
  readonly #creating: Promise<unknown>[] = [];

  /** Never cancelled: a statement that was cancelled might yet create the database after it was dropped. */
  async create(session: ThriftSession, database: string, signal: AbortSignal): Promise<void> {
    const creating = session.run(`CREATE DATABASE ${ours(database)}`).then(
      () => this.names.add(database),
      (error) => {
        if (error instanceof EngineFailure) this.names.add(database);
        throw error;
      },
    );
    this.#creating.push(creating);
    await unlessAborted(creating, signal);
  }

  /** Waits, for a while, until `names` is whole. */
  async settle(): Promise<void> {
    await unlessAborted(Promise.allSettled(this.#creating), AbortSignal.timeout(DROP_TIMEOUT_MS)).catch(() => {});
  }

  /** Over a new connection, as the run's may have been lost. What could not be dropped stays in `names`. */
  async dropAll(endpoint: Endpoint): Promise<void> {
    const link = this.names.size > 0 && (await openLink(endpoint).catch(() => undefined));
    if (!link) return;
    for (const database of this.names) {
      await drop(link.session, database, AbortSignal.timeout(DROP_TIMEOUT_MS)).then(
        () => this.names.delete(database),
        () => {},
      );
    }
    link.thrift.close();
  }
}

/** A run's copies in the shared folder are named as its databases are, and are listed and removed with them. */
export async function findLeftovers({ url = "", env }: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  const address = parseServerUrl(url);
  await requireSharedFolder(address, true);
  const { endpoint } = await negotiate(address, env, signal);
  const { thrift, session } = await openLink(endpoint, signal);
  try {
    const folder = address.folder?.here;
    const onServer = await session.run(`SHOW DATABASES IN ${BUILT_IN_CATALOG} LIKE 'layoutbench_*'`, signal);
    const names = [...onServer.map(([name]) => name ?? ""), ...(folder ? await readdir(folder) : [])];
    return {
      databases: [...new Set(names.filter((name) => parseDatabaseName(name)))].sort(),
      async drop(database) {
        await drop(session, database, signal);
        if (folder) await rm(join(folder, database), { recursive: true, force: true });
      },
      close: async () => thrift.close(),
    };
  } catch (error) {
    thrift.close();
    throw error;
  }
}
