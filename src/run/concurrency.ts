import { passed } from "../record/measurement.ts";
import type { CellRecord } from "../record/record.ts";
import { attempt, failCell, type Timing, type Trial } from "./rounds.ts";
import { schedule } from "./schedule.ts";
import { TimeLeft } from "./time-left.ts";

/** Several short bursts in a balanced order, so that drift favours no layout here either. */
const LEAST_BURSTS = 3;
const BURST_MS = 2000;

/** One cell with a connection for each client. */
export interface Crowd {
  cell: CellRecord;
  clients: Trial[];
  /** Adds a note on its layout. */
  note(text: string): void;
}

/** Every client sends the query again as soon as it is answered. Calls still running at the end are waited for. */
async function burst({ cell, clients }: Crowd, timing: Timing, ms: number): Promise<CellRecord["bursts"][number]> {
  const now = timing.now ?? (() => performance.now());
  const started = now();
  const latenciesMs: number[] = [];
  await Promise.all(
    clients.map(async (client) => {
      do {
        const latency = await attempt(client, timing);
        if (latency !== undefined) latenciesMs.push(Number(latency.toPrecision(4)));
      } while (now() - started < ms && passed(cell) && !client.signal.aborted);
    }),
  );
  return { ms: now() - started, latenciesMs };
}

/** Measures queries a second and latency under several clients. Each inner list holds the cells of one task. */
export async function measureUnderLoad(
  crowdsByTask: Crowd[][],
  timing: Timing,
  update: (status: string) => void,
): Promise<void> {
  // Failures are marked on copies of the cells: too many clients say nothing against the times of one.
  const originals = new Map<Crowd, CellRecord>();
  const copiesByTask = crowdsByTask.map((crowds) =>
    crowds
      .filter(({ cell }) => passed(cell))
      .map((crowd) => {
        const cell = { ...crowd.cell };
        const copy = { ...crowd, cell, clients: crowd.clients.map((client) => ({ ...client, cell })) };
        originals.set(copy, crowd.cell);
        return copy;
      }),
  );
  const order = copiesByTask.flatMap((crowds, task) => {
    const rounds = Math.ceil(LEAST_BURSTS / Math.max(1, crowds.length)) * crowds.length;
    return schedule(crowds, rounds, timing.method.seed + task).flat();
  });
  const running = ({ cell, clients }: Crowd) => passed(cell) && !clients.some(({ signal }) => signal.aborted);
  // One call a client, unrecorded, as a new connection's first is slow.
  for (const crowd of originals.keys()) if (running(crowd)) await burst(crowd, timing, 0);

  const left = new TimeLeft(order.length);
  for (const crowd of order) {
    update(`${crowd.cell.variant}: ${crowd.cell.task}${left}`);
    const result = running(crowd) ? await burst(crowd, timing, BURST_MS) : undefined;
    if (result && running(crowd)) crowd.cell.bursts.push(result);
    left.advance();
    timing.save();
  }

  for (const [{ cell, note }, original] of originals) {
    if (passed(cell)) continue;
    original.bursts = [];
    if (cell.status === "wrong-answer") failCell(original, cell.status, cell.reason ?? "");
    else note(`${cell.task} has no figures under several clients, where it failed: ${cell.reason}`);
  }
}
