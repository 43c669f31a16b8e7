import type { Equality, Field } from "../plan/plan.ts";

/** Whether equal values hash alike on both sides. */
export const isUncast = ([left, right]: Equality): boolean =>
  !left.cast && !right.cast && (left.type === null || right.type === null || left.type === right.type);

/** Equivalence classes of fields. A returned set never changes, so it holds what was equal at that point of the plan. */
export class EqualFields {
  readonly #sets = new Map<Field, ReadonlySet<Field>>();

  of(field: Field): ReadonlySet<Field> {
    return this.#sets.get(field) ?? new Set([field]);
  }

  add(equalities: readonly Equality[]): this {
    for (const [left, right] of equalities.filter(isUncast)) {
      const merged = new Set([...this.of(left), ...this.of(right)]);
      for (const field of merged) this.#sets.set(field, merged);
    }
    return this;
  }
}
