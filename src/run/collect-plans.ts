import { EngineFailure, messageOf } from "../common/errors.ts";
import type { Row } from "../common/table.ts";
import type { Client, Evidence, Session } from "../engines/engine.ts";
import { passed } from "../record/measurement.ts";
import type { CellRecord, VariantRecord } from "../record/record.ts";
import { fileName } from "../record/run-folder.ts";
import type { Layout } from "../scenario/scenario.ts";
import type { EnteredTarget, Variant } from "./enter-target.ts";
import { watchInterfaceCounters } from "./interface-counters.ts";
import { sentSql } from "./sent-sql.ts";
import { withTimeout } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";

/** Runs a probe, and stores its evidence with the traffic that was seen meanwhile. */
export type KeepEvidence = (cell: CellRecord, probe: () => Promise<Evidence>) => Promise<void>;

/** Call it while the cluster is idle. */
export async function evidenceKeeper({ managed, run }: EnteredTarget): Promise<KeepEvidence> {
  const measureSentBytes = await watchInterfaceCounters(managed.server?.links, managed.signal);
  return async (cell, probe) => {
    let evidence: Evidence = {};
    const take = async () => {
      evidence = await probe();
    };
    cell.interfaceBytes = await measureSentBytes(take);
    // A server stops waiting for a node's late report, so only another run can give the whole profile.
    if (evidence["profile.txt"] && evidence["profile-gap.txt"]) cell.interfaceBytes = await measureSentBytes(take);
    for (const [name, text] of Object.entries(evidence)) {
      const file = `evidence/${[cell.target, cell.variant, cell.task, name].map(fileName).join("/")}`;
      run.store.write(file, managed.scrub(text));
      cell.evidence[name] = file;
    }
  };
}

/** A group that has become unstable since the load is the cause of a shuffle in the plans that were just taken. */
async function noteUnstableGroups(layout: Layout, variant: VariantRecord, session: Session, signal: AbortSignal) {
  for (const table of layout.tables) {
    const loaded = variant.tables?.find(({ name }) => name === table.name);
    if (!loaded?.groupStable) continue;
    const now = await session.storage(table, signal).catch(() => undefined);
    if (now?.groupStable === false) loaded.groupStable = false;
  }
}

/** Stores a plan and a profile for every cell that ran. A failure here costs no timing. */
export async function probeVariants(
  target: EnteredTarget,
  sessions: ReadonlyMap<Variant, Session>,
  update: (status: string) => void,
): Promise<void> {
  const { engine, managed } = target;
  const { timing } = target.run;
  const limited = <T>(work: (signal: AbortSignal) => Promise<T>) =>
    withTimeout(timing.method.timeoutMs, managed.signal, work);
  const keep = await evidenceKeeper(target);
  const left = new TimeLeft(sessions.size);
  for (const [{ layout, cells, record }, session] of sessions) {
    for (const [query, cell] of cells) {
      if (!passed(cell) && cell.status !== "wrong-answer") continue;
      if (timing.method.rounds === 0 && Object.keys(cell.evidence).length > 0) continue;
      update(`${cell.variant}: ${cell.task}${left}`);
      try {
        const sql = sentSql(query, engine, layout.name, target.run.record);
        await keep(cell, () => limited((signal) => session.probe(sql, signal)));
      } catch (error) {
        await managed.examine(error);
        cell.probeFailure = managed.scrub(messageOf(error));
      }
      timing.save();
    }
    const warnings = await managed.watchdog.during(async () => session.recheck?.(managed.signal));
    record.notes.push(...(warnings ?? []).map(managed.scrub));
    if (warnings?.length)
      await managed.watchdog.during(() => noteUnstableGroups(layout, record, session, managed.signal));
    left.advance();
  }
}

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
