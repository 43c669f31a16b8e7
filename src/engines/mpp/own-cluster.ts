import { DeadlinePassed, waitFor } from "../../cluster/waiting.ts";
import { plural } from "../../common/format.ts";
import type { Login } from "../connecting/sign-in.ts";
import { databaseName } from "../database-name.ts";
import type { Cluster, EngineRequest, FillingSession, StartContext } from "../engine.ts";
import { Connection } from "./connection.ts";
import { Sessions } from "./databases.ts";
import { createDatabase, dropDatabase } from "./dialect.ts";
import type { Flavor, OpenDatabase } from "./flavor.ts";
import { send } from "./http.ts";
import { identify } from "./identify.ts";
import { pinging } from "./ping.ts";
import type { MppContainers, MppServers } from "./servers.ts";
import { endpoint, parseBackEnd } from "./show.ts";
import type { LoadRoute } from "./stream-load.ts";

const HEARTBEAT_PORT = 9050;
const READY = { timeoutMs: 300_000, intervalMs: 500 };

/** The FE's redirect names an address inside the containers' network, so loads go straight to each BE in turn. */
function directRoute({ backEnds }: MppServers): LoadRoute {
  const origins = backEnds.map(({ host, httpPort }) => `http://${endpoint(host, httpPort)}`);
  let turn = 0;
  return {
    next: async (path) => new URL(path, origins[turn++ % origins.length]),
    reach(url) {
      const origin = origins[backEnds.findIndex(({ address }) => address === url.hostname)];
      return origin ? new URL(url.pathname + url.search, origin) : undefined;
    },
  };
}

/** BEs are alive before they have reported their disks, and a table made in between would miss them. */
async function registerBackEnds(connection: Connection, servers: MppServers, signal: AbortSignal): Promise<void> {
  for (const { address } of servers.backEnds) {
    const sql = `ALTER SYSTEM ADD BACKEND "${/:\d+$/.test(address) ? address : `${address}:${HEARTBEAT_PORT}`}"`;
    const add = (each: AbortSignal) =>
      connection.rows(sql, each).catch((error) => {
        if (!/already exists/i.test(error.message)) throw error;
        return true;
      });
    await waitFor("the FE to register a BE", add, { ...READY, signal });
  }
  const reported = async (each: AbortSignal) => {
    const backEnds = (await connection.fields("SHOW BACKENDS", each)).map(parseBackEnd);
    const late = backEnds.filter(({ alive, freeBytes }) => !alive || freeBytes === null);
    if (late.length > 0) throw new Error(`${late.map(({ state }) => state).join("; ")}.`);
    return backEnds.length === servers.backEnds.length;
  };
  await waitFor("the BEs to report their disks", reported, { ...READY, signal });
}

/** A table with a replica on each BE shows that each can hold one. Returns notes for the report. */
async function tryTable(flavor: Flavor, db: OpenDatabase, nodes: number, signal: AbortSignal): Promise<string[]> {
  const { connection, database } = db;
  await connection.rows(createDatabase(database), signal);
  await connection.use(database, signal);
  const holds = async (each: AbortSignal) => {
    for (const sql of [
      "DROP TABLE IF EXISTS `ready` FORCE",
      `CREATE TABLE \`ready\` (\`k\` INT NOT NULL) DUPLICATE KEY (\`k\`) DISTRIBUTED BY HASH (\`k\`) BUCKETS 1 PROPERTIES ("replication_num" = "${nodes}")`,
      "INSERT INTO `ready` VALUES (1)",
    ]) {
      await connection.rows(sql, each);
    }
    return (await connection.value("SELECT sum(`k`) FROM `ready`", each)) === "1";
  };
  await waitFor(`a table with ${plural(nodes, "replica")}`, holds, { ...READY, signal }).catch(async (error) => {
    signal.throwIfAborted();
    const backEnds = (await connection.fields("SHOW BACKENDS", signal)).map(parseBackEnd);
    throw new DeadlinePassed(`${error.message} BEs: ${backEnds.map(({ state }) => state).join("; ")}.`);
  });

  // The engines create their tables of statistics some time after they start.
  const analyzes = (each: AbortSignal) => flavor.analyze(db, flavor.analyzeStatement("ready"), each).then(() => true);
  const notes = await waitFor("statistics to work", analyzes, { ...READY, timeoutMs: 180_000, signal }).then(
    () => [],
    (error) => [error.message],
  );
  await connection.rows(dropDatabase(database), signal);
  return notes;
}

export async function startOwnCluster(
  flavor: Flavor,
  containers: MppContainers,
  request: EngineRequest,
  context: StartContext,
): Promise<Cluster<FillingSession>> {
  const servers = await containers.start(request, context);
  const { frontEnd, backEnds } = servers;
  const signal = AbortSignal.any([context.signal, servers.failure]);
  const login: Login = { host: frontEnd.host, port: frontEnd.mysqlPort, user: "root", password: "" };
  const frontEndHttp = new URL(`http://${endpoint(frontEnd.host, frontEnd.httpPort)}`);
  try {
    context.progress("waiting for the FE");
    // A SELECT would need a BE.
    const answers = async (each: AbortSignal) => {
      using trial = await Connection.open(login, each);
      await trial.rows("SHOW BACKENDS", each);
      return await trial.variables(each);
    };
    const version = identify(flavor, await waitFor("the FE to answer", answers, { ...READY, signal }));
    using connection = await Connection.open(login, signal);

    context.progress(`waiting for ${plural(backEnds.length, "BE")}`);
    await registerBackEnds(connection, servers, signal);
    context.progress("trying a table on every BE");
    const db: OpenDatabase = {
      connection,
      database: databaseName(context.id, "ready"),
      sharedData: false,
      get: (path, each) => send(new URL(path, frontEndHttp), login, { signal: each }),
    };
    const notes = await tryTable(flavor, db, backEnds.length, signal);
    servers.ready();

    const sessions = new Sessions({
      flavor,
      version,
      login,
      frontEndHttp,
      route: directRoute(servers),
      sharedData: false,
      alone: true,
      askBackEnds: (path, each) =>
        Promise.all(
          backEnds.map(({ host, httpPort }) =>
            send(new URL(path, `http://${endpoint(host, httpPort)}`), login, { signal: each }),
          ),
        ),
      cacheFolder: request.cacheFolder,
      nodeIds: [],
    });
    return {
      version,
      topology: servers.topology,
      nodes: backEnds.length,
      sharedHost: backEnds.length > 1,
      notes: [...servers.notes, ...notes, ...(flavor.caveats?.(version) ?? [])],
      privateText: servers.privateText,
      failure: servers.failure,
      ...pinging(login, backEnds.length),
      get kept() {
        return servers.kept;
      },
      links: servers.links,
      open: (design, each) => sessions.open(design, each),
      // The databases go, or stay, with the containers.
      stop() {
        sessions.close();
        return servers.stop();
      },
    };
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    await servers.stop();
    throw cause;
  }
}
