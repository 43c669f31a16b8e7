import { join } from "node:path";
import type { Command } from "../../cluster/owned-process.ts";
import { LOOPBACK } from "../../cluster/ports.ts";
import type { Java } from "./prerequisites.ts";
import { DAEMON_HEAP_MIB, type Sizing } from "./sizing.ts";

export interface LocalSpark {
  home: string;
  java: Java;
  sizing: Sizing;
}

export interface Launch extends LocalSpark {
  /** Tells our server from another that took its port. */
  appName: string;
  folder: string;
  ports: Record<"thrift" | "ui" | "master", number>;
  searchPath: string | undefined;
}

export const LOG_CONFIGURATION = `rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %p %c{1}: %m%n%ex{3}
logger.master.name = org.apache.spark.deploy.master.Master
logger.master.level = info
`;
export const MASTER_READY = /^INFO Master: I have been elected leader/;
/** A worker would quietly start a new, cold executor. */
export const EXECUTOR_LOST = /^ERROR TaskSchedulerImpl: Lost executor/;

const masterUrl = ({ ports }: Launch) => `spark://${LOOPBACK}:${ports.master}`;
const flags = (flag: string, values: Record<string, string | number | boolean>) =>
  Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${value}`]);

function javaOptions({ folder }: Launch): string {
  return `-Duser.timezone=UTC "-Djava.io.tmpdir=${join(folder, "tmp").replace(/["\\]/g, "\\$&")}"`;
}

/** The environment is built from nothing, so that no Spark, Hive or Hadoop configuration of the user's applies. */
function sparkClass(launch: Launch, name: string, args: (string | number)[], heapMiB = DAEMON_HEAP_MIB): Command {
  const env = {
    PATH: launch.searchPath,
    LC_ALL: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
    JAVA_HOME: launch.java.home,
    SPARK_HOME: launch.home,
    SPARK_CONF_DIR: join(launch.folder, "conf"),
    SPARK_LOCAL_IP: LOOPBACK,
    SPARK_LOCAL_HOSTNAME: LOOPBACK,
    // Relative, because Spark splits this at commas.
    SPARK_LOCAL_DIRS: "tmp",
    SPARK_SCALA_VERSION: "2.13",
    SPARK_DAEMON_MEMORY: `${heapMiB}m`,
    SPARK_DAEMON_JAVA_OPTS: `${javaOptions(launch)} -Dspark.master.rest.enabled=false -Dspark.ui.killEnabled=false`,
  };
  const script = join(launch.home, "bin", "spark-class");
  return { name, program: "bash", args: [script, ...args.map(String)], cwd: launch.folder, env };
}

export function masterCommand(launch: Launch): Command {
  const address = ["--host", LOOPBACK, "--port", launch.ports.master, "--webui-port", 0];
  return sparkClass(launch, "The Spark master", ["org.apache.spark.deploy.master.Master", ...address]);
}

export function workerCommand(launch: Launch, number: number): Command {
  const { coresPerNode, heapMiB } = launch.sizing;
  return sparkClass(launch, `Spark worker ${number}`, [
    "org.apache.spark.deploy.worker.Worker",
    ...["--host", LOOPBACK, "--webui-port", 0, "--cores", coresPerNode, "--memory", `${heapMiB}m`],
    ...["--work-dir", join(launch.folder, `worker-${number}`), masterUrl(launch)],
  ]);
}

export function thriftServerCommand(launch: Launch): Command {
  const { folder, ports, sizing } = launch;
  const standalone = {
    "spark.master": masterUrl(launch),
    "spark.executor.memory": `${sizing.heapMiB}m`,
    "spark.executor.extraJavaOptions": javaOptions(launch),
    // Executors on one host would otherwise read each other's shuffle files straight from the disk.
    "spark.shuffle.readHostLocalDisk": false,
  };
  const spark = {
    ...(sizing.nodes === 1 ? { "spark.master": "local[*]" } : standalone),
    "spark.app.name": launch.appName,
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.warehouse.dir": join(folder, "warehouse"),
    "spark.ui.port": ports.ui,
    "spark.ui.killEnabled": false,
    "spark.ui.showConsoleProgress": false,
  };
  const hive = {
    "hive.server2.thrift.bind.host": LOOPBACK,
    "hive.server2.thrift.port": ports.thrift,
    "hive.server2.authentication": "NOSASL",
    "hive.server2.enable.doAs": false,
    "hive.server2.logging.operation.enabled": false,
    "hive.exec.scratchdir": join(folder, "tmp", "hive"),
  };
  const args = [
    "org.apache.spark.deploy.SparkSubmit",
    ...["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"],
    ...flags("--conf", spark),
    "spark-internal",
    ...flags("--hiveconf", hive),
  ];
  // Spark counts the Thrift server as a daemon, whose heap and Java options win over the driver's.
  return sparkClass(launch, "The Spark driver", args, sizing.heapMiB);
}
