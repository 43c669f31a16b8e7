import type { Evidence } from "../engine.ts";
import type { Connection } from "../row-servers/connection.ts";
import { explained, firstRelation, hasParameters, nodesUnder, pushedWork } from "./evidence/plan-json.ts";
import { parseChildName } from "./names.ts";

export interface Probed {
  /** Inside a transaction. */
  coordinator: Connection;
  /** With the settings that the coordinator's own sessions there have. */
  shards: Connection[];
  fetchSize: number;
}

async function explainText(connection: Connection, statement: string, signal: AbortSignal): Promise<string> {
  return (await connection.run(statement, signal, { single: true })).rows.map(([line]) => line).join("\n");
}

/** The coordinator's plan ends at a shard's statement, so each of those is explained on its shard. */
async function shardPlans({ shards, fetchSize }: Probed, plan: string, run: boolean, signal: AbortSignal) {
  const plans = new Map<string, unknown>();
  for (const node of nodesUnder(explained.parse(JSON.parse(plan)).Plan)) {
    const sql = node["Remote SQL"];
    if (!sql || plans.has(sql) || hasParameters(sql)) continue;
    const [piece] = parseChildName(firstRelation(pushedWork(node)))?.piece ?? [];
    const shard = piece === undefined ? undefined : shards[piece % shards.length];
    if (!shard) continue;
    const analyze = run && node["Actual Loops"] === 1;
    // Through a cursor, as postgres_fdw reads it, which rules out a parallel plan.
    const statement = `EXPLAIN (ANALYZE ${analyze}, TIMING off, COSTS off, FORMAT JSON) DECLARE probe CURSOR FOR ${sql}`;
    plans.set(sql, JSON.parse(await explainText(shard, statement, signal)));
  }
  return JSON.stringify({ fetchSize, plans: Object.fromEntries(plans) });
}

/** With `run`, the query is run once on the coordinator, and each shard's statement once more on its shard. */
export async function collectEvidence(on: Probed, sql: string, run: boolean, signal: AbortSignal): Promise<Evidence> {
  const text = await explainText(on.coordinator, `EXPLAIN (VERBOSE) ${sql}`, signal);
  // The plan stays the same, but its counts are exact: of several workers PostgreSQL gives a rounded mean.
  await on.coordinator.run("SET LOCAL max_parallel_workers = 0", signal);
  const json = await explainText(on.coordinator, `EXPLAIN (ANALYZE ${run}, VERBOSE, FORMAT JSON) ${sql}`, signal);
  return {
    "plan.txt": text,
    [run ? "profile.json" : "plan.json"]: json,
    ...(on.shards.length > 0 && { "shards.json": await shardPlans(on, json, run, signal) }),
  };
}
