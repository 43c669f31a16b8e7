/** The user can fix this: the message names the cause and the fix. Exit code 2. */
export class InputError extends Error {}

/** The engine itself is gone or unusable, as opposed to one statement failing on it. */
export class EngineFailure extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
