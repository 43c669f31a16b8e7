import { posix } from "node:path";
import { DAEMON_HEAP_MIB, type Sizing } from "./sizing.ts";

/** A cluster that we start, as its own processes see it. */
export interface Launch {
  home: string;
  sizing: Sizing;
  /** Tells our server from another that took its port. */
  appName: string;
  /** `conf` holds `LOG_CONFIGURATION` as log4j2.properties. Only `warehouse` has to be the same for all. */
  folders: Record<"conf" | "temporary" | "warehouse", string>;
  ports: Record<"thrift" | "ui" | "master" | "masterUi", number>;
  /** Where the role of this name listens. */
  hostOf(name: string): string;
}

/** One of a cluster's processes. */
export interface Role {
  name: string;
  /** As it should start a sentence. */
  title: string;
  /** A bash script and its arguments. */
  script: string[];
  env: Record<string, string>;
}

export const LOG_CONFIGURATION = `rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
# A shortened stack trace has no line break of its own, and would hide the next message.
appender.console.layout.pattern = %p %c{1}: %m%n%ex{3}%n
logger.master.name = org.apache.spark.deploy.master.Master
logger.master.level = info
# It warns at the close of every statement, which would crowd out the end of the log.
logger.scheduler.name = org.apache.spark.scheduler.DAGScheduler
logger.scheduler.level = error
`;
export const MASTER_READY = /^INFO Master: I have been elected leader/;
/**
 * After either, times would mislead. A worker would quietly start a new, cold executor, and a cancelled task that cannot
 * be interrupted, as in a cross join, keeps its core.
 */
export const EXECUTOR_FAULT =
  /ERROR TaskSchedulerImpl: Lost executor|ERROR Executor: Killed task .* could not be stopped/;

const masterUrl = ({ hostOf, ports }: Launch) => `spark://${hostOf("master")}:${ports.master}`;
const flags = (flag: string, values: Record<string, string | number | boolean>) =>
  Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${value}`]);

/** Otherwise every JVM writes to /tmp/hsperfdata_USER, whatever its temporary folder is. */
export const NO_PERF_FILE = "-XX:-UsePerfData";

function javaOptions({ folders }: Launch): string {
  const temporary = folders.temporary.replace(/["\\]/g, "\\$&");
  // The default collector works in the background, so one query's garbage would cost the next one a core.
  return `${NO_PERF_FILE} -XX:+UseParallelGC -Duser.timezone=UTC "-Djava.io.tmpdir=${temporary}"`;
}

function role(launch: Launch, name: string, title: string, args: (string | number)[], heapMiB = DAEMON_HEAP_MIB): Role {
  const env = {
    LC_ALL: "C.UTF-8",
    SPARK_HOME: launch.home,
    SPARK_CONF_DIR: launch.folders.conf,
    SPARK_LOCAL_IP: launch.hostOf(name),
    SPARK_LOCAL_HOSTNAME: launch.hostOf(name),
    SPARK_LOCAL_DIRS: launch.folders.temporary,
    SPARK_SCALA_VERSION: "2.13",
    SPARK_LAUNCHER_OPTS: NO_PERF_FILE,
    SPARK_DAEMON_MEMORY: `${heapMiB}m`,
    SPARK_DAEMON_JAVA_OPTS: `${javaOptions(launch)} -Dspark.master.rest.enabled=false -Dspark.ui.killEnabled=false`,
  };
  return { name, title, script: [posix.join(launch.home, "bin", "spark-class"), ...args.map(String)], env };
}

export function masterRole(launch: Launch): Role {
  const { master, masterUi } = launch.ports;
  return role(launch, "master", "The Spark master", [
    "org.apache.spark.deploy.master.Master",
    ...["--host", launch.hostOf("master"), "--port", master, "--webui-port", masterUi],
  ]);
}

export function workerRoles(launch: Launch): Role[] {
  const { nodes, coresPerNode, heapMiB } = launch.sizing;
  return Array.from({ length: nodes }, (_, index) => {
    const name = `worker-${index + 1}`;
    return role(launch, name, `Spark worker ${index + 1}`, [
      "org.apache.spark.deploy.worker.Worker",
      ...["--host", launch.hostOf(name), "--webui-port", 0, "--cores", coresPerNode, "--memory", `${heapMiB}m`],
      ...["--work-dir", posix.join(launch.folders.temporary, name), masterUrl(launch)],
    ]);
  });
}

export function driverRole(launch: Launch): Role {
  const { folders, ports, sizing } = launch;
  const standalone = {
    "spark.master": masterUrl(launch),
    "spark.executor.memory": `${sizing.heapMiB}m`,
    "spark.executor.extraJavaOptions": javaOptions(launch),
    // Executors on one host would otherwise read each other's shuffle files straight from the disk.
    "spark.shuffle.readHostLocalDisk": false,
  };
  const spark = {
    ...(sizing.standalone ? standalone : { "spark.master": "local[*]" }),
    "spark.app.name": launch.appName,
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.warehouse.dir": folders.warehouse,
    // By default Spark keeps 100 generated classes, and each session has its own. Cells take turns, so every sample would
    // compile its code again and run it cold.
    "spark.sql.codegen.cache.maxEntries": 10_000,
    "spark.sql.artifact.isolation.enabled": false,
    "spark.task.reaper.enabled": true,
    "spark.task.reaper.killTimeout": "20s",
    "spark.ui.port": ports.ui,
    "spark.ui.killEnabled": false,
    "spark.ui.showConsoleProgress": false,
  };
  const hive = {
    "hive.server2.thrift.bind.host": launch.hostOf("driver"),
    "hive.server2.thrift.port": ports.thrift,
    "hive.server2.authentication": "NOSASL",
    "hive.server2.enable.doAs": false,
    "hive.server2.logging.operation.enabled": false,
    "hive.exec.scratchdir": posix.join(folders.temporary, "hive"),
  };
  const args = [
    "org.apache.spark.deploy.SparkSubmit",
    ...["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"],
    ...flags("--conf", spark),
    "spark-internal",
    ...flags("--hiveconf", hive),
  ];
  // Spark counts the Thrift server as a daemon, whose heap and Java options win over the driver's.
  return role(launch, "driver", "The Spark driver", args, sizing.heapMiB);
}
