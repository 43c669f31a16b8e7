import { enrolmentTable, TABLE_NUMBERS } from "../data/schema.ts";
import { customKeys } from "../data/shard-keys.ts";
import { cutRange, dynamicTaskSize, pack } from "./cutting.ts";
import { type Job, jobsFor, runJobs } from "./jobs.ts";
import { anyOf, cursorTask, fromWhere, membersOf, type Selection, selectRows, toId } from "./reading.ts";
import type { FetchContext, Strategy } from "./strategy.ts";
import type { Worker } from "./worker.ts";

/** Ordered `LIMIT 1` reads of a column, each given as its direction and the rows to skip. Undefined past the last row. */
async function peek(selection: Selection, column: string, reads: ["ASC" | "DESC", number][], worker: Worker) {
  const parts = reads.map(
    ([order, skip]) => `(SELECT ${column} ${fromWhere(selection)} ORDER BY ${column} ${order} LIMIT 1 OFFSET ${skip})`,
  );
  const [values = []] = await worker.query(`SELECT ${parts.join(", ")}`);
  return values.map((value) => (value === null ? undefined : toId(value)));
}

/** For rows that are known to fit one batch. */
const wholeTask =
  (selection: Selection): Job =>
  (worker) =>
    worker.task(async (deliver) => deliver(await worker.query(selectRows(selection))));

/** Finds one shard key's id range, and cuts it into tasks of a size that suits it. */
function sliceKey(key: Selection, { taskSize, batchSize, connections }: FetchContext): Job {
  return async (worker) => {
    const [first, last, probe] = await peek(
      key,
      "id",
      [
        ["ASC", 0],
        ["DESC", 0],
        ["ASC", taskSize],
      ],
      worker,
    );
    if (first === undefined || last === undefined) return [];
    const range = { ...key, first, last };
    const size = dynamicTaskSize(range, probe, connections.count);
    return jobsFor(cutRange(range, size), (piece) => cursorTask([piece], batchSize));
  };
}

const keysOf = (seller: bigint, { superSellers }: FetchContext): Selection[] =>
  customKeys(seller, superSellers).map(({ key, table }) => ({
    table: enrolmentTable("custom", table),
    index: "seller_id",
    where: `seller_id = ${seller} AND shard_key = '${key}'`,
  }));

/**
 * Finds a batch of an activity's sellers in one table, from the covering index.
 *
 * Here we depart from the published method, which gives every seller look-ups and tasks of its own. Most sellers have
 * a few rows, so this also counts them, and sellers whose rows fit one batch together share a task of one statement.
 */
function reduceActivity(activity: bigint, table: string, context: FetchContext, after?: bigint): Job {
  const { batchSize } = context;
  const within = (...conditions: string[]): Selection => ({
    table,
    index: "activity_id",
    where: [`activity_id = ${activity}`, ...conditions].join(" AND "),
  });

  function* jobs(sellers: { id: bigint; rows: number }[]): Generator<Job> {
    for (const seller of sellers.filter(({ rows }) => rows > batchSize)) {
      for (const key of keysOf(seller.id, context)) if (key.table === table) yield sliceKey(within(key.where), context);
    }
    const small = sellers.filter(({ rows }) => rows <= batchSize);
    for (const packed of pack(small, batchSize)) {
      yield wholeTask(within(anyOf({ column: "seller_id", ids: packed.map(({ id }) => id) })));
    }
    if (sellers.length === batchSize) yield reduceActivity(activity, table, context, sellers.at(-1)?.id);
  }

  return async (worker) => {
    const rest = after === undefined ? within() : within(`seller_id > ${after}`);
    const sellers = await worker.query(
      `SELECT seller_id, COUNT(*) ${fromWhere(rest)} GROUP BY seller_id ORDER BY seller_id LIMIT ${batchSize}`,
    );
    return jobs(sellers.map(([id, rows]) => ({ id: toId(id), rows: Number(rows) })));
  };
}

/**
 * Finds the activity in which one table's rows outgrow a batch. Those before it share a task of one statement, and only
 * an activity that outgrows a batch alone is reduced to sellers. The published method reduces them all.
 */
function reduceActivities(ids: bigint[], table: string, context: FetchContext): Job[] {
  const of = (some: bigint[]): Selection => ({
    table,
    index: "activity_id",
    where: anyOf({ column: "activity_id", ids: some }),
  });
  const from = (least: bigint) =>
    reduceActivities(
      ids.filter((id) => id >= least),
      table,
      context,
    );
  const lookUp: Job = async (worker) => {
    const [first, overflowing] = await peek(
      of(ids),
      "activity_id",
      [
        ["ASC", 0],
        ["ASC", context.batchSize],
      ],
      worker,
    );
    if (first === undefined) return [];
    if (overflowing === undefined) return [wholeTask(of(ids))];
    if (overflowing === first) return [reduceActivity(first, table, context), ...from(first + 1n)];
    return [wholeTask(of(ids.filter((id) => id < overflowing))), ...from(overflowing)];
  };
  // A lone activity has none to share a task with.
  return ids.length > 1 ? [lookUp] : ids.map((id) => reduceActivity(id, table, context));
}

export const dimensionReduction: Strategy = {
  name: "dimension-reduction",
  description: "reduces the group to shard keys, each in one table, and sizes each key's tasks by how sparse it is",
  copy: "custom",
  fetch(group, sink, context) {
    const start: Job = async (worker) => {
      if (group.kind === "seller") return jobsFor(keysOf(toId(group.id), context), (key) => sliceKey(key, context));
      const { ids } = await membersOf(group, worker);
      return TABLE_NUMBERS.flatMap((table) => reduceActivities(ids, enrolmentTable("custom", table), context));
    };
    return runJobs(start, sink, context);
  },
};
