import { Command, CommanderError } from "commander";
import { GeneratorInputError } from "../../datagen/spec.ts";
import { cacheFolder } from "../common/cache.js";
import { InputError, messageOf } from "../common/errors.ts";
import { fileFault } from "../common/file-fault.ts";
import { shippedPath } from "../common/shipped.ts";
import { TOOL_VERSION } from "../common/tool-version.ts";
import { adviseCommand } from "./advise-command.ts";
import { bucketsCommand } from "./buckets-command.ts";
import { cleanCommand } from "./clean-command.ts";
import { compareCommand } from "./compare-command.ts";
import { type Context, EXIT, type Surroundings } from "./context.ts";
import { ddlCommand } from "./ddl-command.ts";
import { doctorCommand } from "./doctor-command.ts";
import { extractCommand } from "./extract-command.ts";
import { generateCommand } from "./generate-command.ts";
import { initCommand } from "./init-command.ts";
import { inspectCommand } from "./inspect-command.ts";
import { listCommand } from "./list-command.ts";
import { publishCommand } from "./publish-command.ts";
import { reportCommand } from "./report-command.ts";
import { runCommand } from "./run-command.ts";
import { savingsCommand } from "./savings-command.ts";
import { skewCommand } from "./skew-command.ts";

/** Each imports what it needs only when it runs, so that help and small commands start fast. */
const COMMANDS = [
  runCommand,
  extractCommand,
  generateCommand,
  ddlCommand,
  inspectCommand,
  reportCommand,
  compareCommand,
  publishCommand,
  savingsCommand,
  skewCommand,
  bucketsCommand,
  adviseCommand,
  initCommand,
  listCommand,
  doctorCommand,
  cleanCommand,
];

const ADVICE = `
Example:
  layoutbench run --scale 0.1

\`layoutbench COMMAND --help\` lists a command's options. The manual starts at
${shippedPath("README.md")}`;

export function createProgram(context: Context): Command {
  const program = new Command("layoutbench")
    .description("Benchmark table layouts on real SQL engines")
    .version(TOOL_VERSION)
    .addHelpText("after", ADVICE)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => context.stdout.write(text),
      writeErr: (text) => context.stderr.write(text),
    });
  for (const define of COMMANDS) {
    const command = define(context).copyInheritedSettings(program);
    program.addCommand(command.showHelpAfterError(`See layoutbench ${command.name()} --help.`));
  }
  return program.showHelpAfterError("See layoutbench --help.");
}

/** The command line as a function of its arguments. Returns the exit code. */
export async function runCli(args: string[], surroundings: Surroundings): Promise<number> {
  const context: Context = { ...surroundings, exitCode: EXIT.ok };
  try {
    await createProgram(context).parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
    if (context.signal.aborted) return EXIT.interrupted;
    const fault = fileFault(error) ?? (error instanceof GeneratorInputError ? error : undefined);
    const badInput = fault || error instanceof InputError;
    const inCache = fault?.message.includes(cacheFolder(context.env));
    const message = `${messageOf(fault ?? error)}${inCache ? " This is the cache, which LAYOUTBENCH_CACHE moves." : ""}`;
    const text = context.env.LAYOUTBENCH_DEBUG && error instanceof Error ? error.stack : message;
    const { printable } = await import("../report/terminal.ts");
    context.stderr.write(`${printable(text ?? "")}\n`);
    context.exitCode = badInput ? EXIT.badInput : EXIT.failed;
  }
  return context.signal.aborted ? EXIT.interrupted : context.exitCode;
}
