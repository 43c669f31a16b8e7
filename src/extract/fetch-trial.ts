import type { Scrub } from "../common/scrub.ts";
import type { FetchRecord, Work } from "../record/extraction.ts";
import type { Trial } from "../run/rounds.ts";
import type { Watchdog } from "../run/watchdog.ts";
import { ChecksumSink, type Tally } from "./data/checksum.ts";
import type { Group } from "./data/groups.ts";
import type { FetchContext, Strategy } from "./strategies/strategy.ts";

export interface TrialContext extends Omit<FetchContext, "signal"> {
  watchdog: Watchdog;
  scrub: Scrub;
}

function difference(found: Tally, expected: Tally): string | undefined {
  if (found.rows !== expected.rows) return `It gave ${found.rows} rows, and the group has ${expected.rows}.`;
  if (found.checksum === expected.checksum) return undefined;
  return `It gave ${found.rows} rows, but not the group's: their checksum is ${found.checksum}, not ${expected.checksum}.`;
}

/** One strategy fetching one group. Every call's rows are counted and summed. */
export function fetchTrial(
  cell: FetchRecord,
  strategy: Strategy,
  group: Group,
  { watchdog, scrub, ...context }: TrialContext,
): Trial<{ tally: Tally; work: Work }> {
  return {
    cell,
    scrub,
    examine: () => watchdog.examine(),
    signal: watchdog.signal,
    async call(signal) {
      const sink = new ChecksumSink();
      try {
        const work = await strategy.fetch(group, sink, { ...context, signal });
        return { work, tally: sink.tally };
      } catch (error) {
        // Now, or the next trial's time would include connecting.
        if (!watchdog.signal.aborted) {
          await context.connections.openAll(watchdog.signal).catch((cause) => watchdog.lose(cause));
        }
        throw error;
      }
    },
    check({ tally, work }) {
      const wrong = difference(tally, group.expected[strategy.copy]);
      if (!wrong) cell.calls.push({ ...work, slowestStatementMs: Number(work.slowestStatementMs.toPrecision(5)) });
      return wrong;
    },
  };
}
