import { formatBytes, formatWhole } from "../common/format.ts";
import type { LeftOutReason } from "./classify.ts";
import type { Quoting } from "./scanner.ts";
import { standardSql } from "./standard-sql.ts";
import type { LeftOut, Measured, Pattern, Usage, Workload, Writer } from "./workload.ts";

export interface GroupLimits {
  digests: number;
  bytes: number;
}
export const GROUP_LIMITS: GroupLimits = { digests: 20_000, bytes: 64 * 2 ** 20 };

const USAGE_BYTES = 350;
const MAX_PLACES = 5;

export interface Run {
  weight: number;
  day: string | null;
  cpuMs: number | null;
  latencyMs: number | null;
  shuffleBytes: number | null;
}

/** A pattern's `sql` stays as written until the end, as rewriting one that is then dropped would be wasted. */
type Group = (Pattern & { quoting: Quoting }) | Writer;
type NewGroup = Omit<Pattern, "sqlDigest" | "usage" | "days"> & ({ quoting: Quoting } | Pick<Writer, "kind" | "table">);

/** A slice of a string keeps the whole chunk of the file alive. */
const copied = (text: string) => Buffer.from(text).toString();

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

const sizeOf = (group: Group) => 2 * group.sql.length + USAGE_BYTES * (3 + group.days.size);
/** A nightly job of an hour must outlast thousands of quick lookups. */
const importance = ({ usage }: Group) => usage.latencyMs.total + usage.runs;

/** Statements by SQL digest, and those left out, in bounded memory. */
export class DigestGroups {
  readonly #limits: GroupLimits;
  readonly #groups = new Map<string, Group>();
  readonly #leftOut = { unread: new Map<string, LeftOut>(), skipped: new Map<string, LeftOut>() };
  #bytes = 0;

  constructor(limits = GROUP_LIMITS) {
    this.#limits = limits;
  }

  add(sqlDigest: string, run: Run, describe: () => NewGroup): void {
    let group = this.#groups.get(sqlDigest);
    if (!group) {
      group = Object.assign(describe(), { sqlDigest, usage: newUsage(), days: new Map<string, Usage>() });
      group.sql = copied(group.sql);
      group.database &&= copied(group.database);
      if ("table" in group) group.table = group.table.map(copied);
      this.#groups.set(sqlDigest, group);
      this.#bytes += sizeOf(group);
    }
    count(group.usage, run);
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

  leaveOut({ is, reason }: LeftOutReason, runs: number, place: string): void {
    const entry = this.#leftOut[is].get(reason) ?? { reason, runs: 0, places: [] };
    this.#leftOut[is].set(reason, entry);
    entry.runs += runs;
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
      this.leaveOut({ is: "unread", reason }, group.usage.runs, group.place);
    }
  }

  finish(): Pick<Workload, "patterns" | "writers" | "unread" | "skipped"> {
    const groups = [...this.#groups.values()];
    const taken = new Set<string>();
    for (const group of groups) {
      const wanted = group.name;
      for (let copy = 2; taken.has(group.name.toLowerCase()); copy++) group.name = `${wanted}-${copy}`;
      taken.add(group.name.toLowerCase());
      group.days = new Map([...group.days].sort(([a], [b]) => (a < b ? -1 : 1)));
    }
    const listed = (entries: Map<string, LeftOut>) => [...entries.values()].sort((a, b) => b.runs - a.runs);
    return {
      patterns: groups
        .filter((group) => "quoting" in group)
        .map(({ quoting, ...pattern }) => ({ ...pattern, sql: standardSql(pattern.sql, quoting) })),
      writers: groups.filter((group) => "kind" in group),
      unread: listed(this.#leftOut.unread),
      skipped: listed(this.#leftOut.skipped),
    };
  }
}
