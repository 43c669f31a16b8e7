import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { OwnedProcess, Servers } from "../../src/cluster/owned-process.ts";
import { EngineFailure } from "../../src/common/errors.ts";
import { groupsGone, runningProcesses } from "./processes.ts";

const shell = (script) => ({
  name: "The server",
  program: "sh",
  args: ["-c", script],
  cwd: tmpdir(),
  env: process.env,
});
const PARENT_AND_CHILD = "sleep 600 & echo $$; wait";

test("kill ends the program and its children", async () => {
  const lines = new EventEmitter();
  const owned = new OwnedProcess({ ...shell(PARENT_AND_CHILD), onLine: (line) => lines.emit("line", line) });
  const group = Number((await once(lines, "line"))[0]);
  expect(runningProcesses().filter((running) => running.group === group).length).toBeGreaterThan(1);
  await owned.kill();
  await owned.kill();
  expect(await groupsGone([group])).toBe(true);
});

test("a program that exits takes its children with it", async () => {
  const owned = new OwnedProcess(shell("sleep 600 & echo $$; exit 3"));
  expect(await owned.ended).toBe(3);
  expect(await groupsGone([Number(owned.log)])).toBe(true);
});

test("nothing outlives an owner that is killed with SIGKILL", async () => {
  const module = new URL("../../src/cluster/owned-process.ts", import.meta.url);
  const command = JSON.stringify({ ...shell(PARENT_AND_CHILD), env: { PATH: process.env.PATH } });
  const code = `import { OwnedProcess } from "${module}"; new OwnedProcess({ ...${command}, onLine: console.log });`;
  const owner = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", code]);
  const group = Number(String((await once(owner.stdout, "data"))[0]));
  expect(runningProcesses().some((running) => running.group === group)).toBe(true);
  owner.kill("SIGKILL");
  expect(await groupsGone([group])).toBe(true);
});

test.each([
  ["echo out of disk >&2; exit 7", "The server exited with code 7. Its log ends:\nout of disk"],
  ["kill -9 $$", "The server was ended by SIGKILL. Its log ends:\n(empty)"],
  ["echo FATAL child lost; sleep 600", "The server reported a failure. Its log ends:\nFATAL child lost"],
])("a cluster fails with the end of the log: %s", async (script, message) => {
  const servers = new Servers();
  servers.start(shell(script), /^FATAL/);
  await once(servers.failure, "abort");
  await servers.stop();
  expect(servers.failure.reason).toBeInstanceOf(EngineFailure);
  expect(servers.failure.reason.message).toBe(message);
});

test("stopping is not a failure", async () => {
  const servers = new Servers();
  servers.start(shell("sleep 600"));
  await servers.stop();
  expect(servers.failure.aborted).toBe(false);
});
