import { setImmediate } from "node:timers/promises";
import { isSameSet, sumOf } from "../../common/lists.ts";
import type { Placements } from "../movement/movement.ts";
import type { KnownTable } from "../tables/tables.ts";
import { type Candidate, findCandidates, isCurrentKey } from "./candidates.ts";
import type { ChoiceContext } from "./context.ts";
import { checkSkew, checkStatistics, measureSkew, type RejectionReason } from "./key-checks.ts";
import { type Factor, minimize } from "./minimize.ts";
import { type Option, optionsOf, type Picks } from "./options.ts";
import { storageChoices } from "./storage.ts";

/** The keys of one table that enter the joint choice. */
export const MOST_KEYS = 8;
/** A losing key with this share of the workload's time at stake is measured too, as a reader will ask why it lost. */
const STRONG_SHARE = 0.02;
const MOST_MEASURED_LOSERS = 3;

const UNPROVEN: RejectionReason = {
  cause: "unproven",
  reason:
    "No query shuffles on exactly these columns, and their skew could not be measured. Give the data, or check the key with layoutbench skew.",
};

type Picked = (Option | undefined)[];

/** It distributes the rows as they are today, so it is no worse for any fault of its key. */
const keepsBuckets = ({ candidate, design }: Option) =>
  isCurrentKey(candidate) && design.buckets === candidate.table.current.buckets;

/** Solves, checks the keys that came out, and solves again without those that failed. */
export class LayoutSearch {
  readonly candidates: Candidate[];
  readonly rejected = new Map<Option, RejectionReason>();
  exact = true;
  readonly #context: ChoiceContext;
  /** Of the keys that have been on a shortlist. */
  readonly #options = new Map<Candidate, Option[]>();
  readonly #ids = new Map<Option | undefined, number>();
  /** The workload's time, by the tables that it depends on. It is remembered from one solution to the next. */
  readonly #costs: { tables: string[]; ms(picked: Picked): number }[];
  #spentMs = 0;

