import { setImmediate } from "node:timers/promises";
import { isSameSet, sumOf } from "../../common/lists.ts";
import type { Skew } from "../../skew/measure-skew.ts";
import { bytesOf, type Placements, type Step } from "../movement/movement.ts";
import type { KnownTable } from "../tables/tables.ts";
import { type Candidate, findCandidates, isTodays, type Option, type Picks } from "./candidates.ts";
import { placementsOf, workloadBytes } from "./forecast.ts";
import { CLEAR_LEAD, contenders, dominance } from "./key-rules.ts";
import { type Factor, minimize } from "./minimize.ts";
import type { Keyed, Setting } from "./setting.ts";
import { quickVeto, skewVeto, type Veto } from "./vetoes.ts";

/** The keys of one table that enter the joint choice. */
export const MOST_KEYS = 8;
/** A losing key with this share of the workload's bytes is measured too, as a reader will ask why it lost. */
const STRONG_SHARE = 0.05;
const MOST_MEASURED_CONTENDERS = 3;

const UNPROVEN: Veto = {
  cause: "unproven",
  reason:
    "No query shuffles on exactly these columns, and their skew could not be measured. Give the data, or check the key with layoutbench skew.",
};

/**
 * A step's bytes, as the search counts them. A partial aggregate that still shuffles may send less from fewer tasks.
 * That comes of a bucket count and not of a key, so it earns nothing.
 */
export function countedBytes({ moves }: Step, today: Placements): (placements: Placements) => number {
  const todays = bytesOf(moves(today));
  return (placements) => {
    const moved = moves(placements);
    const stillGroups = moved.some(({ operator }) => operator === "aggregate" || operator === "window");
    return Math.max(bytesOf(moved), stillGroups ? todays : 0);
  };
}

