import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { freePorts, LOOPBACK } from "../../src/cluster/ports.ts";
import { waitFor } from "../../src/cluster/waiting.ts";

const hang = () => new Promise(() => {});

test("tries again after an error or an empty answer", async () => {
  const attempts = [() => Promise.reject(new Error("refused")), () => undefined, () => "up"];
  expect(await waitFor("it", () => attempts.shift()(), { timeoutMs: 60_000, intervalMs: 1 })).toBe("up");
});

test("the deadline ends an attempt that hangs, and quotes the last error", async () => {
  const attempts = [() => Promise.reject(new Error("refused")), hang];
  await expect(waitFor("the server", () => attempts.shift()(), { timeoutMs: 50, intervalMs: 1 })).rejects.toThrow(
    "Waited 50.0 ms for the server. The last error was: refused",
  );
});

test("an abort rejects with its reason", async () => {
  const controller = new AbortController();
  const waiting = waitFor("it", hang, { timeoutMs: 60_000, signal: controller.signal });
  controller.abort(new Error("interrupted"));
  await expect(waiting).rejects.toBe(controller.signal.reason);
});

test("each name gets a port of its own, on which a server can listen at once", async () => {
  const ports = await freePorts("a", "b", "c");
  expect(new Set(Object.values(ports)).size).toBe(3);
  await using server = createServer().listen(ports.a, LOOPBACK);
  await once(server, "listening");
  expect(server.address().port).toBe(ports.a);
});
