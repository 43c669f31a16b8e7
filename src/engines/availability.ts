import { type Runtime, runtimeText } from "../cluster/containers/runtime.ts";
import { freeDiskBytes, usableMemoryBytes } from "../cluster/machine.ts";
import { EngineFailure, InputError, messageOf, Unavailable } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { unique } from "../common/lists.ts";
import type { Availability, Available, StartContext } from "./engine.ts";

/** For the `catch` that ends an `Engine.check`. */
export function asAvailability(error: unknown): Availability {
  if (!(error instanceof Unavailable)) throw error;
  const { reason, fix, nodesThatFit } = error;
  return { available: false, reason, fix, nodesThatFit };
}

export async function availableLocally(how: string, cacheFolder: string, footprintBytes: number): Promise<Available> {
  const free = await freeDiskBytes(cacheFolder);
  return { available: true, how, freeDiskBytes: free, memoryBytes: usableMemoryBytes(), footprintBytes };
}

export const availableInContainers = (runtime: Runtime, images: string[]): Available => ({
  available: true,
  how: `${formatList(unique(images))} on ${runtimeText(runtime)}`,
  freeDiskBytes: runtime.freeDiskBytes,
  memoryBytes: runtime.memoryBytes,
  inContainers: true,
});

/** `Engine.check` for a `--url`. `ask` connects, and gives what it learns of the server. */
export async function checkUserServer(
  timeoutMs: number,
  ask: (signal: AbortSignal) => Promise<Pick<Available, "how"> & Partial<Available>>,
): Promise<Availability> {
  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    return { available: true, freeDiskBytes: null, memoryBytes: null, ...(await ask(deadline)) };
  } catch (error) {
    if (error instanceof InputError) return asAvailability(error);
    const reason = deadline.aborted ? "The server has stopped answering." : messageOf(error);
    return { available: false, reason, fix: "Check that the server is up, and not too busy." };
  }
}

/** The error is shown and not stored: it may name hosts and the user, which nothing can scrub yet. */
export function failStart(error: unknown, what: "cluster" | "server", { signal, notice }: StartContext): never {
  signal.throwIfAborted();
  notice(messageOf(error));
  throw new EngineFailure(`The ${what} could not be reached, or refused the run.`);
}
