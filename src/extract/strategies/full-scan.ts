import { enrolmentTable, TABLE_NUMBERS } from "../data/schema.ts";
import { type Job, runJobs } from "./jobs.ts";
import { cursorTask, type Members, membersOf } from "./reading.ts";
import type { Strategy } from "./strategy.ts";

/** An activity at a time: the index is in id order only within one, so a cursor over several would sort every batch. */
function* scans({ column, ids }: Members, batchSize: number): Generator<Job> {
  for (const table of TABLE_NUMBERS) {
    for (const id of ids)
      yield cursorTask(
        [{ table: enrolmentTable("item", table), index: column, where: `${column} = ${id}` }],
        batchSize,
      );
  }
}

/** The published baseline reads the tables in turn. Here the workers share them, since the other strategies have workers. */
export const fullScan: Strategy = {
  name: "full-scan",
  description: "reads every table through an index",
  copy: "item",
  fetch: (group, sink, context) =>
    runJobs(async (worker) => scans(await membersOf(group, worker), context.batchSize), sink, context),
};
