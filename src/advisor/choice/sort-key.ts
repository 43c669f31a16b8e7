import { isSameList, sumOf } from "../../common/lists.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import type { Recommendation } from "./choice.ts";
import { type ChoiceContext, keyText, percent } from "./context.ts";
import { whyUnsupported } from "./key-checks.ts";

/** A filter column is preferred as the sort key when its filters exclude this share of the rows that the workload reads. */
const USEFUL_SHARE = 0.2;
/** Sizes within this ratio count as alike. */
const SIZE_TOLERANCE = 1.1;
/** Rows count as clustered by a column when at most this share differ from the row before. */
const CLUSTERED_SHARE = 0.5;

/** The column whose filters exclude the most rows, over all runs that read the table. Not the partition column. */
function bestFilter({ name, columns, current }: KnownTable, { queries }: ChoiceContext) {
  const readers = queries.filter(({ movement }) => movement.reads.includes(name));
  const excluded = (column: string) =>
    sumOf(readers, ({ movement, runs }) => {
      const filters = movement.filters.filter((filter) => filter.table === name && filter.column === column);
      return runs * (1 - Math.min(1, ...filters.map(({ share }) => share)));
    }) / sumOf(readers, ({ runs }) => runs);
  return columns
    .filter((column) => column.name !== current.partition?.column)
    .map((column) => ({ column: column.name, excluded: excluded(column.name) }))
    .filter((each) => each.excluded > 0)
    .sort((a, b) => b.excluded - a.excluded)[0];
}

/** Takes the most useful sort key that stores the table about as compactly as any other. */
export async function chooseSort(table: KnownTable, hashed: PhysicalDesign, context: ChoiceContext) {
  const { tables, signal } = context;
  const { sort: currentSort, ...unsorted } = hashed;
  const sortedBy = (sort: string[]): PhysicalDesign => (sort.length > 0 ? { ...unsorted, sort } : unsorted);
  const filter = bestFilter(table, context);
  const byFilter = filter && {
    sort: [filter.column],
    why: `filters on it exclude ${percent(filter.excluded)} of the rows that the workload reads`,
  };
  const isUseful = filter !== undefined && filter.excluded >= USEFUL_SHARE;
  const orders = [
    currentSort?.length ? { sort: currentSort, why: "that is its current sort key" } : undefined,
    isUseful ? byFilter : undefined,
    { sort: hashed.hash ?? [], why: "that keeps the rows of a key together" },
    byFilter,
    { sort: [], why: "every sort key that was tried takes more space" },
  ].filter((order) => order !== undefined);

  const tried: (Recommendation["sorts"][number] & { why: string })[] = [];
  for (const { sort, why } of orders) {
    if (tried.some((other) => isSameList(other.sort, sort))) continue;
    if (sort.length > 0 && whyUnsupported(table, sortedBy(sort), context)) continue;
    signal.throwIfAborted();
    tried.push({ sort, why, sizeRatio: await tables.sizeRatio(table.name, sortedBy(sort)) });
  }
  const smallest = Math.min(...tried.map(({ sizeRatio }) => sizeRatio ?? Infinity));
  const chosen = tried.find(({ sizeRatio }) => (sizeRatio ?? Infinity) <= SIZE_TOLERANCE * smallest);
  const { sort, why, sizeRatio } = chosen as (typeof tried)[number];

  const size =
    sizeRatio === null
      ? "The resulting size was not measured"
      : `The table then takes ${sizeRatio.toFixed(2)} times its current space`;
  const reasons = [`${sort.length > 0 ? `Sorted by ${keyText(sort)}` : "Not sorted"}, because ${why}. ${size}.`];
  if (sizeRatio !== null && sizeRatio > SIZE_TOLERANCE) {
    reasons.push(
      `The table grows by ${percent(sizeRatio - 1)}, because the new key separates rows that compress well together.`,
    );
  }
  if (filter && sort.length > 0 && sort[0] !== filter.column) {
    const changes = await tables.changeShare(table.name, [filter.column]);
    if (changes !== null && changes <= CLUSTERED_SHARE) {
      reasons.push(
        `Rows are stored clustered by ${filter.column} today and would no longer be, so filters on it may skip less data. Partitioning by ${filter.column} would make up for that.`,
      );
    }
  }
  return { design: sortedBy(sort), sorts: tried.map(({ sort, sizeRatio }) => ({ sort, sizeRatio })), reasons };
}
