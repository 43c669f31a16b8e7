import { enrolmentTable, TABLE_NUMBERS } from "../data/schema.ts";
import { customKeys } from "../data/shard-keys.ts";
import { cutRange, dynamicTaskSize, pack } from "./cutting.ts";
import { type Job, jobsFor, runJobs } from "./jobs.ts";
import { anyOf, cursorTask, fromWhere, membersOf, type Selection, selectRows, toId } from "./reading.ts";
import type { FetchContext, Strategy } from "./strategy.ts";

/** Finds one shard key's id range by ordered `LIMIT 1` reads, and cuts it into tasks of a size that suits it. */
function sliceKey(key: Selection, { taskSize, batchSize, connections }: FetchContext): Job {
  const oneId = (order: string, skip: number) =>
    `(SELECT id ${fromWhere(key)} ORDER BY id ${order} LIMIT 1 OFFSET ${skip})`;
  return async (worker) => {
    const [ids = []] = await worker.query(`SELECT ${oneId("ASC", 0)}, ${oneId("DESC", 0)}, ${oneId("ASC", taskSize)}`);
    const [first, last, probe] = ids.map((id) => (id === null ? undefined : toId(id)));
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
      const sql = selectRows(within(anyOf({ column: "seller_id", ids: packed.map(({ id }) => id) })));
      yield (worker) => worker.task(async (deliver) => deliver(await worker.query(sql)));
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

function* reduceActivities(activities: bigint[], context: FetchContext): Generator<Job> {
  for (const activity of activities) {
    for (const table of TABLE_NUMBERS) yield reduceActivity(activity, enrolmentTable("custom", table), context);
  }
}

export const dimensionReduction: Strategy = {
  name: "dimension-reduction",
  description: "reduces the group to shard keys, each in one table, and sizes each key's tasks by how sparse it is",
  copy: "custom",
  fetch(group, sink, context) {
    const start: Job = async (worker) =>
      group.kind === "seller"
        ? jobsFor(keysOf(toId(group.id), context), (key) => sliceKey(key, context))
        : reduceActivities((await membersOf(group, worker)).ids, context);
    return runJobs(start, sink, context);
  },
};
