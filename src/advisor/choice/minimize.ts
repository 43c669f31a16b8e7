import { sum } from "../../common/lists.ts";

/** A cost that depends on a few variables. */
export interface Factor {
  variables: number[];
  /** Takes a value for each of `variables`, and is finite and never negative. */
  cost(values: readonly number[]): number;
}

export interface Minimum {
  values: number[];
  /** False when the search was stopped, and this is the best that it had found. */
  exact: boolean;
}

const FREE = -1;
/** A factor with more combinations left than this is bounded by zero, which spares evaluating them all. */
const MOST_COMBINATIONS = 200;

/** Least costs by partial assignment: one level per variable of the factor. */
interface Memo {
  least?: number;
  next: Memo[];
}

type Term = Factor & { memo: Memo };
type Found = { cost: number; assignments: [variable: number, value: number][] };

/** Branch and bound, which splits what is left into independent parts after every choice. */
class Search {
  readonly values: number[];
  stopped = false;
  readonly #sizes: readonly number[];
  readonly #terms: Term[][];
  readonly #shouldStop: () => boolean;

  constructor(sizes: readonly number[], factors: readonly Factor[], shouldStop: () => boolean) {
    this.values = sizes.map(() => 0);
    this.#sizes = sizes;
    this.#shouldStop = shouldStop;
    const terms = factors.map((factor) => ({ ...factor, memo: { next: [] } }));
    this.#terms = sizes.map((_, variable) => terms.filter(({ variables }) => variables.includes(variable)));
  }

  #termsOf(variable: number): Term[] {
    return this.#terms[variable] as Term[];
  }

  /** `figure` under each value of the variable. */
  #tryEach(variable: number, figure: () => number): number[] {
    const before = this.values[variable] as number;
    const figures = Array.from({ length: this.#sizes[variable] as number }, (_, value) => {
      this.values[variable] = value;
      return figure();
    });
    this.values[variable] = before;
    return figures;
  }

  /** No completion of the present assignment makes the term cost less. */
  #least(term: Term): number {
    let { memo } = term;
    let combinations = 1;
    let free = FREE;
    for (const variable of term.variables) {
      const value = this.values[variable] as number;
      memo.next[value + 1] ??= { next: [] };
      memo = memo.next[value + 1] as Memo;
      if (value !== FREE) continue;
      combinations *= this.#sizes[variable] as number;
      free = variable;
    }
    if (free === FREE) memo.least ??= term.cost(term.variables.map((variable) => this.values[variable] as number));
    else if (combinations > MOST_COMBINATIONS) return 0;
    else memo.least ??= Math.min(...this.#tryEach(free, () => this.#least(term)));
    return memo.least;
  }

  #total(terms: Term[]): number {
    return sum(terms.map((term) => this.#least(term)));
  }

  /** Each term counts with its first free variable, so that the terms of one variable must agree on its value. */
  #bound(part: number[]): number {
    return sum(
      part.map((variable) => {
        const terms = this.#termsOf(variable).filter(({ variables }) =>
          variables.every((other) => other >= variable || this.values[other] !== FREE),
        );
        return Math.min(...this.#tryEach(variable, () => this.#total(terms)));
      }),
    );
  }

  /** The connected components among these variables, each in ascending order. */
  split(variables: number[]): number[][] {
    const left = new Set(variables);
    return variables.flatMap((first) => {
      if (!left.delete(first)) return [];
      const part = [first];
      for (const variable of part) {
        for (const term of this.#termsOf(variable)) part.push(...term.variables.filter((other) => left.delete(other)));
      }
      return [part.sort((a, b) => a - b)];
    });
  }

  /** The cheapest values for a connected set of free variables, if they cost less than `budget`. */
  #branch([variable = FREE, ...rest]: number[], budget: number): Found | undefined {
    const parts = this.split(rest);
    const settled = this.#termsOf(variable).filter(({ variables }) => !variables.some((each) => rest.includes(each)));
    const bounds = this.#tryEach(variable, () => this.#total(settled) + this.#bound(rest));
    let best: Found | undefined;
    for (const [value, bound] of [...bounds.entries()].sort((a, b) => a[1] - b[1])) {
      const limit = best?.cost ?? budget;
      if (bound >= limit) break;
      this.stopped ||= this.#shouldStop();
      if (this.stopped) break;
      this.values[variable] = value;
      best = this.#complete(parts, { cost: this.#total(settled), assignments: [[variable, value]] }, limit) ?? best;
    }
    this.values[variable] = FREE;
    return best;
  }

  #complete(parts: number[][], found: Found, budget: number): Found | undefined {
    const bounds = parts.map((part) => this.#bound(part));
    for (const [index, part] of parts.entries()) {
      const best = this.#branch(part, budget - found.cost - sum(bounds.slice(index + 1)));
      if (!best) return undefined;
      found.cost += best.cost;
      found.assignments.push(...best.assignments);
    }
    return found;
  }

  /** Changes one variable at a time while that helps: a first answer, and a budget for the search. */
  #descend(part: number[]): void {
    for (let improved = true; improved; ) {
      improved = false;
      for (const variable of part) {
        const costs = this.#tryEach(variable, () => this.#total(this.#termsOf(variable)));
        const least = Math.min(...costs);
        // The margin keeps rounding from sending it in circles.
        if (least >= (costs[this.values[variable] as number] as number) * (1 - 1e-12)) continue;
        this.values[variable] = costs.indexOf(least);
        improved = true;
      }
    }
  }

  solve(part: number[]): void {
    this.#descend(part);
    const first = part.map((variable) => [variable, this.values[variable] as number] as const);
    const budget = this.#total([...new Set(part.flatMap((variable) => this.#termsOf(variable)))]);
    for (const variable of part) this.values[variable] = FREE;
    for (const [variable, value] of this.#branch(part, budget)?.assignments ?? first) this.values[variable] = value;
  }
}

/**
 * The values, from 0 to below each variable's size, with the least total cost. It is quickest when the variables
 * that matter most come first. However early it stops, the answer is no worse than all zeros.
 */
export function minimize(sizes: readonly number[], factors: readonly Factor[], shouldStop = () => false): Minimum {
  const search = new Search(sizes, factors, shouldStop);
  for (const part of search.split([...sizes.keys()].filter((variable) => sizes[variable] !== 1))) search.solve(part);
  return { values: search.values, exact: !search.stopped };
}
