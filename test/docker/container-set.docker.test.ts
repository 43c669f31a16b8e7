import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ContainerSet, hostNameOf } from "../../src/cluster/containers/container-set.ts";
import { EngineFailure } from "../../src/common/errors.ts";
import { tempFolder } from "../support/folders.ts";
import { importImage } from "./image.ts";
import { docker, download, imageName, namesOf, runtime, startContext } from "./support.ts";

const image = imageName("node");
beforeAll(() =>
  importImage(image, { programs: [process.execPath], changes: ["VOLUME /anonymous", 'CMD ["unwanted"]'] }),
);

const shell = (name, script, rest = {}) => ({
  name,
  title: `Server ${name}`,
  image,
  command: ["bash", "-c", script],
  ...rest,
});
const idle = (name, rest) => shell(name, "sleep 600; exit", rest);
const start = (containers, context, rest = {}) =>
  ContainerSet.start({ runtime, engine: "test", containers, ...rest }, context);

async function failureOf(spec) {
  const context = startContext();
  const error = await start([idle("bystander"), spec], context).then(
    async (set) => {
      await expect.poll(() => set.failure.aborted).toBe(true);
      await set.stop();
      return set.failure.reason;
    },
    (failure) => failure,
  );
  expect(error).toBeInstanceOf(EngineFailure);
  expect(await namesOf(context.id)).toEqual([]);
  return error.message;
}

test("containers reach one another, share files, publish on loopback only, and leave nothing", async () => {
  const context = startContext();
  const counts = async () => [
    (await docker.listContainers({ all: true })).length,
    (await docker.listVolumes()).Volumes.length,
  ];
  const before = await counts();
  const server = {
    ...idle("server", { ports: [8080], env: { SIZE: "5000000" } }),
    command: [process.execPath, "/app/serve.js"],
    files: [
      {
        target: "/app/serve.js",
        content: "require('http').createServer((_, r) => r.end(Buffer.alloc(+process.env.SIZE))).listen(8080)",
      },
    ],
  };
  const set = await start([server, idle("client")], context, { sharedFolders: ["/shared"] });
  const [serving, client] = set.containers;
  // No helper container, such as a reaper, runs beside ours.
  expect((await counts())[0]).toBe(before[0] + 2);

  const port = serving.port(8080);
  const sizeAt = async (host) => (await download(`http://${host}:${port}`)).length;
  await expect.poll(() => sizeAt("127.0.0.1")).toBe(5_000_000);
  const { NetworkSettings, Args } = await docker.getContainer(serving.hostName).inspect();
  expect(Args).toEqual(["/app/serve.js"]);
  expect(NetworkSettings.Ports).toEqual({ "8080/tcp": [{ HostIp: "127.0.0.1", HostPort: String(port) }] });
  const [{ Gateway }, ...otherNetworks] = Object.values(NetworkSettings.Networks);
  expect(otherNetworks).toEqual([]);
  // The gateway of the set's own network is another address of this machine.
  await expect(sizeAt(Gateway)).rejects.toMatchObject({ code: "ECONNREFUSED" });

  const sent = await serving.sentBytes();
  await client.exec([
    process.execPath,
    "-e",
    `fetch('http://${hostNameOf(context.id, "server")}:8080').then((r) => r.arrayBuffer())`,
  ]);
  expect(((await serving.sentBytes()) - sent) / 5_000_000).toBeCloseTo(1, 0.7);

  await client.copyIn(
    [{ source: join(tempFolder({ "a b.txt": "größe" }), "a b.txt"), target: "/shared/in/a.txt" }],
    context.signal,
  );
  expect(await serving.exec(["cat", "/shared/in/a.txt"])).toBe("größe");
  await expect(serving.exec(["cat", "/missing"])).rejects.toThrow(/Server server ran cat.*code 1.*No such file/);
  expect([client.address, client.hostName].map((text) => set.privateText.get(text))).toEqual([
    "192.0.2.2",
    "192.0.2.2",
  ]);

  await Promise.all([set.stop(), set.stop()]);
  expect([await namesOf(context.id), await counts(), set.failure.aborted]).toEqual([[], before, false]);
});

test("a container that exits at once shows its output and the end of its log files", async () => {
  const script = `mkdir /log; for n in {1..5000}; do echo line $n; done > /log/be.INFO.1; ln -s be.INFO.1 /log/be.INFO
    echo 'write failed: No space left on device' >> /log/be.INFO; echo farewell from $HOSTNAME >&2; exit 3`;
  const message = await failureOf(shell("doomed", script, { ports: [80], logFiles: ["/log/missing", "/log/be.INFO"] }));
  expect(message).toMatch(/^Server doomed exited with code 3\. The likely cause is a full disk/);
  expect(message).toMatch(
    /Its output ends:\nfarewell from 192.0.2.2\nbe.INFO ends:\nline 4982\n.*line 5000\nwrite failed[^\n]*$/s,
  );
});

test("a container that outgrows its memory says so", async () => {
  const message = await failureOf(shell("hog", "sleep 1; tail /dev/zero; exit", { memoryBytes: 64e6 }));
  expect(message).toMatch(/^Server hog exited with code 137.* memory\. Give Docker more memory/);
});

test("a command that the image lacks fails the start", async () => {
  expect(await failureOf({ ...idle("wrong"), command: ["/no/such/program"] })).toContain("/no/such/program");
});

test("an abort while containers start removes them, even with keep", async () => {
  const abort = new AbortController();
  const context = startContext({ signal: abort.signal });
  const starting = start([idle("a"), idle("b"), idle("c")], context, { keep: true, sharedFolders: ["/shared"] });
  await expect.poll(() => namesOf(context.id), { interval: 10 }).toContain("layoutbench-ID-a");
  abort.abort(new Error("Interrupted."));
  await expect(starting).rejects.toThrow("Interrupted.");
  expect(await namesOf(context.id)).toEqual([]);
});
