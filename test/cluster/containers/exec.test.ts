import { once } from "node:events";
import { Agent, createServer } from "node:http";
import Docker from "dockerode";
import { expect, onTestFinished, test } from "vitest";
import { execIn } from "../../../src/cluster/containers/exec.ts";

/** A container on a runtime that never hangs up. `start` answers the request that starts a command. */
async function containerWith(start) {
  const server = createServer({ keepAliveTimeout: 0 }, ({ url }, response) => {
    if (url.endsWith("/start")) start(response);
    else response.end(JSON.stringify({ Id: "e", ExitCode: 3 }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const agent = new Agent({ keepAlive: true });
  const docker = new Docker({ protocol: "http", host: "127.0.0.1", port: server.address().port, agent });
  // Only a socket that is in use keeps a process alive.
  const socketsInUse = () => Object.values(agent.sockets).flat().length;
  return { container: docker.getContainer("c"), socketsInUse };
}

const frame = (stream, text) => Buffer.from([stream, 0, 0, 0, 0, 0, 0, text.length, ...Buffer.from(text)]);

test("a command gives its exit code, its standard output, and all its output", async () => {
  const frames = Buffer.concat([frame(1, "a"), frame(2, "b"), frame(1, "c")]);
  const { container } = await containerWith((response) => response.end(frames));
  expect(await execIn(container, ["x"])).toEqual({ exitCode: 3, stdout: "ac", output: "abc" });
});

test("a command in a container that has just ended leaves no request open", async () => {
  const { container, socketsInUse } = await containerWith((response) => response.writeHead(404).end("{}"));
  await expect(execIn(container, ["x"])).rejects.toThrow("no such exec");
  await expect.poll(socketsInUse).toBe(0);
});

test("an abort leaves no request open", async () => {
  const stop = new AbortController();
  const { container, socketsInUse } = await containerWith(() => stop.abort(new Error("Interrupted.")));
  await expect(execIn(container, ["x"], stop.signal)).rejects.toThrow("Interrupted.");
  await expect.poll(socketsInUse).toBe(0);
});
