import { setImmediate } from "node:timers/promises";
import { isSameSet, sumOf } from "../../common/lists.ts";
import type { Skew } from "../../skew/measure-skew.ts";
import { bytesOf, type Placements, type Step } from "../movement/movement.ts";
import type { KnownTable } from "../tables/tables.ts";
import { type Candidate, findCandidates, isCurrentKey, type Picks, type RewriteOption } from "./candidates.ts";
import type { ChoiceContext, TableAndKey } from "./context.ts";
import { placementsOf, workloadBytes } from "./forecast.ts";
import { checkSkew, checkStatistics, type RejectionReason } from "./key-checks.ts";
import { CLEAR_LEAD, contenders, dominance } from "./key-rules.ts";
import { type Factor, minimize } from "./minimize.ts";

/** The keys of one table that enter the joint choice. */
export const MOST_KEYS = 8;
/** A losing key with this share of the workload's bytes is measured too, as a reader will ask why it lost. */
const STRONG_SHARE = 0.05;
const MOST_MEASURED_CONTENDERS = 3;

const UNPROVEN: RejectionReason = {
  cause: "unproven",
  reason:
    "No query shuffles on exactly these columns, and their skew could not be measured. Give the data, or check the key with layoutbench skew.",
};

/**
 * A step's bytes, as the search counts them. A partial aggregate that still shuffles may send less from fewer tasks.
 * That gain comes from the bucket count and not from the key, so it is not counted.
 */
export function countedBytes({ exchanges }: Step, today: Placements): (placements: Placements) => number {
  const currentBytes = bytesOf(exchanges(today));
  return (placements) => {
    const moved = exchanges(placements);
    const stillGroups = moved.some(({ operator }) => operator === "aggregate" || operator === "window");
    return Math.max(bytesOf(moved), stillGroups ? currentBytes : 0);
  };
}

/** Solves, checks the keys that came out, and solves again without those that failed. */
export class LayoutSearch {
  readonly candidates: Candidate[];
  readonly rejected = new Map<RewriteOption, RejectionReason>();
  /** Null where it could not be measured. */
  readonly skews = new Map<RewriteOption, Skew | null>();
  /** Tables that shuffle little and have no clearly best key. */
  readonly undecided = new Set<KnownTable>();
  exact = true;
  readonly #context: ChoiceContext;
  readonly #today: Placements;
  readonly #screened = new Set<RewriteOption>();
  /** The steps, by the tables that they depend on. Their bytes are remembered from one solution to the next. */
  readonly #costs: { tables: string[]; bytes(picked: (RewriteOption | undefined)[]): number }[];
  #spentMs = 0;

  constructor(context: ChoiceContext) {
    this.#context = context;
    this.#today = placementsOf({}, context);
    this.candidates = findCandidates(context);
    const open = context.used.filter((table) => this.#keysOf(table).length > 0).map(({ name }) => name);
    const scopes = new Map<string, { tables: string[]; steps: ((placements: Placements) => number)[] }>();
    for (const { movement, runs } of context.queries) {
      for (const step of movement.steps) {
        const tables = open.filter((name) => step.tables.includes(name));
        const scope = scopes.get(JSON.stringify(tables)) ?? { tables, steps: [] };
        const bytes = countedBytes(step, this.#today);
        scope.steps.push((placements) => runs * bytes(placements));
        scopes.set(JSON.stringify(tables), scope);
      }
    }
    this.#costs = [...scopes.values()].map(({ tables, steps }) => {
      const known = new Map<string, number>();
      const bytes = (picked: (RewriteOption | undefined)[]) => {
        const id = picked.map((option) => option?.id).join();
        const placements: Placements = (table) => picked[tables.indexOf(table)]?.placement ?? this.#today(table);
        const total = known.get(id) ?? sumOf(steps, (step) => step(placements));
        known.set(id, total);
        return total;
      };
      return { tables, bytes };
    });
  }

  placements(picks: Picks): Placements {
    return (table) => picks.get(table)?.placement ?? this.#today(table);
  }

  bytes(picks: Picks): number {
    return sumOf(this.#costs, ({ tables, bytes }) => bytes(tables.map((table) => picks.get(table))));
  }

  openOptions({ options }: Candidate): RewriteOption[] {
    return options.filter((option) => !this.rejected.has(option));
  }

  #isRejected(candidate: Candidate): boolean {
    return candidate.options.length > 0 && this.openOptions(candidate).length === 0;
  }

  #keysOf(table: KnownTable): Candidate[] {
    return this.candidates.filter((each) => each.table === table && each.groupBytes > 0 && !this.#isRejected(each));
  }

  shortlist(table: KnownTable): Candidate[] {
    return this.#keysOf(table).filter((candidate, rank) => rank < MOST_KEYS || isCurrentKey(candidate));
  }

  /** A key is assumed to be even until it is measured, which happens before it can be advised. */
  contenders(table: KnownTable): Candidate[] {
    return contenders(this.shortlist(table), () => true);
  }

  async measure({ table, key }: TableAndKey, buckets: number): Promise<Skew | null> {
    const { tables, engine, signal } = this.#context;
    signal.throwIfAborted();
    return table.rows === 0 ? null : tables.skew(table.name, key, buckets, engine.bucketing.hash);
  }

