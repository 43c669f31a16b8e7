import { setTimeout as sleep } from "node:timers/promises";
import { unlessAborted } from "../../cluster/waiting.ts";

const CANCEL_MS = 10_000;

/** How a statement is cancelled over a second connection. */
interface Cancelling<Other> {
  open(signal: AbortSignal): Promise<Other>;
  /** Behind a load balancer `other` may lead to another server, where our connection's number is someone else's. */
  findsOurs(other: Other): Promise<boolean>;
  cancel(other: Other): Promise<unknown>;
}

/** Whether the statement has ended. If not, for whatever reason, the remedy is to close its connection. */
export async function cancelStatement<Other extends { close(): void }>(
  statement: Promise<unknown>,
  { open, findsOurs, cancel }: Cancelling<Other>,
): Promise<boolean> {
  let running = true;
  const ended = statement.catch(() => {}).then(() => (running = false));
  const deadline = AbortSignal.timeout(CANCEL_MS);
  let other: Other | undefined;
  try {
    other = await open(deadline);
    const found = await unlessAborted(findsOurs(other), deadline);
    // Repeated, because a cancel is lost if it comes before the statement, or while that is being planned.
    while (found && running) {
      await unlessAborted(cancel(other), deadline);
      await Promise.race([ended, sleep(250)]);
    }
  } catch {
    // The answer tells all that the caller needs.
  }
  other?.close();
  return !running;
}
