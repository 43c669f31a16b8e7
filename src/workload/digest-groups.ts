import { formatBytes, formatWhole } from "../common/format.ts";
import { sumOf } from "../common/lists.ts";
import type { LeftOutReason } from "./classify.ts";
import type { Quoting } from "./scanner.ts";
import { standardSql } from "./standard-sql.ts";
import { digestOf, type Statement } from "./statement.ts";
import type { LeftOut, Measured, Pattern, Sample, Usage, Workload, Writer } from "./workload.ts";

export interface GroupLimits {
  digests: number;
  bytes: number;
}
export const GROUP_LIMITS: GroupLimits = { digests: 20_000, bytes: 64 * 2 ** 20 };

const USAGE_BYTES = 350;
const MAX_PLACES = 5;
const MAX_SAMPLES = 16;

export interface Run {
  weight: number;
  /** `YYYY-MM-DD HH:MM:SS` */
  time: string | null;
  day: string | null;
  cpuMs: number | null;
  latencyMs: number | null;
  shuffleBytes: number | null;
}

/** Text stays as written until the end, as rewriting one that is then dropped would be wasted. */
type Written = Sample & { quoting: Quoting };
type Group = Omit<Pattern, "samples"> & { quoting: Quoting; samples: Written[] };

const newUsage = (): Usage => ({
  runs: 0,
  cpuMs: { total: 0, runs: 0 },
  latencyMs: { total: 0, runs: 0 },
  shuffleBytes: { total: 0, runs: 0 },
});

function measure(sum: Measured, value: number | null): void {
  if (value === null) return;
  sum.total += value;
  sum.runs++;
}

function count(usage: Usage, run: Run): void {
  usage.runs += run.weight;
  measure(usage.cpuMs, run.cpuMs);
  measure(usage.latencyMs, run.latencyMs);
  measure(usage.shuffleBytes, run.shuffleBytes);
}

const standard = <Text extends { sql: string; quoting: Quoting }>({ quoting, ...text }: Text) => ({
  ...text,
  sql: standardSql(text.sql, quoting),
});

const textBytes = ({ sql }: { sql: string }) => 2 * sql.length + USAGE_BYTES;
const sizeOf = (group: Group) => sumOf([group, ...group.samples], textBytes) + USAGE_BYTES * (2 + group.days.size);
/** A nightly job of an hour must outlast thousands of quick lookups. */
export const importance = ({ usage }: Pick<Pattern, "usage">): number => usage.latencyMs.total + usage.runs;