/** Solves, checks the keys that came out, and solves again without those that failed. */
export class LayoutSearch {
  readonly candidates: Candidate[];
  readonly vetoes = new Map<Option, Veto>();
  /** Null where it could not be measured. */
  readonly skews = new Map<Option, Skew | null>();
  /** Tables with little at stake and no dominant key. */
  readonly undecided = new Set<KnownTable>();
  exact = true;
  readonly #setting: Setting;
  readonly #today: Placements;
  readonly #screened = new Set<Option>();
  /** The steps, by the tables that they depend on. Their bytes are remembered from one solution to the next. */
  readonly #costs: { tables: string[]; bytes(picked: (Option | undefined)[]): number }[];
  #spentMs = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#today = placementsOf({}, setting);
    this.candidates = findCandidates(setting);
    const open = setting.used.filter((table) => this.#keysOf(table).length > 0).map(({ name }) => name);
    const scopes = new Map<string, { tables: string[]; steps: ((placements: Placements) => number)[] }>();
    for (const { movement, runs } of setting.queries) {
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
      const bytes = (picked: (Option | undefined)[]) => {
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

  standing({ options }: Candidate): Option[] {
    return options.filter((option) => !this.vetoes.has(option));
  }

  #isRefused(candidate: Candidate): boolean {
    return candidate.options.length > 0 && this.standing(candidate).length === 0;
  }

  #keysOf(table: KnownTable): Candidate[] {
    return this.candidates.filter((each) => each.table === table && each.stake > 0 && !this.#isRefused(each));
  }

  shortlist(table: KnownTable): Candidate[] {
    return this.#keysOf(table).filter((candidate, rank) => rank < MOST_KEYS || isTodays(candidate));
  }

  /** A key is taken to be even until it is measured, which it is before it decides anything. */
  contenders(table: KnownTable): Candidate[] {
    return contenders(this.shortlist(table), () => true);
  }

  async measure({ table, key }: Keyed, buckets: number): Promise<Skew | null> {
    const { tables, bucketing, signal } = this.#setting;
    signal.throwIfAborted();
    return table.rows === 0 ? null : tables.skew(table.name, key, buckets, bucketing.hash);
  }

  /** Applies the cheap vetoes, until the shortlist holds only keys that have passed them. */
  async #screen(table: KnownTable): Promise<void> {
    const options = this.shortlist(table).flatMap((candidate) => this.standing(candidate));
    const fresh = options.filter((option) => !this.#screened.has(option));
    for (const option of fresh) {
      const { candidate, buckets } = option;
      const unused = this.#setting.unused.find(
        (each) => each.table === table.name && isSameSet(each.columns, candidate.key),
      );
      const veto: Veto | undefined = unused
        ? { cause: "unused", reason: unused.reason }
        : await quickVeto(candidate, buckets, this.#setting);
      this.#screened.add(option);
      if (veto) this.vetoes.set(option, veto);
    }
    if (fresh.length > 0) await this.#screen(table);
  }

  async #check(option: Option): Promise<void> {
    if (this.skews.has(option) || this.vetoes.has(option)) return;
    const { candidate, buckets } = option;
    const skew = await this.measure(candidate, buckets);
    this.skews.set(option, skew);
    const veto = skew && (await skewVeto(candidate, skew, this.#setting));
    if (veto) this.vetoes.set(option, veto);
    if (skew) return;
    // Rows that join have the same values, so a key that a partner is shuffled on speaks for this table too.
    const proven = new Set(this.candidates.filter(({ shuffledOn }) => shuffledOn).map(({ family }) => family));
    for (const other of this.candidates.filter(
      ({ table, family }) => table === candidate.table && !proven.has(family),
    )) {
      for (const each of this.standing(other)) this.vetoes.set(each, UNPROVEN);
    }
  }

  #solve(forced?: Candidate): Picks {
    const { used, leastGain, timeLimitMs, queries, now = () => performance.now() } = this.#setting;
    const domains = used.map((table): (Option | undefined)[] => {
      if (table === forced?.table)
        return isTodays(forced) ? [undefined, ...this.standing(forced)] : this.standing(forced);
      const open = this.undecided.has(table) ? [] : this.shortlist(table);
      return [undefined, ...open.flatMap((candidate) => this.standing(candidate))];
    });
    const factor = (tables: string[], cost: (picked: (Option | undefined)[]) => number): Factor => {
      const variables = tables.map((table) => used.findIndex(({ name }) => name === table));
      return { variables, cost: (values) => cost(variables.map((each, at) => domains[each]?.[values[at] as number])) };
    };
    const prohibitive = 2 * (workloadBytes(queries, this.#today) + this.#setting.unkeyedBytes);
    const factors = [
      ...this.#costs.map(({ tables, bytes }) => factor(tables, bytes)),
      ...used.flatMap(({ name }, index) => {
        const domain = domains[index] ?? [];
        const adopted = new Set(domain.flatMap((option) => option?.adopts ?? []));
        return [
          // Every rewrite must earn its keep, and a tie goes to the better credited key.
          factor([name], ([option]) => (option ? leastGain * (1 + domain.indexOf(option) / 1e6) : 0)),
          ...[...adopted].map((partner) =>
            factor([name, partner.name], ([own, theirs]) => (own?.adopts === partner && theirs ? prohibitive : 0)),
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

  /** The losing keys that could make a table's choice a close call, or that carry much of the workload. */
  #strongContenders(picks: Picks): Option[] {
    return this.#setting.used.flatMap((table) => {
      const chosen = picks.get(table.name)?.candidate;
      const isStrong = ({ credit }: Candidate) =>
        credit >= STRONG_SHARE * this.#setting.unkeyedBytes || (chosen && credit * CLEAR_LEAD > chosen.credit);
      return this.contenders(table)
        .slice(0, MOST_MEASURED_CONTENDERS)
        .filter((candidate) => candidate !== chosen && isStrong(candidate))
        .flatMap((candidate) => this.standing(candidate).slice(0, 1));
    });
  }

  /** The best layout whose keys pass every check; with `forced`, the best that has that key, or null if it fails. */
  async best(forced?: Candidate): Promise<Picks | null> {
    const { used, signal } = this.#setting;
    for (;;) {
      // Lets an interrupt through between solutions.
      await setImmediate();
      signal.throwIfAborted();
      for (const table of used) await this.#screen(table);
      if (forced && this.#isRefused(forced)) return null;
      const picks = this.#solve(forced);
      const refusals = this.vetoes.size;
      for (const option of picks.values()) await this.#check(option);
      if (!forced) for (const option of this.#strongContenders(picks)) await this.#check(option);
      if (this.vetoes.size > refusals) continue;
      const undecided = used.filter(
        (table) => picks.has(table.name) && dominance(this.contenders(table)) === "undecided",
      );
      if (forced || undecided.length === 0) return picks;
      for (const table of undecided) this.undecided.add(table);
    }
  }
}
