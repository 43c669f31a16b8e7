export const EXIT = { ok: 0, failed: 1, badInput: 2, undecided: 3, interrupted: 130 } as const;

interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** All that a command knows of the outside, so that tests can run it in process. */
export interface Surroundings {
  stdin?: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export interface Context extends Surroundings {
  exitCode: number;
}

/** Prints a command's result: `value` under `--json`, otherwise the text. */
export function printResult(
  { stdout }: Context,
  { json }: { json?: boolean },
  value: unknown,
  text: () => string,
): void {
  stdout.write(json ? `${JSON.stringify(value, null, 2)}\n` : `${text().trimEnd()}\n`);
}
