import { createInterface } from "node:readline/promises";
import { InputError } from "../common/errors.ts";
import type { Context } from "./context.ts";

/** Returns once the user has agreed, at the terminal or with `--yes`. Otherwise it throws, and nothing has been changed. */
export async function confirm({ stdin, stderr, signal }: Context, question: string, yes = false): Promise<void> {
  if (yes) return;
  if (!stdin?.isTTY)
    throw new InputError(`${question} There is no terminal to answer on, so nothing was changed. Add --yes to agree.`);
  stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: stdin, signal });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError("Nothing was changed.");
}
