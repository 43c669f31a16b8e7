import { messageOf, Unavailable } from "../../common/errors.ts";
import type { Connector, Login } from "../connecting/sign-in.ts";
import { signIn } from "../connecting/sign-in.ts";
import type { EngineRequest } from "../engine.ts";
import { mysqlRefusal } from "../mysql-protocol/client.ts";
import { Connection } from "./connection.ts";
import { literal, setStatement } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { whyHttpsOnly } from "./http-policy.ts";
import { identify } from "./identify.ts";
import { type BackEnd, endpoint, hostOf, parseBackEnd } from "./show.ts";
import { parseClusterUrl } from "./url.ts";

/** What the user's cluster says of itself. */
export interface Survey {
  login: Login;
  version: string;
  sharedData: boolean;
  frontEndHttp: URL;
  /** Why no request may go over plain HTTP, if none may. */
  httpsOnly: ReturnType<typeof whyHttpsOnly>;
  /** With the compute nodes of a shared-data cluster, and with those that are down. */
  backEnds: BackEnd[];
  frontEndHosts: string[];
}

export async function signInTo(flavor: Flavor, request: EngineRequest, signal: AbortSignal) {
  const url = parseClusterUrl(request.url ?? "", flavor.name);
  const connector: Connector<Connection> = {
    open: (login) => Connection.open(login, signal),
    refusalOf: mysqlRefusal,
    otherwise: (cause) =>
      new Unavailable(
        `No FE answers on port ${url.port}: ${cause}.`,
        "Check the host, and give the query port, usually 9030.",
      ),
  };
  const { login, connection } = await signIn(connector, url, request.env.LAYOUTBENCH_PASSWORD ?? "", signal);
  try {
    return { url, login, connection, version: identify(flavor, await connection.variables(signal)) };
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** Only reads. */
export async function survey(flavor: Flavor, request: EngineRequest, signal: AbortSignal): Promise<Survey> {
  const { url, login, version, ...opened } = await signInTo(flavor, request, signal);
  using connection = opened.connection;
  const ask = (sql: string, fix = `The user needs ${flavor.privilege}.`) =>
    connection.fields(sql, signal).catch((error) => {
      signal.throwIfAborted();
      throw new Unavailable(`${sql} failed: ${messageOf(error)}.`, fix);
    });
  async function config(key: string): Promise<string | undefined> {
    const rows = await ask(`${flavor.showConfig} LIKE ${literal(`%${key}`)}`);
    // Doris lists some under a prefix.
    return rows.find(({ Key }) => Key === key || Key === `experimental_${key}`)?.Value ?? undefined;
  }

  const nodes = await ask("SHOW BACKENDS");
  const sharedData = await flavor.isSharedData(config);
  if (sharedData && flavor.showComputeNodes) nodes.push(...(await ask(flavor.showComputeNodes)));
  const backEnds = nodes.map(parseBackEnd);
  if (!backEnds.some(({ alive }) => alive)) throw new Unavailable("The cluster has no live BE.", "Start one.");
  if (request.resourceGroup !== undefined) {
    await ask(setStatement(flavor.resourceGroupVariable, request.resourceGroup), "Check --resource-group.");
    const groups = flavor.showResourceGroups && (await ask(flavor.showResourceGroups));
    if (groups && !groups.some(({ Name }) => Name === request.resourceGroup)) {
      throw new Unavailable(`The cluster has no group "${request.resourceGroup}".`, "Check --resource-group.");
    }
  }

  const https = url.tls !== "off" && (await config("enable_https")) === "true";
  const backEndHosts = backEnds.map(({ host }) => host);
  const httpsOnly = whyHttpsOnly(url, login.password, backEndHosts);
  if (httpsOnly && !https) {
    throw new Unavailable(
      `The FE offers no HTTPS (enable_https), so loads would use plain HTTP, ${httpsOnly.reason}.`,
      httpsOnly.fix,
    );
  }
  const httpPort = url.httpPort ?? (await config(https ? "https_port" : "http_port")) ?? 8030;
  return {
    login,
    version,
    sharedData,
    frontEndHttp: new URL(`${https ? "https" : "http"}://${endpoint(url.host, httpPort)}`),
    httpsOnly,
    backEnds,
    frontEndHosts: (await ask("SHOW FRONTENDS")).map(hostOf),
  };
}
