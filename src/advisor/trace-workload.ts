import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import type { Work } from "../dataset/dataset.ts";
import type { MovementRules } from "../engines/movement-rules.ts";
import type { LeftOut, Pattern, Workload } from "../workload/workload.ts";
import type { TracedQuery } from "./choice/choice.ts";
import type { ClusterSize } from "./movement/movement.ts";
import { traceMovement } from "./movement/trace-movement.ts";
import { namedTables } from "./plan/named-tables.ts";
import { NoKnownTable, planQuery, Unreadable } from "./plan/plan-query.ts";
import type { TableSource } from "./tables/open-tables.ts";
import type { Tables } from "./tables/tables.ts";

const MOST_REASONS = 10;

export const TABLE_OPTIONS =
  "Give your own tables with --data DIR, --url URL, --scenario FILE, or --ddl FILE and --stats FILE.";

export interface LeftOutStatements {
  unread: LeftOut[];
  skipped: LeftOut[];
}

interface Named extends LeftOutStatements {
  /** Those that parse. */
  patterns: Pattern[];
  /** The tables that they name, the most used first. */
  names: string[][];
}

function leaveOut({ unread, skipped }: LeftOutStatements, { usage, place }: Pattern, error: unknown): void {
  if (!(error instanceof Unreadable)) throw error;
  const list = error instanceof NoKnownTable ? skipped : unread;
  const same = list.find(({ reason }) => reason === error.message);
  if (same) {
    same.runs += usage.runs;
    same.places.push(place);
  } else {
    list.push({ reason: error.message, runs: usage.runs, places: [place] });
  }
}

/** Parsing never yields to the event loop, so without this Ctrl-C would be ignored. */
async function yieldToInterrupts(signal: AbortSignal): Promise<void> {
  await new Promise(setImmediate);
  signal.throwIfAborted();
}

export async function nameTables(workload: Workload, signal: AbortSignal): Promise<Named> {
  const leftOut = { unread: structuredClone(workload.unread), skipped: structuredClone(workload.skipped) };
  const parsed: { pattern: Pattern; names: string[][] }[] = [];
  for (const pattern of workload.patterns) {
    await yieldToInterrupts(signal);
    try {
      const { reads, writes } = await namedTables(pattern.sql);
      const inDatabase = (parts: string[]) =>
        parts.length === 1 && pattern.database ? [pattern.database, ...parts] : parts;
      parsed.push({ pattern, names: [...reads, ...(writes ? [writes] : [])].map(inDatabase) });
    } catch (error) {
      leaveOut(leftOut, pattern, error);
    }
  }
  const names = parsed.toSorted((a, b) => b.pattern.usage.runs - a.pattern.usage.runs).flatMap((each) => each.names);
  return { ...leftOut, patterns: parsed.map(({ pattern }) => pattern), names };
}

export async function traceWorkload(
  { patterns, unread, skipped }: Named,
  { tables, rules, cluster }: { tables: Tables; rules: MovementRules; cluster: ClusterSize },
  { signal, update }: Work,
): Promise<LeftOutStatements & { queries: TracedQuery[] }> {
  const leftOut = structuredClone({ unread, skipped });
  const queries: TracedQuery[] = [];
  for (const [index, pattern] of patterns.entries()) {
    await yieldToInterrupts(signal);
    update(`${index + 1} of ${patterns.length}`);
    try {
      const plan = await planQuery(pattern.sql, tables.list, pattern.database);
      queries.push({ pattern, plan, movement: await traceMovement(plan, tables, rules, cluster) });
    } catch (error) {
      leaveOut(leftOut, pattern, error);
    }
  }
  return { ...leftOut, queries };
}

export function nothingRead(
  { unread, skipped }: LeftOutStatements,
  { kind }: TableSource,
  tableNotes: string[] = [],
): InputError {
  const all = [...unread, ...skipped];
  const lines = all
    .slice(0, MOST_REASONS)
    .map(({ reason, runs, places: [place] }) => `  ${place ?? plural(runs, "statement")}: ${reason}`);
  return new InputError(
    [
      all.length > 0 ? "No statement of the workload could be used." : "The workload holds no query. Give it some.",
      ...lines,
      ...(all.length > MOST_REASONS ? [`  There are ${all.length - MOST_REASONS} more reasons.`] : []),
      ...tableNotes.slice(0, MOST_REASONS),
      ...(kind === "generator" && all.length > 0
        ? [`The tables were assumed to be the generated retail tables. ${TABLE_OPTIONS}`]
        : []),
    ].join("\n"),
  );
}
