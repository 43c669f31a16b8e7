import { waitFor } from "../../cluster/waiting.ts";
import { messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import type { Evidence } from "../engine.ts";
import { setStatement } from "./dialect.ts";
import type { Flavor, OpenDatabase } from "./flavor.ts";
import { rethrowIfFatal } from "./settle.ts";

/** BEs report within seconds, and StarRocks stops waiting for them after ten. */
const PROFILE_MS = 20_000;
const RESTORE_MS = 15_000;

export interface Probing {
  flavor: Flavor;
  db: OpenDatabase;
  version: string;
  /** As they are while queries are timed. */
  variables: ReadonlyMap<string, string>;
  /** Gets the query's answer. */
  received?: (rows: Row[]) => void;
}

/** Gives the query's id. Profiling is off again afterwards, whatever happens. */
async function runProfiled({ flavor, db, version, variables, received }: Probing, sql: string, signal: AbortSignal) {
  const { connection } = db;
  const changes = Object.entries(flavor.profiling(version)).filter(([name]) => variables.has(name));
  try {
    for (const [name, value] of changes) await connection.rows(setStatement(name, value), signal);
    const rows = await connection.rows(sql, signal);
    received?.(rows);
    return (await connection.value("SELECT last_query_id()", signal)) ?? "";
  } finally {
    for (const [name, value] of changes) {
      const before = typeof value === "number" ? Number(variables.get(name)) : variables.get(name) === "true";
      await connection.rows(setStatement(name, before), AbortSignal.timeout(RESTORE_MS)).catch((error) => {
        if (!signal.aborted) throw error;
      });
    }
  }
}

export async function explain({ flavor, db }: Probing, sql: string, signal: AbortSignal): Promise<Evidence> {
  const plan = await db.connection.rows(`${flavor.explain} ${sql}`, signal);
  return { "plan.txt": `${plan.map(([line]) => line ?? "").join("\n")}\n` };
}

export async function probe(
  probing: Probing,
  sql: string,
  signal: AbortSignal,
  timeoutMs = PROFILE_MS,
): Promise<Evidence> {
  const { flavor, db } = probing;
  const evidence = await explain(probing, sql, signal);
  const id = await runProfiled(probing, sql, signal);

  // A profile grows as BEs report, so it must be whole and the same twice.
  const arrived = async (each: AbortSignal) => {
    const profile = (await flavor.fetchProfile(db, id, each))?.replace(/^(\s*- User: ).*/m, "$1<user>");
    if (!profile) return false;
    const unchanged = profile === evidence["profile.txt"];
    evidence["profile.txt"] = profile;
    return unchanged && flavor.readEvidence(evidence).complete;
  };
  try {
    // Outside the wait, so that a refusal ends it at once.
    await arrived(AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]));
    await waitFor("the whole profile", arrived, { timeoutMs, intervalMs: 200, signal });
  } catch (error) {
    rethrowIfFatal(error, signal);
    evidence["profile-gap.txt"] = `${messageOf(error)}\n`;
  }
  return evidence;
}
