import { passed } from "../record/measurement.ts";
import type { CellRecord } from "../record/record.ts";
import { attempt, failCell, type Timing, type Trial } from "./rounds.ts";
import { schedule } from "./schedule.ts";
import { TimeLeft } from "./time-left.ts";

/** Several short bursts in a balanced order, so that drift favours no layout here either. */
const LEAST_BURSTS = 3;
const BURST_MS = 2000;

/** One cell with a connection for each client. */
export interface ConcurrentClients {
  cell: CellRecord;
  clients: Trial[];
  /** Adds a note on its layout. */
  note(text: string): void;
}

/** Every client sends the query again as soon as it is answered. Calls still running at the end are waited for. */
async function burst(
  { cell, clients }: ConcurrentClients,
  timing: Timing,
  ms: number,
): Promise<CellRecord["bursts"][number]> {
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
  groupsByTask: ConcurrentClients[][],
  timing: Timing,
  update: (status: string) => void,
): Promise<void> {
  // Failures are marked on copies of the cells: too many clients say nothing against the times of one.
  const originals = new Map<ConcurrentClients, CellRecord>();
  const copiesByTask = groupsByTask.map((groups) =>
    groups
      .filter(({ cell }) => passed(cell))
      .map((group) => {
        const cell = { ...group.cell };
        const copy = { ...group, cell, clients: group.clients.map((client) => ({ ...client, cell })) };
        originals.set(copy, group.cell);
        return copy;
      }),
  );
  const order = copiesByTask.flatMap((groups, task) => {
    const rounds = Math.ceil(LEAST_BURSTS / Math.max(1, groups.length)) * groups.length;
    return schedule(groups, rounds, timing.method.seed + task).flat();
  });
  const running = ({ cell, clients }: ConcurrentClients) =>
    passed(cell) && !clients.some(({ signal }) => signal.aborted);
  // One call a client, unrecorded, as a new connection's first is slow.
  for (const group of originals.keys()) if (running(group)) await burst(group, timing, 0);

  const left = new TimeLeft(order.length);
  for (const group of order) {
    update(`${group.cell.variant}: ${group.cell.task}${left}`);
    const result = running(group) ? await burst(group, timing, BURST_MS) : undefined;
    if (result && running(group)) group.cell.bursts.push(result);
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
