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
  /** The result under `--json`. It is printed when the command ends, so that a later error joins the same document. */
  jsonResult?: unknown;
}

/** Prints a command's result: `value` under `--json`, otherwise the text. */
export function printResult(context: Context, { json }: { json?: boolean }, value: unknown, text: () => string): void {
  if (json) context.jsonResult = value;
  else context.stdout.write(`${text().trimEnd()}\n`);
}
