import { CommanderError } from "commander";
import { GeneratorInputError } from "../../datagen/spec.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError, messageOf } from "../common/errors.ts";
import { fileFault } from "../common/file-fault.ts";

/** Why a command stopped. The user can fix one of kind `input`, and its message says how. */
export interface Failure {
  kind: "input" | "failure" | "interrupted";
  message: string;
}

export function describeFailure(error: unknown, env: NodeJS.ProcessEnv): Failure {
  if (error instanceof CommanderError) return { kind: "input", message: error.message.replace(/^error: /, "") };
  const fault = fileFault(error) ?? (error instanceof GeneratorInputError ? error : undefined);
  if (!fault) return { kind: error instanceof InputError ? "input" : "failure", message: messageOf(error) };
  const hint = fault.message.includes(cacheFolder(env)) ? " This is the cache, which LAYOUTBENCH_CACHE moves." : "";
  return { kind: "input", message: `${fault.message}${hint}` };
}
