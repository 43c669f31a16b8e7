import { enrolmentTable, TABLE_NUMBERS } from "../data/schema.ts";
import { type Job, runJobs } from "./jobs.ts";
import { anyOf, membersOf, selectRows } from "./reading.ts";
import type { Strategy } from "./strategy.ts";

/** What the strategies are compared with. It is not one of them: it needs all tables on one server, and cannot resume after a lost connection. */
export const plainSelect: Strategy = {
  name: "plain-select",
  description: "streams one SELECT over all tables, on one connection",
  copy: "custom",
  fetch(group, sink, context) {
    const select: Job = async (worker) => {
      const members = await membersOf(group, worker);
      if (members.ids.length === 0) return [];
      const where = anyOf(members);
      const parts = TABLE_NUMBERS.map((table) => selectRows({ table: enrolmentTable("custom", table), where }));
      return worker.task((deliver) => worker.stream(parts.join(" UNION ALL "), deliver));
    };
    return runJobs(select, sink, context);
  },
};
