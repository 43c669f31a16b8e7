import { sum, unique } from "../../common/lists.ts";
import type { Equality, Field } from "../plan/plan.ts";
import {
  among,
  type Distribution,
  type Flow,
  type Keys,
  memoised,
  type OutputDistribution,
  positionsIn,
  type Trace,
} from "./distribution.ts";
import { isUncast } from "./equal-fields.ts";
import { UNKEYED } from "./movement.ts";

const linkOf = (column: Field, index: number): Equality => [column, column.from[index] ?? column];

/**
 * `UNION ALL` keeps the tasks of all its inputs. They are counted as if no table had a key, so that the search need not
 * consider all the inputs' tables together.
 */
export function unionFlow(trace: Trace, inputs: readonly Flow[], columns: readonly Field[]): OutputDistribution {
  const { rules, cluster, equal } = trace;
  const keysOf = (fields: readonly Field[], index: number): Keys =>
    fields.map((column) => linkOf(column, index)).map((link) => (isUncast(link) ? equal.of(link[1]) : new Set()));
  const shared = columns.filter(
    (column) =>
      rules.unionsKeepHashing &&
      inputs.every((input, index) => among(keysOf([column], index), input.hashable).length > 0),
  );
  const branches = inputs.map((input, index) => ({ input, keys: keysOf(shared, index) }));
  // An input's fields end here, so this only lets a key above be traced to its tables.
  equal.add(inputs.flatMap((_, index) => columns.map((column) => linkOf(column, index))));

  const unkeyed = inputs.map((input) => input.distribution(UNKEYED));
  const unhashed: Distribution = {
    parts: rules.parts.per === "node" ? cluster.nodes : sum(unkeyed.map(({ parts }) => parts)),
    distributedBy: [],
    exchanged: unkeyed.some(({ exchanged }) => exchanged),
  };
  const tables = shared.length > 0 ? unique(inputs.flatMap((input) => input.tables)) : [];
  const distribution = memoised(tables, (placements): Distribution => {
    const [first, ...others] = branches.map(({ input, keys }) => {
      const { hashing } = input.distribution(placements);
      return { hashing, positions: positionsIn(keys, hashing) };
    });
    if (!first?.hashing || !first.positions) return unhashed;
    const alike = others.every(
      ({ hashing, positions }) =>
        hashing?.buckets === first.hashing?.buckets && `${positions}` === `${first.positions}`,
    );
    const fields = first.positions.flatMap((index) => shared[index] ?? []);
    return alike ? { ...unhashed, hashing: { ...first.hashing, fields } } : unhashed;
  });
  const keyable = branches.flatMap(({ input, keys }) => among(keys, input.keyable));
  return { drivingFields: [], hashable: new Set(shared), keyable, tables, parallelismTables: [], distribution };
}
