import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { createConnection } from "mysql2/promise";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../src/cluster/waiting.ts";
import { containers as doris } from "../../src/engines/doris/containers.ts";
import { containers as starrocks } from "../../src/engines/starrocks/containers.ts";
import { readRecord, readResults, testCache } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";
import { importStandIn } from "./stand-in-image.ts";
import { clean, docker, download, harness, imageName, namesOf, startContext } from "./support.ts";

const images = { starrocks: imageName("starrocks"), doris: imageName("doris") };
for (const [engine, image] of Object.entries(images)) beforeAll(() => importStandIn(image, engine));

/** `layoutbench run`, as a process of its own, up to the moment at which all its containers run. */
async function run(engine, nodes, ...rest) {
  const out = join(tempFolder(), "run");
  const args = [
    "--engine",
    engine,
    "--nodes",
    nodes,
    "--image",
    `fe=${images[engine]}`,
    "--image",
    `be=${images[engine]}`,
  ];
  const small = ["--scale", "0.01", "--rounds", "2", "--layout", "colocated", "--query", "return-rate", "--out", out];
  const started = harness([join(import.meta.dirname, "../../bin/layoutbench.js"), "run", ...args, ...small, ...rest], {
    LAYOUTBENCH_CACHE: testCache,
  });
  const sidecars = rest.includes("--network") ? nodes : 0;
  return { ...started, out, id: await started.clusterId(1 + nodes + sidecars) };
}

async function expectWholeRun({ ended, out, id }, addresses) {
  const { code, stdout, stderr } = await ended;
  expect(code, stderr + stdout).toBe(0);
  expect(readResults(out).map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect(JSON.stringify(readRecord(out))).toMatch(/FE heap of \d+ MiB/);
  const stored = filesUnder(out)
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  for (const text of [`layoutbench-${id}`, ...addresses]) expect(stored).not.toContain(text);
  return stderr;
}

async function clusterOf(id) {
  const members = await docker.listContainers({ filters: { label: [`layoutbench.run=${id}`] } });
  return {
    addresses: members.flatMap(({ NetworkSettings }) =>
      Object.values(NetworkSettings.Networks).map(({ IPAddress }) => IPAddress),
    ),
    published: members.flatMap(({ Ports }) => Ports.map(({ IP, PrivatePort }) => `${IP} ${PrivatePort}`)).sort(),
  };
}

const LIMITED = ["--network", "100Mbit", "--image", `tc=${images.doris}`];

async function queueOf(id) {
  const show = { Cmd: ["tc", "qdisc", "show", "dev", "eth0"], AttachStdout: true, Tty: true };
  return textOf(await (await docker.getContainer(`layoutbench-${id}-be1`).exec(show)).start({ Tty: true }));
}

test("a whole run on StarRocks publishes on loopback only and leaves nothing", async () => {
  const running = await run("starrocks", 3);
  const { addresses, published } = await clusterOf(running.id);
  expect(published).toEqual([8030, 8040, 8040, 8040, 9030].map((port) => `127.0.0.1 ${port}`));
  await expectWholeRun(running, addresses);
  expect(await namesOf(running.id)).toEqual([]);
});

test("a whole run on Doris with limited links and --keep leaves an unlimited cluster, until clean --kept", async () => {
  const running = await run("doris", 2, "--keep", ...LIMITED);
  const stderr = await expectWholeRun(running, (await clusterOf(running.id)).addresses);
  const nearLimit = expect.toSatisfy((rate) => rate > 90e6 && rate < 110e6);
  expect(readRecord(running.out).targets[0].linkBitsPerSecond).toEqual([nearLimit, nearLimit]);
  expect(await queueOf(running.id)).toContain("noqueue");
  expect((await namesOf(running.id)).filter((name) => name.endsWith("-tc"))).toEqual([]);
  await clean([]);
  const [, port] = stderr.match(/mysql -h 127\.0\.0\.1 -P (\d+) -u root/);
  const connection = await createConnection({ host: "127.0.0.1", port, user: "root", flags: ["-CONNECT_ATTRS"] });
  const [databases] = await connection
    .query({ sql: "SHOW DATABASES", rowsAsArray: true })
    .finally(() => connection.destroy());
  expect(databases.flat().filter((name) => name.includes(running.id))).toHaveLength(2);
  await clean(["--kept"]);
  expect(await namesOf(running.id)).toEqual([]);
});

test("Ctrl-C removes the cluster and what limits its links", async () => {
  const { child, ended, id } = await run("starrocks", 2, ...LIMITED);
  child.kill("SIGINT");
  expect([(await ended).code, await namesOf(id)]).toEqual([130, []]);
});

test("kill -9 lifts a limit, and clean then leaves nothing", async () => {
  const { child, ended, id } = await run("doris", 2, ...LIMITED);
  await expect.poll(() => queueOf(id), { interval: 300 }).toMatch(/tbf .* burst 25000b/);
  child.kill("SIGKILL");
  await ended;
  await expect.poll(() => queueOf(id), { interval: 300 }).toContain("noqueue");
  const left = ["", "-be1", "-be1-tc", "-be2", "-be2-tc", "-fe"];
  expect(await namesOf(id)).toEqual(left.map((name) => `layoutbench-ID${name}`));
  await clean([]);
  expect(await namesOf(id)).toEqual([]);
});

async function startServers(containers, image, request = {}) {
  const context = startContext();
  const servers = await containers.start({ nodes: 1, env: process.env, images: [image], ...request }, context);
  const up = () =>
    Promise.all(
      [servers.frontEnd, ...servers.backEnds].map(({ host, httpPort }) =>
        download(`http://${host}:${httpPort}/api/health`),
      ),
    );
  await waitFor("the servers", up, { timeoutMs: 60_000, signal: servers.failure });
  return { servers, id: context.id };
}

test("a BE that dies shows its own log, and a cluster that was never ready is not kept", async () => {
  const { servers, id } = await startServers(starrocks, images.starrocks, { keep: true });
  expect(await servers.links.sentBytes()).toBeGreaterThan(0);
  const crash = ["bash", "-c", "kill -ILL $(cat /opt/starrocks/be/bin/be.pid)"];
  await (await docker.getContainer(`layoutbench-${id}-be1`).exec({ Cmd: crash })).start({ Detach: true });
  await expect
    .poll(() => servers.failure.reason?.message)
    .toMatch(
      /^StarRocks BE 1 exited with code 132\. The likely cause is .*be\.INFO ends:\nThe starrocks be stand-in is listening/s,
    );
  await servers.stop();
  expect(await namesOf(id)).toEqual([]);
});

test("Doris starts from a script that has no switch for its checks of the host", async () => {
  const image = imageName("old-doris");
  onTestFinished(
    await importStandIn(image, "doris", (text) => text.replace("[[ $SKIP_CHECK_ULIMIT == true ]] || ", "")),
  );
  const { servers } = await startServers(doris, image);
  await servers.stop();
});
