import { isSameList, sumOf } from "../../common/lists.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import type { Recommendation } from "./choice.ts";
import { type ChoiceContext, keyText, percent } from "./context.ts";
import { whyUnsupported } from "./key-checks.ts";

/** A filter column leads the sort when its filters spare this share of the rows that the workload reads. */
const USEFUL_SHARE = 0.2;
/** Sizes within this ratio count as alike. */
const SIZE_TOLERANCE = 1.1;
/** Rows lie in runs of a column when at most this share differ from the row before. */
const IN_RUNS = 0.5;

/** The column whose filters leave out the most rows, over all runs that read the table. Partitions serve their own. */
function bestFilter({ name, columns, current }: KnownTable, { queries }: ChoiceContext) {
  const readers = queries.filter(({ movement }) => movement.reads.includes(name));
  const spared = (column: string) =>
    sumOf(readers, ({ movement, runs }) => {
      const filters = movement.filters.filter((filter) => filter.table === name && filter.column === column);
      return runs * (1 - Math.min(1, ...filters.map(({ share }) => share)));
    }) / sumOf(readers, ({ runs }) => runs);
  return columns
    .filter((column) => column.name !== current.partition?.column)
    .map((column) => ({ column: column.name, spared: spared(column.name) }))
    .filter((each) => each.spared > 0)
    .sort((a, b) => b.spared - a.spared)[0];
}

/** Takes the first order, by usefulness, that stores the table about as small as any. */
export async function chooseSort(table: KnownTable, hashed: PhysicalDesign, context: ChoiceContext) {
  const { tables, signal } = context;
  const { sort: currentSort, ...unsorted } = hashed;
  const arranged = (sort: string[]): PhysicalDesign => (sort.length > 0 ? { ...unsorted, sort } : unsorted);
  const filter = bestFilter(table, context);
  const byFilter = filter && {
    sort: [filter.column],
    why: `filters on it leave out ${percent(filter.spared)} of the rows that the workload reads`,
  };
  const isUseful = filter !== undefined && filter.spared >= USEFUL_SHARE;
  const orders = [
    currentSort?.length ? { sort: currentSort, why: "that is today's order" } : undefined,
    isUseful ? byFilter : undefined,
    { sort: hashed.hash ?? [], why: "that keeps the rows of a key together" },
    byFilter,
    { sort: [], why: "no order that was tried stores it as small" },
  ].filter((order) => order !== undefined);

  const tried: (Recommendation["sorts"][number] & { why: string })[] = [];
  for (const { sort, why } of orders) {
    if (tried.some((other) => isSameList(other.sort, sort))) continue;
    if (sort.length > 0 && whyUnsupported(table, arranged(sort), context)) continue;
    signal.throwIfAborted();
    tried.push({ sort, why, sizeRatio: await tables.sizeRatio(table.name, arranged(sort)) });
  }
  const smallest = Math.min(...tried.map(({ sizeRatio }) => sizeRatio ?? Infinity));
  const chosen = tried.find(({ sizeRatio }) => (sizeRatio ?? Infinity) <= SIZE_TOLERANCE * smallest);
  const { sort, why, sizeRatio } = chosen as (typeof tried)[number];

  const size =
    sizeRatio === null ? "Its size was not measured" : `It takes ${sizeRatio.toFixed(2)} times today's space`;
  const reasons = [`${sort.length > 0 ? `Sorted by ${keyText(sort)}` : "Not sorted"}, as ${why}. ${size}.`];
  if (sizeRatio !== null && sizeRatio > SIZE_TOLERANCE) {
    reasons.push(`The table grows by ${percent(sizeRatio - 1)}, as hashing parts rows that compress well together.`);
  }
  if (filter && sort.length > 0 && sort[0] !== filter.column) {
    const changes = await tables.changeShare(table.name, [filter.column]);
    if (changes !== null && changes <= IN_RUNS) {
      reasons.push(
        `Rows lie in runs of ${filter.column} today, and this order breaks them up, so filters on it may skip less. Partitions on ${filter.column} would make up for that.`,
      );
    }
  }
  return { design: arranged(sort), sorts: tried.map(({ sort, sizeRatio }) => ({ sort, sizeRatio })), reasons };
}
