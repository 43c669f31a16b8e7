import { Command, CommanderError } from "commander";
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
import { describeFailure, type Failure } from "./failure.ts";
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

/** Read from the arguments themselves, since the error may be that they cannot be parsed. */
function asksForJson(args: string[]): boolean {
  const end = args.indexOf("--");
  return (end < 0 ? args : args.slice(0, end)).includes("--json");
}

async function reportFailure(error: unknown, { stderr, env, signal }: Context): Promise<Failure | undefined> {
  if (error instanceof CommanderError) {
    // Commander has already printed its message, the help or the version.
    return error.exitCode === 0 ? undefined : describeFailure(error, env);
  }
  if (signal.aborted) return { kind: "interrupted", message: "Interrupted." };
  const failure = describeFailure(error, env);
  const text = env.LAYOUTBENCH_DEBUG && error instanceof Error ? error.stack : failure.message;
  const { printable } = await import("../report/terminal.ts");
  stderr.write(`${printable(text ?? "")}\n`);
  return failure;
}

/** The command line as a function of its arguments. Returns the exit code. */
export async function runCli(args: string[], surroundings: Surroundings): Promise<number> {
  const context: Context = { ...surroundings, exitCode: EXIT.ok };
  let failure: Failure | undefined;
  try {
    await createProgram(context).parseAsync(args, { from: "user" });
  } catch (error) {
    failure = await reportFailure(error, context);
  }
  if (context.signal.aborted) context.exitCode = EXIT.interrupted;
  else if (failure) context.exitCode = failure.kind === "input" ? EXIT.badInput : EXIT.failed;

  let json = context.jsonResult;
  if (failure && asksForJson(args)) json = { ...(json as object), error: { ...failure, exitCode: context.exitCode } };
  if (json !== undefined) context.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
  return context.exitCode;
}
