import { ENROLMENT_COLUMNS, enrolmentTable, TABLE_NUMBERS } from "../data/schema.ts";
import { type Job, jobsFor, runJobs } from "./jobs.ts";
import { anyOf, type Members, membersOf, readPiece, selectRows, toId } from "./reading.ts";
import type { Strategy } from "./strategy.ts";

/**
 * Reads in the index's order, so one batch can hold several small activities. The activity in which a batch ends is
 * finished by itself: a cursor on both columns is not a seek on every server.
 */
function scan(table: string, { column, ids }: Members, batchSize: number): Job {
  const position = ENROLMENT_COLUMNS.findIndex(({ name }) => name === column);
  const of = (members: bigint[]) => ({ table, index: column, where: anyOf({ column, ids: members }) });
  return (worker) =>
    worker.task(async (deliver) => {
      for (let rest = ids; rest.length > 0; ) {
        const rows = await worker.query(`${selectRows(of(rest))} ORDER BY ${column}, id LIMIT ${batchSize}`);
        deliver(rows);
        const last = rows[batchSize - 1];
        if (!last) return;
        const member = toId(last[position]);
        await readPiece({ ...of([member]), first: toId(last[0]) + 1n }, batchSize, worker, deliver);
        rest = rest.filter((id) => id > member);
      }
    });
}

/** The published baseline reads the tables in turn. Here the workers share them, since the other strategies have workers. */
export const fullScan: Strategy = {
  name: "full-scan",
  description: "reads every table through an index",
  copy: "item",
  fetch(group, sink, context) {
    const start: Job = async (worker) => {
      const members = await membersOf(group, worker);
      if (members.ids.length === 0) return [];
      return jobsFor(TABLE_NUMBERS, (table) => scan(enrolmentTable("item", table), members, context.batchSize));
    };
    return runJobs(start, sink, context);
  },
};
