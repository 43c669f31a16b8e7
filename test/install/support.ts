import { join } from "node:path";
import { createProgram } from "../../src/cli/program.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const BINARY = join(ROOT, "bin/layoutbench.js");
export const PLAN = join(ROOT, "test/engines/starrocks/evidence/fixtures/plan.txt");
export const TINY_RUN = ["--engine", "duckdb", "--scale", "0.01", "--rounds", "2", "--layout", "partitioned"];

export const COMMANDS = createProgram({}).commands.map((command) => command.name());

/** The arguments of the example in a command's help, or in the program's own. */
export function exampleOf(name) {
  let help = "";
  const program = createProgram({ stdout: { write: (text) => (help += text) } });
  (program.commands.find((command) => command.name() === name) ?? program).outputHelp();
  return help.match(/^Example:\n {2}layoutbench (.*)$/m)?.[1].split(" ");
}