  constructor(context: ChoiceContext) {
    this.#context = context;
    this.candidates = findCandidates(context);
    const scopes = new Map<string, { tables: string[]; costs: ((placements: Placements) => number)[] }>();
    for (const { costs, runs } of context.queries) {
      for (const { tables: own, at } of costs) {
        const tables = own.toSorted();
        const scope = scopes.get(JSON.stringify(tables)) ?? { tables, costs: [] };
        scope.costs.push((placements) => runs * at(placements));
        scopes.set(JSON.stringify(tables), scope);
      }
    }
    this.#costs = [...scopes.values()].map(({ tables, costs }) => {
      const known = new Map<string, number>();
      const ms = (picked: Picked) => {
        const id = picked.map((option) => this.#ids.get(option)).join();
        const placements: Placements = (table) => picked[tables.indexOf(table)]?.placement ?? context.today(table);
        const total = known.get(id) ?? sumOf(costs, (cost) => cost(placements));
        known.set(id, total);
        return total;
      };
      return { tables, ms };
    });
  }

  ms(picks: Picks): number {
    return sumOf(this.#costs, ({ tables, ms }) => ms(tables.map((table) => picks.get(table))));
  }

  openOptions(candidate: Candidate): Option[] {
    return (this.#options.get(candidate) ?? []).filter((option) => !this.rejected.has(option));
  }

  /** Why all its options were refused, if they were. */
  refusal(candidate: Candidate): RejectionReason | undefined {
    const [first] = this.#options.get(candidate) ?? [];
    return first && this.openOptions(candidate).length === 0 ? this.rejected.get(first) : undefined;
  }

  shortlist(table: KnownTable): Candidate[] {
    const isOfUse = (each: Candidate) => each.groupBytes > 0 || each.lookupMs > 0 || isCurrentKey(each);
    return this.candidates
      .filter((each) => each.table === table && isOfUse(each) && !this.refusal(each))
      .filter((candidate, rank) => rank < MOST_KEYS || isCurrentKey(candidate));
  }

  /** Makes the options and runs the cheap checks, until the shortlist holds only keys that have passed them. */
  async #screen(table: KnownTable): Promise<void> {
    const fresh = this.shortlist(table).filter((candidate) => !this.#options.has(candidate));
    if (fresh.length === 0) return;
    const choices = await storageChoices(table, this.#context);
    for (const candidate of fresh) {
      const options = optionsOf(candidate, choices, this.#context);
      this.#options.set(candidate, options);
      const unused = this.#context.unused.find(
        (each) => each.table === table.name && isSameSet(each.columns, candidate.key),
      );
      for (const option of options) {
        this.#ids.set(option, this.#ids.size);
        if (keepsBuckets(option) && !table.fixed) continue;
        const rejection: RejectionReason | undefined = unused?.reason
          ? { cause: "unused", reason: unused.reason }
          : await checkStatistics(candidate, option.placement.buckets, this.#context);
        if (rejection) this.rejected.set(option, rejection);
      }
    }
    await this.#screen(table);
  }

  /** Measures an option's skew, which happens before it can be advised. */
  async check(option: Option): Promise<void> {
    if (this.rejected.has(option)) return;
    const { candidate, placement } = option;
    const skew = await measureSkew(candidate, placement.buckets, this.#context);
    if (keepsBuckets(option)) return;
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

  #solve(): Picks {
    const { used, timeLimitMs, now = () => performance.now() } = this.#context;
    // Each table's choices, in which undefined leaves it as it is.
    const domains = used.map(
      (table): Picked => [undefined, ...this.shortlist(table).flatMap((candidate) => this.openOptions(candidate))],
    );
    const factor = (tables: string[], cost: (picked: Picked) => number): Factor => {
      const variables = tables.map((table) => used.findIndex(({ name }) => name === table));
      return { variables, cost: (values) => cost(variables.map((each, at) => domains[each]?.[values[at] as number])) };
    };
    const factors = [
      ...this.#costs.map(({ tables, ms }) => factor(tables, ms)),
      // The tiny surcharge gives a tie to the more promising key, and to the count that a table has already.
      ...used.map(({ name }, index) =>
        factor([name], ([option]) =>
          option ? option.hurdleMs * (1 + (domains[index]?.indexOf(option) ?? 0) / 1e6) : 0,
        ),
      ),
    ];
    const started = now();
    const sizes = domains.map(({ length }) => length);
    const { values, exact } = minimize(sizes, factors, () => this.#spentMs + now() - started >= timeLimitMs);
    this.#spentMs += now() - started;
    this.exact = exact;
    const picked = values.flatMap((value, index) => domains[index]?.[value] ?? []);
    return new Map(picked.map((option) => [option.candidate.table.name, option]));
  }

  #strongLosers(picks: Picks): Option[] {
    const least = STRONG_SHARE * this.ms(new Map());
    return this.#context.used.flatMap((table) =>
      this.shortlist(table)
        .slice(0, MOST_MEASURED_LOSERS)
        .filter((candidate) => candidate !== picks.get(table.name)?.candidate && candidate.promiseMs >= least)
        .flatMap((candidate) => this.openOptions(candidate).slice(0, 1)),
    );
  }

  /** The best layout whose keys pass every check. */
  async best(): Promise<Picks> {
    const { used, signal } = this.#context;
    for (;;) {
      // Lets an interrupt through between solutions.
      await setImmediate();
      signal.throwIfAborted();
      for (const table of used) await this.#screen(table);
      const picks = this.#solve();
      const rejectedBefore = this.rejected.size;
      for (const option of [...picks.values(), ...this.#strongLosers(picks)]) await this.check(option);
      if (this.rejected.size === rejectedBefore) return picks;
    }
  }

  /** The picks with one table's key changed, and with the keys of the tables joined to it changed too where that helps. */
  switchedTo(candidate: Candidate, picks: Picks): Picks {
    const cost = (layout: Picks) => this.ms(layout) + sumOf([...layout.values()], ({ hurdleMs }) => hurdleMs);
    const cheapest = (layouts: Picks[]) => layouts.reduce((a, b) => (cost(b) < cost(a) ? b : a));
    const taking = (layout: Picks, option: Option): Picks => new Map(layout).set(option.candidate.table.name, option);
    const asToday = new Map([...picks].filter(([table]) => table !== candidate.table.name));
    const own = this.openOptions(candidate).map((option) => taking(picks, option));
    const partnerOptions = this.candidates
      .filter(({ colocation, table }) => colocation === candidate.colocation && table !== candidate.table)
      .flatMap((partner) => this.openOptions(partner));
    const starts = isCurrentKey(candidate) || own.length === 0 ? [asToday, ...own] : own;
    return cheapest(
      starts.map((start) => partnerOptions.reduce((best, option) => cheapest([best, taking(best, option)]), start)),
    );
  }
}
