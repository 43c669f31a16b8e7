import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { Unavailable } from "../../common/errors.ts";
import type { EngineRequest } from "../engine.ts";
import { SparkRest } from "./rest.ts";
import type { SparkUrl } from "./server-url.ts";
import { readSetting } from "./settings.ts";
import type { ThriftSession } from "./thrift-session.ts";
import { ANSWER_TIMEOUT_MS } from "./thrift-socket.ts";
import { requireRecent } from "./versions.ts";

const DEFAULT_UI_PORT = "4040";
const KEYS = [
  "spark.app.id",
  "spark.driver.host",
  "spark.dynamicAllocation.enabled",
  "spark.master",
  "spark.scheduler.mode",
  "spark.sql.hive.thriftServer.singleSession",
  "spark.sql.warehouse.dir",
  "spark.ui.enabled",
  "spark.ui.port",
] as const;

/** What the user's server says of itself. */
export type Survey = { version: string } & { [Key in (typeof KEYS)[number]]?: string };

export const isOn = (value: string | undefined) => value?.trim().toLowerCase() === "true";

/** Only reads. */
export async function surveyServer(session: ThriftSession, signal: AbortSignal): Promise<Survey> {
  const survey: Survey = { version: "" };
  for (const key of KEYS) survey[key] = await readSetting(session, key, signal);
  if (!survey["spark.app.id"]) {
    throw new Unavailable(
      "The server is a Thrift server, but not Spark's",
      "Give the address of a Spark Thrift server.",
    );
  }
  survey.version = (await session.run("SELECT version()", signal))[0]?.[0]?.split(" ")[0] ?? "";
  return survey;
}

export function requireSuitable(survey: Survey, { resourceGroup }: EngineRequest): void {
  requireRecent(survey.version, "Use a server with 4.0 or later.");
  if (isOn(survey["spark.sql.hive.thriftServer.singleSession"])) {
    throw new Unavailable(
      "The server shares one session among all its users, so a layout's settings and views would become theirs",
      "Use one that runs without spark.sql.hive.thriftServer.singleSession.",
    );
  }
  if (resourceGroup !== undefined && survey["spark.scheduler.mode"]?.toUpperCase() !== "FAIR") {
    throw new Unavailable(
      "The server has no scheduler pools, as its spark.scheduler.mode is not FAIR",
      "Leave out --resource-group.",
    );
  }
}

export const FOLDER_FIX =
  "Add folder=PATH to --url, naming a folder that this machine can write and all of Spark's nodes can read, and serverFolder=PATH if they know it by another name.";

/** As far as can be told without writing a file. */
export async function requireSharedFolder({ folder }: SparkUrl, local: boolean): Promise<void> {
  if (!folder) {
    if (local) return;
    throw new Unavailable("The server is on another machine, and cannot read this one's data files", FOLDER_FIX);
  }
  const writable = await access(folder.here, constants.W_OK).then(
    async () => (await stat(folder.here)).isDirectory(),
    () => false,
  );
  if (!writable)
    throw new Unavailable("The folder in --url is missing or cannot be written", "Create it, or name another.");
}

/** The server's REST API, or why there is none. One that the URL names has to work. */
export async function findRest(url: SparkUrl, survey: Survey, signal: AbortSignal): Promise<SparkRest | string> {
  if (url.ui === "none") return "Spark's REST API was not used, as --url has ui=none.";
  if (!url.ui && !isOn(survey["spark.ui.enabled"] ?? "true")) return "Spark's REST API is turned off on the server.";
  const host = url.host.includes(":") ? `[${url.host}]` : url.host;
  const address = url.ui ?? `http://${host}:${survey["spark.ui.port"] ?? DEFAULT_UI_PORT}`;
  const soon = AbortSignal.any([signal, AbortSignal.timeout(ANSWER_TIMEOUT_MS)]);
  // Another application may have the port, and its figures would be another query's.
  const rest = await SparkRest.find(address, ({ id }) => id === survey["spark.app.id"], soon).catch(() => undefined);
  signal.throwIfAborted();
  if (rest) return rest;
  if (!url.ui) return "Spark's REST API was not found on the server's UI port. Add ui=http://HOST:PORT to --url.";
  throw new Unavailable(
    "The address that ui names does not answer as this server's web UI",
    "Correct it, or run without figures with ui=none.",
  );
}
