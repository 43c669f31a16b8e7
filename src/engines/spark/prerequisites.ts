import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import { findProgram, usableMemoryBytes } from "../../cluster/machine.ts";
import { Unavailable } from "../../common/errors.ts";
import { formatBytes, plural } from "../../common/format.ts";
import type { EngineRequest } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import { findInstalled, type Installation, installationAt, type Source } from "./install.ts";
import { NO_PERF_FILE } from "./launch.ts";
import { memoryNeeded, type Sizing, sizeCluster } from "./sizing.ts";
import { DEFAULT_VERSION, requireRecent, requireVersionSyntax } from "./versions.ts";

const CONDA_CLIENTS = ["micromamba", "mamba", "conda"];
/** Spark 4 is built for Java 17 and 21, and its Hadoop calls an API that Java 23 turns off. */
const [OLDEST_JAVA, NEWEST_JAVA] = [17, 22];

export interface Java {
  home: string;
  major: number;
}

export interface Prerequisites {
  java: Java;
  source: Source;
  sizing: Sizing;
}

async function describeJava(program: string, env: NodeJS.ProcessEnv): Promise<Java | undefined> {
  const { stderr } = await promisify(execFile)(program, [NO_PERF_FILE, "-XshowSettings:properties", "-version"], {
    env,
    timeout: 30_000,
  }).catch(() => ({ stderr: "" }));
  const home = /^\s*java\.home = (.+)$/m.exec(stderr)?.[1];
  const major = /^\s*java\.specification\.version = (?:1\.)?(\d+)/m.exec(stderr)?.[1];
  return home && major ? { home, major: Number(major) } : undefined;
}

async function findJava(env: NodeJS.ProcessEnv): Promise<Java> {
  let reason: string | undefined;
  for (const folders of [env.JAVA_HOME && join(env.JAVA_HOME, "bin"), env.PATH]) {
    const program = await findProgram("java", folders);
    if (!program) continue;
    const java = await describeJava(program, env);
    if (java && java.major >= OLDEST_JAVA && java.major <= NEWEST_JAVA) return java;
    reason ??= java ? `Spark does not run on Java ${java.major}` : "the java program that was found does not run";
  }
  throw new Unavailable(
    reason ?? "no Java on the PATH",
    "Install Java 17 or 21, and put it on the PATH or in JAVA_HOME.",
  );
}

async function fromSparkHome(home: string, wanted: string | undefined): Promise<Installation> {
  const found = await installationAt(resolve(home));
  if (!found) {
    throw new Unavailable(
      "SPARK_HOME is not a Spark with a Thrift server",
      "Point it at a folder with bin/spark-class and jars/spark-hive-thriftserver_*.jar, or unset it.",
    );
  }
  if (wanted !== undefined && !versionMatches(found.version, wanted)) {
    throw new Unavailable(
      `SPARK_HOME holds Spark ${found.version}, not ${wanted}`,
      `Unset SPARK_HOME to have ${wanted} installed, or leave out @${wanted}.`,
    );
  }
  return found;
}

async function findSource({ version, cacheFolder, env }: EngineRequest): Promise<Source> {
  requireVersionSyntax(version);
  if (env.SPARK_HOME) return { ...(await fromSparkHome(env.SPARK_HOME, version)), how: "SPARK_HOME" };
  const wanted = version ?? DEFAULT_VERSION;
  const installed = await findInstalled(cacheFolder, wanted);
  const client = (await Promise.all(CONDA_CLIENTS.map((name) => findProgram(name, env.PATH)))).find(Boolean);
  if (installed) return { ...installed, cached: true, client, how: `an installed Spark ${installed.version}` };
  if (client) return { client, version: wanted, how: basename(client) };
  throw new Unavailable(
    "neither SPARK_HOME nor a conda client was found",
    "Set SPARK_HOME, or put micromamba, mamba or conda on the PATH.",
  );
}

/** What a local Spark will run on. Throws `Unavailable`. */
export async function findPrerequisites(request: EngineRequest): Promise<Prerequisites> {
  if (process.platform === "win32") throw new Unavailable("a local Spark needs Linux or macOS", "Run it under WSL.");
  if (request.keep) {
    throw new Unavailable("local processes end with layoutbench, so --keep cannot keep them", "Add --containers.");
  }
  const java = await findJava(request.env);
  // Spark reads these in a table's path as a pattern, and Java a colon as the end of a class path entry.
  const special = /[*?[\]{}\\:]/.exec(request.cacheFolder)?.[0];
  if (special) {
    throw new Unavailable(
      `Spark cannot use a cache folder with "${special}" in its path`,
      "Move it with LAYOUTBENCH_CACHE.",
    );
  }
  const source = await findSource(request);
  requireRecent(source.version, "Use 4.0 or later: it is installed if SPARK_HOME is unset.");
  const { nodes } = request;
  const memory = usableMemoryBytes();
  const sizing = sizeCluster(nodes, availableParallelism(), memory);
  if (!sizing) {
    throw new Unavailable(
      `Spark on ${plural(nodes, "node")} needs ${formatBytes(memoryNeeded(nodes))} of memory, and there is ${formatBytes(memory)}`,
      nodes > 1 ? "Ask for fewer with --nodes." : "Use a larger machine or another engine.",
    );
  }
  return { java, source, sizing };
}
