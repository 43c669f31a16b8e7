import { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import type Docker from "dockerode";
import { unlessAborted } from "../waiting.ts";

export interface ExecResult {
  exitCode: number | null;
  stdout: string;
  /** Standard output and error, in the order in which they came. */
  output: string;
}

const appendingTo = (...lists: Buffer[][]) =>
  new Writable({
    write(chunk, _encoding, done) {
      for (const list of lists) list.push(chunk);
      done();
    },
  });

async function runToEnd(container: Docker.Container, Cmd: string[], abortSignal?: AbortSignal): Promise<ExecResult> {
  const exec = await container.exec({ Cmd, AttachStdout: true, AttachStderr: true, abortSignal });
  const frames = await exec.start({ abortSignal });
  const stdout: Buffer[] = [];
  const output: Buffer[] = [];
  container.modem.demuxStream(frames, appendingTo(stdout, output), appendingTo(output));
  await finished(frames);
  const { ExitCode } = await exec.inspect({ abortSignal });
  return { exitCode: ExitCode, stdout: String(Buffer.concat(stdout)), output: String(Buffer.concat(output)) };
}

/**
 * Runs a command in a container. After an abort the command itself goes on.
 *
 * testcontainers' `exec` leaves its request open for input. When the container has just ended, Docker refuses that
 * request, and its socket then keeps this process alive until Docker hangs up, five minutes later at best.
 */
export function execIn(container: Docker.Container, command: string[], signal?: AbortSignal): Promise<ExecResult> {
  if (!signal) return runToEnd(container, command);
  // A signal of its own, or the requests for a few nodes would pass Node's limit of listeners.
  const own = AbortSignal.any([signal]);
  return unlessAborted(runToEnd(container, command, own), own);
}
