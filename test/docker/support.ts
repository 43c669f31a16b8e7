import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { listResources, removeCluster } from "../../src/cluster/containers/leftovers.ts";
import { waitFor } from "../../src/cluster/waiting.ts";
import { newRunId } from "../../src/engines/database-name.ts";
import { cli } from "../support/cli.ts";
import { testRuntime } from "./image.ts";

export const runtime = await testRuntime();
export const { docker } = runtime;

/** A name that no other test run on this daemon uses. */
export const imageName = (label) => `layoutbench-test/${label}:${newRunId()}`;

/** Asked of the daemon by name, so that something left without our labels is seen too. */
export async function namesOf(id) {
  const [containers, { Volumes }, networks] = await Promise.all([
    docker.listContainers({ all: true }),
    docker.listVolumes(),
    docker.listNetworks(),
  ]);
  const names = [
    ...containers.map(({ Names }) => Names[0].slice(1)),
    ...[...Volumes, ...networks].map(({ Name }) => Name),
  ];
  return names
    .filter((name) => name.includes(id))
    .map((name) => name.replace(id, "ID"))
    .sort();
}

/** Not `fetch`, whose first call in Node 20 never settles if the port accepts and hangs up, as Docker's proxy does. */
export async function download(url) {
  const [response] = await once(get(url, { agent: false }), "response");
  return buffer(response);
}

/** A start context whose cluster is removed after the test, whatever happens. */
export function startContext(overrides = {}) {
  const id = newRunId();
  onTestFinished(() => removeCluster(docker, id));
  return { id, signal: new AbortController().signal, progress() {}, notice() {}, ...overrides };
}

/** Runs Node in a process of its own. `clusterId` waits until that process owns `count` containers. */
export function harness(args, env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  const gone = new AbortController();
  ended.then(({ code, stderr }) => gone.abort(new Error(`The harness ended with code ${code}: ${stderr}`)));
  const ids = new Set();
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    for (const id of ids) await removeCluster(docker, id);
  });
  const owned = async () => {
    const running = await docker.listContainers({ filters: { label: ["layoutbench.owner"] } });
    const mine = running.filter(({ Labels }) => JSON.parse(Labels["layoutbench.owner"]).pid === child.pid);
    for (const { Labels } of mine) ids.add(Labels["layoutbench.run"]);
    return mine.length;
  };
  const clusterId = async (count) => {
    const options = { timeoutMs: 180_000, signal: gone.signal };
    await waitFor(`${count} containers`, async () => (await owned()) === count, options);
    return [...ids][0];
  };
  return { child, output, ended, clusterId };
}

const keptBefore = (await listResources(docker)).filter(({ kept }) => kept).map(({ name }) => name);

/** `layoutbench clean --json`, unless that would remove a cluster which the daemon's user has kept. */
export async function clean(args, env = {}) {
  expect(keptBefore, "These tests would remove kept clusters. Remove them first, or use .ci/with-docker").toEqual([]);
  const { code, stdout, stderr } = await cli(["clean", "--json", ...args], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}
