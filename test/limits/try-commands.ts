import { readFileSync } from "node:fs";
import { runCli } from "../../src/cli/program.ts";

// Runs the commands that standard input lists in this one process, and prints a line of JSON for each.
for (const args of JSON.parse(readFileSync(0, "utf8"))) {
  let message = "";
  const code = await runCli(args, {
    stdout: { write() {} },
    stderr: {
      write(text) {
        message += text;
      },
    },
    env: process.env,
    signal: new AbortController().signal,
  });
  console.log(JSON.stringify({ code, message: message.slice(-5000) }));
}
