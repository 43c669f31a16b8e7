import { EngineFailure } from "../common/errors.ts";
import type { Row } from "../common/table.ts";
import type { Client, Evidence, Session } from "../engines/engine.ts";

/** Answers each query by probing it, so that one execution gives both the rows and the evidence. `keep` stores that. */
export function probingClient(session: Session, keep: (probe: () => Promise<Evidence>) => Promise<void>): Client {
  return {
    async query(sql, signal) {
      let answer: Row[] | undefined;
      const received = (rows: Row[]) => {
        answer = rows;
      };
      await keep(() => session.probe(sql, signal, received)).catch((error) => {
        // Otherwise the plain query tells whether the fault is its own or the probe's.
        if (signal.aborted || error instanceof EngineFailure) throw error;
      });
      return answer ?? session.query(sql, signal);
    },
  };
}
