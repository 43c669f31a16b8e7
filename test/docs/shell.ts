import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

const END_OF_CALL = "\x01";

/** Sends a call to the test over descriptor 3, and prints what comes back. */
const PRELUDE = String.raw`
set -euo pipefail
PATH=/nonexistent LAYOUTBENCH_PASSWORD=
call() {
  local input="" output
  if [[ -p /dev/stdin ]]; then IFS= read -rd '' input || true; fi
  printf '%s\0' "$PWD" "$LAYOUTBENCH_PASSWORD" "$input" "$@" >&3
  printf '\1' >&3
  IFS= read -rd '' output <&3
  printf %s "$output"
}`;

/**
 * Runs a block in bash, so that its quotes, globs, loops, pipes and redirections are the real ones. Bash finds no program
 * but `programs`, which are functions of the test that return their output. It rejects if one throws or bash complains.
 */
export async function runBlock(block, folder, programs) {
  const functions = Object.keys(programs).map((name) => `${name}() { call ${name} "$@"; }`);
  const bash = spawn("bash", ["--norc", "-c", [PRELUDE, ...functions, block].join("\n")], {
    cwd: folder,
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const ended = Promise.all([text(bash.stderr), once(bash, "close")]);
  const line = bash.stdio[3].setEncoding("utf8");
  const failures = [];
  let received = "";
  for await (const chunk of line) {
    received += chunk;
    if (!received.endsWith(END_OF_CALL)) continue;
    const [cwd, password, input, name, ...args] = received.split("\0").slice(0, -1);
    received = "";
    let output = "";
    try {
      output = (await programs[name](args, { cwd, password, input })) ?? "";
    } catch (error) {
      failures.push(`$ ${[name, ...args].join(" ")}\n${error.message}`);
    }
    line.write(`${output}\0`);
  }
  const [complaints, [code]] = await ended;
  if (complaints || code !== 0) failures.push(`bash ended with ${code}: ${complaints}`);
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
}
