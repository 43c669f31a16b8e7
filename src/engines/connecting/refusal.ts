import { EngineFailure, InputError, messageOf } from "../../common/errors.ts";
import type { Availability, StartContext } from "../engine.ts";

/** An `InputError` ends with its own fix. Any other error gets `fix`. */
export function unavailableBy(error: unknown, fix: string): Availability {
  const message = messageOf(error);
  if (!(error instanceof InputError)) return { available: false, reason: message, fix };
  const fixAt = message.lastIndexOf(". ") + 1;
  return { available: false, reason: message.slice(0, fixAt), fix: message.slice(fixAt).trim() };
}

/** The error is shown and not stored: it may name hosts and the user, which nothing can scrub yet. */
export function failStart(error: unknown, what: "cluster" | "server", { signal, notice }: StartContext): never {
  signal.throwIfAborted();
  notice(messageOf(error));
  throw new EngineFailure(`The ${what} could not be reached, or refused the run.`);
}
