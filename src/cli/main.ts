import { EXIT } from "./context.ts";
import { runCli } from "./program.ts";

/** npm passes on the Ctrl-C that the terminal has already sent, so one press can arrive twice. */
const ECHO_MS = 500;

const interruption = new AbortController();
let interruptedAt = 0;

for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => {
    if (!interruption.signal.aborted) {
      interruptedAt = performance.now();
      process.stderr.write(
        name === "SIGINT" ? "\nStopping. Press Ctrl-C again to quit at once.\n" : `Stopping on ${name}.\n`,
      );
      interruption.abort(new Error("Interrupted."));
    } else if (performance.now() - interruptedAt > ECHO_MS) {
      process.stderr.write(
        "\nQuit without cleaning up. layoutbench clean, with the same --url if any, removes what is left.\n",
      );
      // Exiting waits for a native call that is under way, so a further signal must be able to kill.
      process.removeAllListeners(name);
      process.exit(EXIT.interrupted);
    }
  });
}

// A reader that has gone (`| head`) must not end the process before it has cleaned up.
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE" || interruption.signal.aborted) return;
  process.stderr.write(`Cannot write to standard output: ${error.message}.\n`);
  // The error may come before the command has set its own code.
  process.once("exit", () => {
    process.exitCode ||= EXIT.failed;
  });
});

process.exitCode = await runCli(process.argv.slice(2), {
  stdin: process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interruption.signal,
});