  /** Runs the cheap checks, until the shortlist holds only keys that have passed them. */
  async #screen(table: KnownTable): Promise<void> {
    const options = this.shortlist(table).flatMap((candidate) => this.openOptions(candidate));
    const fresh = options.filter((option) => !this.#screened.has(option));
    for (const option of fresh) {
      const { candidate, buckets } = option;
      const unused = this.#context.unused.find(
        (each) => each.table === table.name && isSameSet(each.columns, candidate.key),
      );
      const rejection: RejectionReason | undefined = unused
        ? { cause: "unused", reason: unused.reason }
        : await checkStatistics(candidate, buckets, this.#context);
      this.#screened.add(option);
      if (rejection) this.rejected.set(option, rejection);
    }
    if (fresh.length > 0) await this.#screen(table);
  }

  async #check(option: RewriteOption): Promise<void> {
    if (this.skews.has(option) || this.rejected.has(option)) return;
    const { candidate, buckets } = option;
    const skew = await this.measure(candidate, buckets);
    this.skews.set(option, skew);
    const rejection = skew && (await checkSkew(candidate, skew, this.#context));
    if (rejection) this.rejected.set(option, rejection);
    if (skew) return;
    // Joined rows have the same key values, so a shuffle of one table on its key vouches for the whole group.
    const proven = new Set(this.candidates.filter(({ shuffledOn }) => shuffledOn).map(({ colocation }) => colocation));
    const unproven = this.candidates.filter(
      ({ table, colocation }) => table === candidate.table && !proven.has(colocation),
    );
    for (const each of unproven.flatMap((other) => this.openOptions(other))) this.rejected.set(each, UNPROVEN);
  }

  #solve(forced?: Candidate): Picks {
    const { used, minSaving, timeLimitMs, queries, now = () => performance.now() } = this.#context;
    // Each table's choices, in which undefined leaves it as it is.
    const domains = used.map((table): (RewriteOption | undefined)[] => {
      if (table === forced?.table)
        return isCurrentKey(forced) ? [undefined, ...this.openOptions(forced)] : this.openOptions(forced);
      const open = this.undecided.has(table) ? [] : this.shortlist(table);
      return [undefined, ...open.flatMap((candidate) => this.openOptions(candidate))];
    });
    const factor = (tables: string[], cost: (picked: (RewriteOption | undefined)[]) => number): Factor => {
      const variables = tables.map((table) => used.findIndex(({ name }) => name === table));
      return { variables, cost: (values) => cost(variables.map((each, at) => domains[each]?.[values[at] as number])) };
    };
    const prohibitive = 2 * (workloadBytes(queries, this.#today) + this.#context.unkeyedBytes);
    const factors = [
      ...this.#costs.map(({ tables, bytes }) => factor(tables, bytes)),
      ...used.flatMap(({ name }, index) => {
        const domain = domains[index] ?? [];
        const adopted = new Set(domain.flatMap((option) => option?.colocateWith ?? []));
        return [
          // Every rewrite costs the minimum saving. The tiny surcharge gives a tie to the key that avoids more shuffle.
          factor([name], ([option]) => (option ? minSaving * (1 + domain.indexOf(option) / 1e6) : 0)),
          ...[...adopted].map((partner) =>
            factor([name, partner.name], ([own, theirs]) =>
              own?.colocateWith === partner && theirs ? prohibitive : 0,
            ),
          ),
        ];
      }),
    ];
    const started = now();
    const sizes = domains.map(({ length }) => length);
    const { values, exact } = minimize(sizes, factors, () => this.#spentMs + now() - started >= timeLimitMs);
    this.#spentMs += now() - started;
    if (!forced) this.exact = exact;
    const picked = values.flatMap((value, index) => domains[index]?.[value] ?? []);
    return new Map(picked.map((option) => [option.candidate.table.name, option]));
  }

  /** The losing keys that could make a table's choice a close call, or that would avoid much of the workload's shuffle. */
  #strongContenders(picks: Picks): RewriteOption[] {
    return this.#context.used.flatMap((table) => {
      const chosen = picks.get(table.name)?.candidate;
      const isStrong = ({ avoidableBytes }: Candidate) =>
        avoidableBytes >= STRONG_SHARE * this.#context.unkeyedBytes ||
        (chosen && avoidableBytes * CLEAR_LEAD > chosen.avoidableBytes);
      return this.contenders(table)
        .slice(0, MOST_MEASURED_CONTENDERS)
        .filter((candidate) => candidate !== chosen && isStrong(candidate))
        .flatMap((candidate) => this.openOptions(candidate).slice(0, 1));
    });
  }

  /** The best layout whose keys pass every check; with `forced`, the best that has that key, or null if it fails. */
  async best(forced?: Candidate): Promise<Picks | null> {
    const { used, signal } = this.#context;
    for (;;) {
      // Lets an interrupt through between solutions.
      await setImmediate();
      signal.throwIfAborted();
      for (const table of used) await this.#screen(table);
      if (forced && this.#isRejected(forced)) return null;
      const picks = this.#solve(forced);
      const rejectedBefore = this.rejected.size;
      for (const option of picks.values()) await this.#check(option);
      if (!forced) for (const option of this.#strongContenders(picks)) await this.#check(option);
      if (this.rejected.size > rejectedBefore) continue;
      const undecided = used.filter(
        (table) => picks.has(table.name) && dominance(this.contenders(table)) === "undecided",
      );
      if (forced || undecided.length === 0) return picks;
      for (const table of undecided) this.undecided.add(table);
    }
  }
}
