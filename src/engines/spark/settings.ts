import { EngineFailure, InputError, messageOf } from "../../common/errors.ts";
import type { LayoutDesign, Session } from "../engine.ts";
import { dialect, harnessSettings, setStatement } from "./sql.ts";
import type { ThriftSession } from "./thrift-session.ts";

export const POOL_SETTING = "spark.sql.thriftserver.scheduler.pool";
export const INCREMENTAL_SETTING = "spark.sql.thriftServer.incrementalCollect";

/** The defaults that decide how a layout is planned, read and stored. */
const RECORDED = [
  "spark.sql.adaptive.enabled",
  "spark.sql.adaptive.advisoryPartitionSizeInBytes",
  "spark.sql.adaptive.coalescePartitions.enabled",
  "spark.sql.adaptive.skewJoin.enabled",
  "spark.sql.ansi.enabled",
  "spark.sql.autoBroadcastJoinThreshold",
  "spark.sql.bucketing.coalesceBucketsInJoin.enabled",
  "spark.sql.cbo.enabled",
  "spark.sql.files.maxPartitionBytes",
  "spark.sql.join.preferSortMergeJoin",
  "spark.sql.legacy.bucketedTableScan.outputOrdering",
  "spark.sql.parquet.compression.codec",
  "spark.sql.parquet.filterPushdown",
  "spark.sql.requireAllClusterKeysForCoPartition",
  "spark.sql.shuffle.partitions",
  "spark.sql.sources.bucketing.autoBucketedScan.enabled",
  "spark.sql.sources.bucketing.enabled",
  INCREMENTAL_SETTING,
  POOL_SETTING,
];

export async function readSetting(
  session: ThriftSession,
  key: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const value = (await session.run(`SET ${dialect.identifier(key)}`, signal))[0]?.[1];
  return value === "<undefined>" ? undefined : (value ?? undefined);
}

export async function applySettings(
  session: ThriftSession,
  design: LayoutDesign,
  signal: AbortSignal,
): Promise<Pick<Session, "settings" | "defaults" | "notes">> {
  const read = (key: string) => readSetting(session, key, signal);
  const documented = await session.run("SET -v", signal);
  const defaults = Object.fromEntries(documented.map(([name, value]) => [name ?? "", value ?? ""]));
  // Spark accepts any key. A real one has a default or, if it is optional, is in the list of documented ones.
  const isKnown = async (key: string) => Object.hasOwn(defaults, key) || (await read(key)) !== undefined;

  const notes: string[] = [];
  const base = harnessSettings(design);
  for (const [key, value] of Object.entries(base)) await session.run(setStatement(key, value), signal);
  for (const [key, value] of Object.entries(design.settings)) {
    const known = await isKnown(key);
    if (!known && key.startsWith("spark.sql.")) {
      throw new InputError(`This Spark has no setting ${key}. Correct its spelling or remove it.`);
    }
    await session.run(setStatement(key, value), signal).catch((error) => {
      if (signal.aborted || error instanceof EngineFailure) throw error;
      throw new InputError(`Spark refused the setting ${key}. Correct or remove it. ${messageOf(error)}`);
    });
    if (!known) notes.push(`Spark does not list the setting ${key}. It was set, but may have no effect.`);
  }

  const settings: Record<string, string> = {};
  for (const key of new Set([...RECORDED, ...Object.keys({ ...base, ...design.settings })].sort())) {
    const value = await read(key);
    if (value !== undefined) settings[key] = value;
  }
  return { settings, defaults, notes };
}
