import { plural } from "../../common/format.ts";
import { checkUserServer, failStart } from "../availability.ts";
import type { Login } from "../connecting/sign-in.ts";
import { protectionOf } from "../connecting/sign-in.ts";
import { databaseName } from "../database-name.ts";
import type { Availability, Cluster, EngineRequest, FillingSession, Leftovers, StartContext } from "../engine.ts";
import { sumKnown } from "../facts.ts";
import { keptOnServer } from "../own-databases.ts";
import { spareSchemaNames } from "../private-text.ts";
import { Connection } from "./connection.ts";
import { databasesOn, Sessions } from "./databases.ts";
import { createDatabase } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { pinging } from "./ping.ts";
import { clusterPrivateText } from "./private-text.ts";
import { redirectRoute } from "./redirect-route.ts";
import { type Survey, signInTo, survey } from "./survey.ts";

const CHECK_MS = 60_000;

const live = ({ backEnds }: Survey) => backEnds.filter(({ alive }) => alive);

function describe(found: Survey): string {
  const nodes = live(found).length;
  return found.sharedData
    ? `an existing shared-data cluster with ${plural(nodes, "compute node")}`
    : `an existing cluster with ${plural(nodes, "BE")}`;
}

export function check(flavor: Flavor, request: EngineRequest): Promise<Availability> {
  return checkUserServer(CHECK_MS, async (signal) => {
    const found = await survey(flavor, request, signal);
    const { version, login, httpsOnly, sharedData } = found;
    const plainLoads = login.tls && !httpsOnly ? " for SQL, but loads may carry rows and password over plain HTTP" : "";
    return {
      how: `${flavor.title} ${version}, ${describe(found)}; ${protectionOf(login)}${plainLoads}`,
      // The disks of a shared-data cluster are only its cache.
      freeDiskBytes: sharedData ? null : sumKnown(live(found).map(({ freeBytes }) => freeBytes)),
    };
  });
}

/** StarRocks gives a database's creator no right to drop it. That must show while the database is still empty. */
async function checkCanDrop(flavor: Flavor, login: Login, { id, signal }: StartContext): Promise<void> {
  const database = databaseName(id, "ready");
  const refuse = (what: string) => (error: { sqlMessage?: string }) => {
    if (error.sqlMessage === undefined) throw error;
    throw new Error(`${what} A run needs ${flavor.grants}. The FE said: ${error.sqlMessage}`);
  };
  using connection = await Connection.open(login, signal);
  const databases = databasesOn(login);
  const create = (deadline: AbortSignal) => connection.rows(createDatabase(database), deadline);
  // Without the run's signal: an interrupt between the two statements would leave the database behind.
  await databases.create(database, create).catch(refuse("The user cannot create a database."));
  await databases
    .drop(database)
    .catch(refuse(`The user cannot drop ${database}, which is empty and was made to try that. Have it dropped.`));
}

export async function start(
  flavor: Flavor,
  request: EngineRequest,
  context: StartContext,
): Promise<Cluster<FillingSession>> {
  context.progress("connecting");
  const refused = (error: unknown) => failStart(error, "cluster", context);
  const found = await survey(flavor, request, context.signal).catch(refused);
  const { version, login, frontEndHttp, sharedData, backEnds } = found;
  const { resourceGroup, cacheFolder, keep } = request;
  if (!keep) await checkCanDrop(flavor, login, context).catch(refused);
  const route = redirectRoute(found);
  const sessions = new Sessions({
    flavor,
    version,
    login,
    frontEndHttp,
    route,
    sharedData,
    alone: false,
    resourceGroup,
    cacheFolder,
    nodeIds: [],
  });
  const privateText = clusterPrivateText(found);
  const nodes = live(found);
  let stopped: Promise<void> | undefined;

  return {
    version,
    topology: describe(found),
    nodes: nodes.length,
    sharedHost: new Set(nodes.map(({ host }) => host)).size < nodes.length,
    notes: [
      "The cluster's other work, tablet balancing and automatic statistics went on during the run.",
      sharedData &&
        "This is a shared-data cluster: tables are in remote storage, and timings depend on the nodes' caches.",
      nodes.length < backEnds.length && `${backEnds.length - nodes.length} of its ${backEnds.length} nodes were down.`,
      resourceGroup !== undefined &&
        "Queries ran in the resource group that was named. Loads from files and statistics did not.",
    ].filter((note) => typeof note === "string"),
    privateText,
    // Their processes are not ours to watch: a death shows in the next statement or ping.
    failure: new AbortController().signal,
    ...pinging(login, nodes.length, sharedData ? flavor.showComputeNodes : undefined),
    get kept() {
      return keep && sessions.databases.names.size > 0 ? keptOnServer(context.id) : undefined;
    },
    open(design, signal) {
      spareSchemaNames(privateText, design.tables);
      return sessions.open(design, signal);
    },
    async stop() {
      sessions.close();
      if (!keep) stopped ??= sessions.databases.dropAll(context.notice);
      await stopped;
    },
  };
}

export async function leftovers(flavor: Flavor, request: EngineRequest, signal: AbortSignal): Promise<Leftovers> {
  const { login, ...opened } = await signInTo(flavor, request, signal);
  using connection = opened.connection;
  const rows = await connection.rows("SHOW DATABASES", signal);
  return databasesOn(login).leftoversAmong(
    rows.map(([name]) => name),
    signal,
  );
}
