import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { Unavailable } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import { checkUserServer } from "../availability.ts";
import { protectionOf } from "../connecting/sign-in.ts";
import { databaseName } from "../database-name.ts";
import type { Availability, Cluster, EngineRequest, FillingSession, StartContext } from "../engine.ts";
import { keptOnServer } from "../own-databases.ts";
import { privateTextOf, spareSchemaNames } from "../private-text.ts";
import { BUILT_IN_CATALOG, inBuiltInCatalog, openAdminSession } from "./admin-session.ts";
import { databasesOn } from "./databases.ts";
import { closeAll, type OpenSessions } from "./open-sessions.ts";
import { pinger } from "./ping.ts";
import { privateLocation, privatePaths } from "./private-text.ts";
import { type Executor, SEVERAL_NODES_NOTE } from "./rest.ts";
import { FOLDER_FIX, findRest, isOn, requireSharedFolder, requireSuitable, surveyServer } from "./server-survey.ts";
import { parseServerUrl, type SparkUrl } from "./server-url.ts";
import { openSession, type SparkServer } from "./session.ts";
import { POOL_SETTING } from "./settings.ts";
import { setStatement } from "./sql.ts";
import { copy, link, serverSees, staging } from "./staging.ts";
import { negotiate } from "./thrift-socket.ts";

const CHECK_TIMEOUT_MS = 180_000;

/** Connects and refuses what will not work. It changes nothing, and the caller closes `thrift`. */
export async function reach(request: EngineRequest, signal: AbortSignal) {
  const url = parseServerUrl(request.url ?? "");
  const { endpoint, local } = await negotiate(url, request.env, signal);
  const { thrift, session } = await openAdminSession(endpoint, signal);
  try {
    const survey = await surveyServer(session, signal);
    requireSuitable(survey, request);
    if (!request.withoutFiles) await requireSharedFolder(url, local);
    return { url, endpoint, thrift, session, survey, rest: await findRest(url, survey, signal) };
  } catch (error) {
    thrift.close();
    throw error;
  }
}

/** What each of our sessions runs first. */
export const prelude = ({ resourceGroup }: EngineRequest): string[] => [
  `SET CATALOG ${BUILT_IN_CATALOG}`,
  setStatement("spark.sql.ui.explainMode", "formatted"),
  ...(resourceGroup === undefined ? [] : [setStatement(POOL_SETTING, resourceGroup)]),
];

export function checkUserCluster(request: EngineRequest): Promise<Availability> {
  return checkUserServer(CHECK_TIMEOUT_MS, async (signal) => {
    const { thrift, endpoint, survey, rest } = await reach(request, signal);
    thrift.close();
    return {
      how: `Spark ${survey.version}${typeof rest === "string" ? ", without its REST API" : ""}; ${protectionOf(endpoint)}`,
    };
  });
}

/** Without a shared folder, links in one that only this user can read: enough for their own server on this machine. */
async function makeSourceFolder({ folder }: Pick<SparkUrl, "folder">, cacheFolder: string, id: string) {
  if (!folder) {
    const { path, remove } = await createWorkFolder(cacheFolder, "spark");
    return { here: path, there: `file:${path}`, place: link, remove };
  }
  const name = databaseName(id, "ready");
  const here = join(folder.here, name);
  await mkdir(here);
  return {
    here,
    there: `${folder.there}/${name}`,
    place: copy,
    remove: () => rm(here, { recursive: true, force: true }),
  };
}

