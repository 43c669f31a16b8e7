/** The user can fix this: the message names the cause and the fix. Exit code 2. */
export class InputError extends Error {}

/** Why an engine cannot run as asked. `Engine.check` gives it as its answer, and anywhere else it ends the command. */
export class Unavailable extends InputError {
  readonly reason: string;
  readonly fix: string;
  /** Set when only memory is lacking, and this many nodes would have enough. */
  readonly nodesThatFit?: number;

  constructor(reason: string, fix: string, nodesThatFit?: number) {
    super(whyUnavailable({ reason, fix }));
    this.reason = reason;
    this.fix = fix;
    this.nodesThatFit = nodesThatFit;
  }
}

export function whyUnavailable({ reason, fix }: { reason: string; fix: string }): string {
  return `${reason.replace(/\.$/, "")}. ${fix}`;
}

/** The engine itself is gone or unusable, as opposed to one statement failing on it. */
export class EngineFailure extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
