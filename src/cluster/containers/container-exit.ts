import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { EngineFailure, messageOf } from "../../common/errors.ts";
import { formatBytes } from "../../common/format.ts";
import { likelyCause } from "./causes.ts";
import type { ContainerSpec } from "./container.ts";
import { statusOf } from "./leftovers.ts";
import { fileTail, outputTail } from "./logs.ts";
import type { Runtime } from "./runtime.ts";

/** Resolves once the container, which may not exist yet, has run and ended. Costs nothing while it runs. */
async function endOf(
  container: Docker.Container,
  abortSignal: AbortSignal,
): Promise<Docker.ContainerInspectInfo["State"]> {
  let seen = false;
  for (;;) {
    const found = await container.inspect({ abortSignal }).catch((error) => {
      if (seen || statusOf(error) !== 404) throw error;
    });
    const state = found?.State;
    seen = state !== undefined;
    if (state && /^(exited|dead|removing|stopped)$/.test(state.Status)) return state;
    // A broken wait proves nothing, as a laptop's sleep can cut it. The next look decides.
    if (state?.Running) await container.wait({ abortSignal }).catch(() => {});
    await sleep(100, undefined, { signal: abortSignal });
  }
}

/** Resolves with the account of a container's end, or with one to ignore once `signal` aborts. Never rejects. */
export async function failureAtExit(
  { docker, name, architecture }: Runtime,
  hostName: string,
  { title, logFiles = [], memoryBytes }: Pick<ContainerSpec, "title" | "logFiles" | "memoryBytes">,
  signal: AbortSignal,
): Promise<EngineFailure> {
  const container = docker.getContainer(hostName);
  try {
    const { ExitCode: exitCode, OOMKilled: outOfMemory } = await endOf(container, signal);
    const logs = await Promise.all(
      [
        { heading: "Its output", tail: outputTail(container) },
        ...logFiles.map((path) => ({ heading: posix.basename(path), tail: fileTail(container, path) })),
        // A server that dies early has not written all its files.
      ].map(({ heading, tail }) =>
        tail.then(
          (lines) => lines && `${heading} ends:\n${lines}`,
          () => "",
        ),
      ),
    );
    const text = logs.filter(Boolean).join("\n") || "It logged nothing.";
    const limit = memoryBytes && outOfMemory ? ` under a memory limit of ${formatBytes(memoryBytes)}` : "";
    const cause = likelyCause({ text, exitCode, outOfMemory, architecture });
    return new EngineFailure(`${`${title} exited with code ${exitCode}${limit}. ${cause}`.trim()}\n${text}`);
  } catch (error) {
    if (statusOf(error) === 404) return new EngineFailure(`${title} was removed by another program.`);
    return new EngineFailure(
      `${name} stopped answering (${messageOf(error)}). Once it is back, run: layoutbench clean`,
    );
  }
}
