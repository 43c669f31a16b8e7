import { randomBytes } from "node:crypto";

/** Lower-case letters and digits: the second of its making, so that a leftover's age is known, then chance. */
export function newRunId(now = Date.now()): string {
  return (
    Math.floor(now / 1000)
      .toString(36)
      .padStart(7, "0") + randomBytes(4).toString("hex")
  );
}

export function databaseName(runId: string, layout: number | "warm" | "small" | "ready"): string {
  return `layoutbench_${runId}_${layout}`;
}

/** Undefined for every name that `databaseName` cannot have made: such a database is never ours to drop. */
export function parseDatabaseName(name: string): { runId: string; startedAt: Date } | undefined {
  const [, runId, seconds] = name.match(/^layoutbench_(([0-9a-z]{7})[0-9a-f]{8})_(?:\d+|warm|small|ready)$/) ?? [];
  return runId && seconds ? { runId, startedAt: new Date(Number.parseInt(seconds, 36) * 1000) } : undefined;
}
