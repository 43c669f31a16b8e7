import { InputError } from "../common/errors.ts";
import { formatWhole, plural } from "../common/format.ts";
import { sumOf } from "../common/lists.ts";
import type { Work } from "../dataset/dataset.ts";
import { importance, takeName } from "../workload/digest-groups.ts";
import type { LeftOut, Pattern, Workload } from "../workload/workload.ts";
import type { TracedQuery } from "./choice/choice.ts";
import type { Machine } from "./movement/movement.ts";
import { traceMovement } from "./movement/trace-movement.ts";
import { EXTERNAL_ROWS } from "./plan/bind-from.ts";
import { namedTables } from "./plan/named-tables.ts";
import { NoKnownTable, Unreadable } from "./plan/unreadable.ts";
import { planDigest } from "./plan-digest.ts";
import { qualify } from "./tables/table-name.ts";
import type { OpenTables, TableSource } from "./tables/table-source.ts";

const MOST_REASONS = 10;
/** Of the other digests, only the most frequent sample is planned. */
const FULLY_SAMPLED = 200;

export const TABLE_OPTIONS =
  "Give your own tables with --data DIR, --url URL, --scenario FILE, or --ddl FILE and --stats FILE.";

export interface LeftOutStatements {
  unread: LeftOut[];
  skipped: LeftOut[];
}

/** Of the statements that should have counted, from 0 to 1. `time` is of their logged latency, and null without a log. */
export interface UnreadShare {
  runs: number;
  time: number | null;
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
  const entry: LeftOut = list.find(({ reason }) => reason === error.message) ?? {
    reason: error.message,
    runs: 0,
    places: [],
  };
  if (!list.includes(entry)) list.push(entry);
  entry.runs += usage.runs;
  entry.places.push(place);
  if (usage.latencyMs.runs > 0) entry.latencyMs = (entry.latencyMs ?? 0) + usage.latencyMs.total;
}

/** Parsing never yields to the event loop, so without this Ctrl-C would be ignored. */
async function yieldToInterrupts(signal: AbortSignal): Promise<void> {
  await new Promise(setImmediate);
  signal.throwIfAborted();
}

export async function nameTables(workload: Workload, signal: AbortSignal): Promise<Named> {
  const leftOut = { unread: structuredClone(workload.unread), skipped: structuredClone(workload.skipped) };
  const patterns: Pattern[] = [];
  const uses = new Map<string, { parts: string[]; runs: number }>();
  for (const pattern of workload.patterns) {
    await yieldToInterrupts(signal);
    try {
      const { reads, writes } = await namedTables(pattern.sql);
      patterns.push(pattern);
      for (const parts of [...reads, ...(writes ? [writes] : [])].map((name) => qualify(name, pattern))) {
        const key = JSON.stringify(parts).toLowerCase();
        uses.set(key, { parts, runs: (uses.get(key)?.runs ?? 0) + pattern.usage.runs });
      }
    } catch (error) {
      leaveOut(leftOut, pattern, error);
    }
  }
  return { ...leftOut, patterns, names: [...uses.values()].sort((a, b) => b.runs - a.runs).map(({ parts }) => parts) };
}

function unreadShareOf(unread: LeftOut[], queries: TracedQuery[]): UnreadShare {
  const share = (lost: number, read: number) => (lost + read > 0 ? lost / (lost + read) : null);
  const usages = queries.map(({ pattern }) => pattern.usage);
  return {
    runs:
      share(
        sumOf(unread, ({ runs }) => runs),
        sumOf(usages, ({ runs }) => runs),
      ) ?? 0,
    time: share(
      sumOf(unread, ({ latencyMs = 0 }) => latencyMs),
      sumOf(usages, ({ latencyMs }) => latencyMs.total),
    ),
  };
}

/** What it cannot plan is added to the lists that it is given, and what it had to assume to the tables' notes. */
export async function traceWorkload(
  { patterns, unread, skipped }: Named,
  { tables, rules, cluster }: Machine & { tables: OpenTables },
  { signal, update }: Work,
): Promise<LeftOutStatements & { queries: TracedQuery[]; unreadShare: UnreadShare }> {
  const leftOut = { unread, skipped };
  const queries: TracedQuery[] = [];
  const notes = new Set<string>();
  const names = new Set(patterns.map(({ name }) => name.toLowerCase()));
  const leading = new Set(patterns.toSorted((a, b) => importance(b) - importance(a)).slice(0, FULLY_SAMPLED));
  for (const [index, digest] of patterns.entries()) {
    await yieldToInterrupts(signal);
    update(`${index + 1} of ${patterns.length}`);
    try {
      const samples = digest.samples.toSorted((a, b) => b.runs - a.runs).slice(0, leading.has(digest) ? undefined : 1);
      const planned = await planDigest(digest, samples, tables, notes);
      names.delete(digest.name.toLowerCase());
      for (const { pattern, plan } of planned) {
        const movement = await traceMovement(plan, tables, rules, cluster);
        queries.push({ pattern: { ...pattern, name: takeName(names, pattern.name) }, plan, movement });
      }
    } catch (error) {
      leaveOut(leftOut, digest, error);
    }
  }
  for (const name of queries.flatMap(({ plan }) => plan.external)) {
    notes.add(
      `${name} is in another catalog or database, and its size is not known. Joins with it assume ${formatWhole(EXTERNAL_ROWS)} rows.`,
    );
  }
  tables.notes.push(...notes);
  return { ...leftOut, queries, unreadShare: unreadShareOf(leftOut.unread, queries) };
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