function describe(executors: Executor[] | undefined, oneProcess: boolean, asked: number) {
  const server = "an existing Thrift server";
  if (!executors?.length) {
    const unknown = "The number of Spark's executors is unknown, so the number of nodes shown is only a placeholder.";
    return oneProcess
      ? { topology: `${server} of one process`, nodes: 1, sharedHost: false, notes: [] }
      : { topology: server, nodes: asked, sharedHost: false, notes: [unknown] };
  }
  const nodes = executors.length;
  const hosts = new Set(executors.map(({ host }) => host)).size;
  const cores = executors.reduce((sum, executor) => sum + executor.cores, 0);
  return {
    topology: `${server} with ${plural(nodes, "executor")} on ${plural(hosts, "host")} and ${plural(cores, "core")} in all`,
    nodes,
    bucketSlots: cores,
    sharedHost: hosts < nodes,
    notes: nodes > 1 ? [SEVERAL_NODES_NOTE] : [],
  };
}

export async function startUserCluster(
  request: EngineRequest,
  context: StartContext,
): Promise<Cluster<FillingSession>> {
  const { signal, id } = context;
  signal.throwIfAborted();
  context.progress("Connecting to Spark");
  const { url, endpoint, thrift, session, survey, rest } = await reach(request, signal);
  const databases = databasesOn(endpoint);
  const sessions: OpenSessions = new Map();
  const failure = new AbortController();
  let folder: Awaited<ReturnType<typeof makeSourceFolder>> | undefined;
  let stopped: Promise<void> | undefined;
  thrift.broken.addEventListener("abort", () => stopped || failure.abort(thrift.broken.reason));

  const release = async () => {
    // This also cancels what they still run.
    await closeAll(sessions, endpoint);
    thrift.close();
    if (!request.keep) await databases.dropAll(context.notice);
    await folder?.remove();
  };
  const stop = () => {
    stopped ??= release();
    return stopped;
  };

  try {
    folder = await makeSourceFolder(request.withoutFiles ? {} : url, request.cacheFolder, id);
    if (!request.withoutFiles && !(await serverSees(session, folder, signal))) {
      const where = url.folder ? "the folder that --url names" : "this user's files on this machine";
      throw new Unavailable(`The server cannot read ${where}, so no data can be loaded`, FOLDER_FIX);
    }
    const executors = typeof rest === "string" ? undefined : await rest.executors(signal);
    const hosts = [url.host, survey["spark.driver.host"], ...(executors ?? []).map(({ host }) => host)];
    if (typeof rest !== "string") hosts.push(rest.host);
    const privateText = privateTextOf(endpoint, [
      ...hosts.flatMap((host): [string, string][] => (host ? [[host, "<host>"]] : [])),
      ...privateLocation(survey["spark.sql.warehouse.dir"], "<warehouse>"),
      ...privateLocation(folder.there, "<source>"),
      ...privatePaths({ "<source>": folder.here }),
    ]);

    const server: SparkServer = {
      thrift,
      rest,
      stage: staging(folder, folder.place),
      prelude: prelude(request),
      sessions,
      async createDatabase(database, signal) {
        const create = `CREATE DATABASE ${inBuiltInCatalog(database)}`;
        await databases.create(database, (deadline) => session.run(create, deadline), signal);
        // A metastore may put it elsewhere than Spark's own setting says.
        const rows = await session.run(`DESCRIBE DATABASE ${inBuiltInCatalog(database)}`, signal);
        const parent = rows.find(([name]) => name === "Location")?.[1]?.replace(/\/[^/]*$/, "");
        for (const [text, replacement] of privateLocation(parent, "<warehouse>")) privateText.set(text, replacement);
      },
    };
    const { notes, ...shape } = describe(executors, /^local(\[|$)/.test(survey["spark.master"] ?? ""), request.nodes);
    if (typeof rest === "string") notes.push(rest);
    if (isOn(survey["spark.dynamicAllocation.enabled"])) {
      notes.push(
        "The server adds and removes executors as it needs them, so samples may have run on different numbers.",
      );
    }
    return {
      version: survey.version,
      ...shape,
      notes,
      privateText,
      failure: failure.signal,
      ping: pinger(thrift),
      kept: request.keep ? keptOnServer(id) : undefined,
      open(design, signal) {
        spareSchemaNames(privateText, design.tables);
        return openSession(server, design, signal);
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
