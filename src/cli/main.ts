import { runCli } from "./program.ts";

/** npm passes on the Ctrl-C that the terminal has already sent, so one press can arrive twice. */
const ECHO_MS = 500;

const interruption = new AbortController();
let interruptedAt = 0;

for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => {
    if (!interruption.signal.aborted) {
      interruptedAt = performance.now();
      process.stderr.write("\nStopping. Press Ctrl-C again to quit at once.\n");
      interruption.abort(new Error("Interrupted."));
    } else if (performance.now() - interruptedAt > ECHO_MS) {
      process.exit(130);
    }
  });
}

// A reader that has gone (`| head`) must not end the process before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await runCli(process.argv.slice(2), {
  stdin: process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interruption.signal,
});
