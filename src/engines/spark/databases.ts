import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { unique } from "../../common/lists.ts";
import type { EngineRequest, Leftovers } from "../engine.ts";
import { OwnDatabases } from "../own-databases.ts";
import { BUILT_IN_CATALOG, inBuiltInCatalog, openAdminSession } from "./admin-session.ts";
import { requireSharedFolder } from "./server-survey.ts";
import { parseServerUrl } from "./server-url.ts";
import { SparkError } from "./thrift-session.ts";
import { type Endpoint, negotiate } from "./thrift-socket.ts";

export const databasesOn = (endpoint: Endpoint): OwnDatabases =>
  new OwnDatabases({
    isAnswer: (error) => error instanceof SparkError,
    async drop(database, deadline) {
      using admin = await openAdminSession(endpoint, deadline);
      await admin.session.run(`DROP DATABASE IF EXISTS ${inBuiltInCatalog(database)} CASCADE`, deadline);
    },
  });

/** A run's copies in the shared folder are named as its databases are, and are listed and removed with them. */
export async function findLeftovers({ url = "", env }: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  const address = parseServerUrl(url);
  await requireSharedFolder(address, true);
  const { endpoint } = await negotiate(address, env, signal);
  using admin = await openAdminSession(endpoint, signal);
  const folder = address.folder?.here;
  const onServer = await admin.session.run(`SHOW DATABASES IN ${BUILT_IN_CATALOG} LIKE 'layoutbench_*'`, signal);
  const names = [...onServer.map(([name]) => name), ...(folder ? await readdir(folder) : [])];
  const { databases, drop } = databasesOn(endpoint).leftoversAmong(unique(names).sort(), signal);
  return {
    databases,
    async drop(database) {
      await drop(database);
      if (folder) await rm(join(folder, database), { recursive: true, force: true });
    },
  };
}
