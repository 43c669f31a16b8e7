import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EngineFailure } from "../../../src/common/errors.ts";
import { dbms as postgres } from "../../../src/engines/postgres/server/dbms.ts";
import { checkServers, startServers } from "../../../src/engines/row-servers/server-set.ts";
import { cli } from "../../support/cli.ts";
import { holdings, localRequest, newContext, settingOfShard, signal } from "./support.ts";

test("an ordinary user's busy servers end with a killed harness, and clean finds their folders", async () => {
  const { cacheFolder, env } = localRequest();
  const script = join(import.meta.dirname, "hold-servers.ts");
  const child = spawn(process.execPath, ["--import", "tsx", script, cacheFolder], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => child.kill("SIGKILL"));
  expect(String((await Promise.race([once(child.stdout, "data"), once(child, "exit")]))[0])).toBe("up\n");
  const { servers, children, segments, left } = holdings(cacheFolder);
  expect([servers.length, segments.length, children.length > 3]).toEqual([2, 1, true]);
  child.kill("SIGKILL");
  await expect.poll(left, { interval: 200 }).toEqual([]);

  const { stdout } = await cli(["clean", "--json"], { env: { ...env, LAYOUTBENCH_CACHE: cacheFolder } });
  const { removed, left: spared } = JSON.parse(stdout);
  // Under root they are another user's.
  expect(process.getuid() === 0 ? spared : removed).toHaveLength(2);
});

test("shards reach each other, and one that is killed while busy fails the set and leaves nothing", async () => {
  const request = localRequest({ nodes: 2 });
  const set = await startServers(postgres, request, newContext());
  onTestFinished(() => set.stop());
  expect(set).toMatchObject({ nodes: 2, sharedHost: true, topology: "1 coordinator and 2 shards on this machine" });
  expect(await settingOfShard(set, 1, "port")).toBe(String(set.shards[1].peer.port));

  const busy = (await set.shards[1].connect(undefined, signal))
    .run("DO 'BEGIN LOOP END LOOP; END'", signal)
    .catch((error) => error);
  const { servers, folders, segments, left } = holdings(request.cacheFolder);
  expect(segments).toHaveLength(3);
  expect(statSync(join(folders[0], "../..")).mode & 0o777).toBe(0o700);
  process.kill(servers[2], "SIGKILL");
  expect(await busy).toBeInstanceOf(EngineFailure);
  expect(set.failure.reason.message).toMatch(/^PostgreSQL shard 2 was ended by SIGKILL.*ready to accept connections/s);
  await set.stop();
  await expect.poll(left).toEqual([]);
  expect(readdirSync(join(request.cacheFolder, "work"))).toEqual([]);
});

test("a start that is aborted leaves no folder", async () => {
  const request = localRequest();
  const abort = new AbortController();
  const context = newContext({ signal: abort.signal, progress: () => abort.abort(new Error("enough")) });
  await expect(startServers(postgres, request, context)).rejects.toThrow("enough");
  expect(readdirSync(join(request.cacheFolder, "work"))).toEqual([]);
});

test("TLS is used once it is offered, and its certificate is verified", async () => {
  const request = localRequest();
  const set = await startServers(postgres, request, newContext());
  onTestFinished(() => set.stop());
  const [folder] = holdings(request.cacheFolder).folders;
  const [key, certificate] = [join(folder, "server.key"), join(folder, "server.crt")];
  const options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...options, "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const { uid, gid } = statSync(folder);
  for (const file of [key, certificate]) chownSync(file, uid, gid);
  chmodSync(key, 0o600);
  await set.coordinator.ask("ALTER SYSTEM SET ssl = on", signal);
  await set.coordinator.ask("SELECT pg_reload_conf()", signal);

  const { port, password } = set.coordinator.peer;
  const check = (query) =>
    checkServers(postgres, {
      ...request,
      url: `postgresql://127.0.0.1:${port}/template1${query}`,
      env: { LAYOUTBENCH_PASSWORD: password },
    });
  await expect.poll(async () => (await check("")).reason).toMatch(/^TLS with the server failed/);
  expect((await check(`?ca=${encodeURIComponent(certificate)}`)).how).toMatch(/; TLS$/);
  expect((await check("?tls=unverified")).how).toMatch(/; unverified TLS$/);
  expect((await check("?tls=off")).how).toMatch(/; no TLS$/);
});
