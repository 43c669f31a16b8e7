import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { EngineFailure } from "../../src/common/errors.ts";
import { Watchdog } from "../../src/run/watchdog.ts";

const never = new AbortController().signal;
const watching = (ping) => new Watchdog({ failure: never, ping }, never);

test("an engine that freezes during a load ends it", async () => {
  const watchdog = watching(() => new Promise(() => {}));
  const load = () => once(watchdog.signal, "abort").then(() => Promise.reject(new Error("cancelled")));
  await expect(watchdog.during(load, { everyMs: 1, patienceMs: 10 })).rejects.toThrow(/stopped answering/);
});

test("a slow load outlives one missed ping, and no ping follows it", async () => {
  let pings = 0;
  const watchdog = watching(async () => {
    if (++pings === 1) throw new Error("timed out");
  });
  await watchdog.during(() => expect.poll(() => pings).toBeGreaterThan(2), {
    everyMs: 1,
    patienceMs: 60_000,
  });
  const atEnd = pings;
  await sleep(30);
  expect([pings, watchdog.signal.aborted]).toEqual([atEnd, false]);
});

test("a failed load is the engine's fault only when the engine is gone", async () => {
  const load = () => Promise.reject(new Error("bad row"));
  await expect(watching(async () => {}).during(load)).rejects.toThrow("bad row");
  await expect(watching(() => Promise.reject(new EngineFailure("gone"))).during(load)).rejects.toThrow("gone");
});