/** `wanted`, with a number after it if it is taken. */
export function takeName(taken: Set<string>, wanted: string): string {
  let name = wanted;
  for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}-${copy}`;
  taken.add(name.toLowerCase());
  return name;
}

/** Statements by SQL digest, and those left out, in bounded memory. */
export class DigestGroups {
  readonly #limits: GroupLimits;
  readonly #groups = new Map<string, Group>();
  readonly #leftOut = { unread: new Map<string, LeftOut>(), skipped: new Map<string, LeftOut>() };
  #bytes = 0;
  #seed = 1;
  hasWeights = false;

  constructor(limits = GROUP_LIMITS) {
    this.#limits = limits;
  }

  add(statement: Statement, run: Run, sqlDigest = digestOf(statement)): void {
    const { sql, quoting, classification, tokens, place, catalog, database } = statement;
    if ("reason" in classification) {
      this.leaveOut(classification, run.weight, place, run.latencyMs);
      return;
    }
    const writer = classification.is === "writer" ? classification : undefined;
    const name = statement.name ?? `${writer?.kind ?? "query"}-${sqlDigest.slice(0, 8)}`;
    let group = this.#groups.get(sqlDigest);
    if (!group) {
      // Without literals, as a load may hold credentials.
      const written = writer && { sql: tokens.slice(0, 200).join(" "), kind: writer.kind, table: writer.table };
      // A slice of a string keeps the whole chunk of the file alive.
      const kept = structuredClone({ name, sql, quoting, place, catalog, database, ...written });
      group = { ...kept, sqlDigest, usage: newUsage(), days: new Map<string, Usage>(), samples: [] };
      this.#groups.set(sqlDigest, group);
      this.#bytes += sizeOf(group);
    }
    count(group.usage, run);
    if (!writer) this.#sample(group.samples, name, statement, run);
    if (run.day !== null) {
      let usage = group.days.get(run.day);
      if (!usage) {
        usage = newUsage();
        group.days.set(run.day, usage);
        this.#bytes += USAGE_BYTES;
      }
      count(usage, run);
    }
    if (this.#groups.size > this.#limits.digests || this.#bytes > this.#limits.bytes) this.#makeRoom();
  }

  /**
   * Exact while the statements fit. After that a new one shares the place of the rarest, and takes it with the chance of
   * its runs, so that on average the samples stand for the runs as they were.
   */
  #sample(samples: Written[], name: string, { sql, place, quoting }: Statement, { weight, time }: Run): void {
    const same = samples.find((each) => each.sql === sql);
    const isFull = samples.length === MAX_SAMPLES || (samples.length > 0 && this.#bytes > this.#limits.bytes / 2);
    const shared = same ?? (isFull ? samples.reduce((a, b) => (b.runs < a.runs ? b : a)) : undefined);
    if (shared) shared.runs += weight;
    if (same && (time ?? "") > (same.time ?? "")) same.time = time;
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    if (same || (shared && this.#seed / 2_147_483_647 > weight / shared.runs)) return;
    const sample = structuredClone({ name, sql, place, quoting, time, runs: shared?.runs ?? weight });
    this.#bytes += textBytes(sample) - (shared ? textBytes(shared) : 0);
    if (shared) Object.assign(shared, sample);
    else samples.push(sample);
  }

  leaveOut({ is, reason }: LeftOutReason, runs: number, place: string, latencyMs?: number | null): void {
    const entry = this.#leftOut[is].get(reason) ?? { reason, runs: 0, places: [] };
    this.#leftOut[is].set(reason, entry);
    entry.runs += runs;
    if (latencyMs) entry.latencyMs = (entry.latencyMs ?? 0) + latencyMs;
    if (entry.places.length < MAX_PLACES) entry.places.push(place);
  }

  #makeRoom(): void {
    const { digests, bytes } = this.#limits;
    const limit = `${formatWhole(digests)} SQL digests or ${formatBytes(bytes)}`;
    const reason = `Past the limit of ${limit}, those that took the least time were dropped. Give fewer days, or filter the log by database or user`;
    for (const group of [...this.#groups.values()].sort((a, b) => importance(a) - importance(b))) {
      if (this.#groups.size <= 0.75 * digests && this.#bytes <= 0.75 * bytes) return;
      this.#groups.delete(group.sqlDigest);
      this.#bytes -= sizeOf(group);
      this.leaveOut({ is: "unread", reason }, group.usage.runs, group.place, group.usage.latencyMs.total);
    }
  }

  finish(): Pick<Workload, "patterns" | "writers" | "hasWeights" | "unread" | "skipped"> {
    const groups = [...this.#groups.values()];
    const taken = new Set<string>();
    for (const group of groups) {
      group.name = takeName(taken, group.name);
      group.days = new Map([...group.days].sort(([a], [b]) => (a < b ? -1 : 1)));
    }
    const listed = (entries: Map<string, LeftOut>) => [...entries.values()].sort((a, b) => b.runs - a.runs);
    return {
      patterns: groups
        .filter((group) => !("kind" in group))
        .map((group) => ({ ...standard(group), samples: group.samples.map(standard) })),
      writers: groups.filter((group): group is Group & Writer => "kind" in group),
      hasWeights: this.hasWeights,
      unread: listed(this.#leftOut.unread),
      skipped: listed(this.#leftOut.skipped),
    };
  }
}
