import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeLimiterImage } from "../../src/cluster/containers/images.ts";
import { formatLinkRate, parseLinkRate } from "../../src/cluster/link-rate.ts";
import { chooseTargets } from "../../src/engines/choose-engine.ts";
import { terminalReport } from "../../src/report/run/run-document.ts";
import { fakeRuntime } from "../cluster/containers/fake-runtime.ts";
import { cli, readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";
import { tempFolder } from "../support/folders.ts";

test.each([
  ["1Gbit", 1e9, "1Gbit"],
  ["2.5 gbit/s", 2.5e9, "2.5Gbit"],
  ["1000Mbps", 1e9, "1Gbit"],
  ["0.1Gb/s", 1e8, "100Mbit"],
])("%s is a link rate", (text, bits, canonical) => {
  expect([parseLinkRate(text), formatLinkRate(bits)]).toEqual([bits, canonical]);
});

test.each(["1GB", "100MBps", "100MB/s", "1G", "1000", "1Gbit each", "9Mbit", "101Gbit"])("%s is refused", (text) => {
  expect(() => parseLinkRate(text)).toThrow(/Give (it in bits a second|a rate from 10Mbit to 100Gbit)/);
});

test("only the role tc replaces the limiter's image", () => {
  expect(takeLimiterImage(["mine:1"])).toEqual({
    limiterImage: expect.stringContaining("@sha256:"),
    images: ["mine:1"],
  });
  expect(takeLimiterImage(["tc=tools:1"])).toEqual({ limiterImage: "tools:1", images: undefined });
});

test.each([
  [["--engine", "duckdb"], "would run without containers"],
  [["--engine", "postgres"], "Give --nodes 2 or more"],
  [["--engine", "starrocks", "--rounds", "0"], "--rounds 0 times nothing"],
])("--network with %j is refused before any work", async (args, message) => {
  const { address, requests } = await fakeRuntime();
  const all = ["run", "--network", "1Gbit", "--out", join(tempFolder(), "run"), ...args];
  const { code, stderr } = await cli(all, { env: { DOCKER_HOST: address } });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
  expect(requests).not.toContain("POST");
});

test("the command of a sweep's unlimited point, which names the limiter's image, can be repeated", async () => {
  const args = ["run", "--engine", "duckdb", "--scale", "0.01", "--rounds", "0", "--layout", "unbucketed"];
  const { code, stderr } = await cli([...args, "--image", "tc=tools:1", "--out", join(tempFolder(), "run")]);
  expect(code, stderr).toBe(0);
});

test("--network is refused for the user's own cluster", async () => {
  await using server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const wanted = { names: [], urls: [`starrocks://root@127.0.0.1:${server.address().port}`] };
  await expect(chooseTargets(wanted, { limiterImage: "tools:1", env: {} })).rejects.toThrow("a network of its own");
});

test.each(["starrocks", "doris", "spark", "postgres"])("%s in containers can be limited", async (name) => {
  const env = { DOCKER_HOST: (await fakeRuntime()).address };
  const options = { nodes: 2, containers: true, limiterImage: "tools:1", cacheFolder: "", env };
  const { targets } = await chooseTargets({ names: [name], urls: [] }, options);
  expect(targets[0].request.limiterImage).toBe("tools:1");
});

/** A fake engine whose two links carry these shares of the limit, one pair for each measurement. */
function withLinks(shares) {
  const { engine, state } = fakeEngine();
  let rate;
  const limiter = {
    async limit(bitsPerSecond) {
      rate = bitsPerSecond;
      state.calls.push({ kind: "limit" });
    },
    measure: async () => (shares.length > 1 ? shares.shift() : shares[0]).map((share) => share * rate),
    lift: async () => state.calls.push({ kind: "lift" }),
  };
  const sentBytes = () => Promise.reject(new Error("no counters"));
  const start = async (...args) => ({ ...(await engine.start(...args)), links: { sentBytes, limiter } });
  return { engine: { ...engine, start }, state };
}

test("loads are not limited, timing and probes are, and the rate that was measured for them is reported", async () => {
  const fake = withLinks([
    [1, 1],
    [0.5, 1],
    [0.95, 0.97],
  ]);
  const { folder, analysis } = await runOnFake(fake, fakeScenario(1), { rounds: 1, linkBitsPerSecond: 1e9 });
  const kinds = fake.state.calls.map(({ kind }) => kind).filter((kind, index, all) => kind !== all[index - 1]);
  expect(kinds.join(" ")).toBe("limit lift load summary query limit query probe floor lift");
  expect(readResults(folder)[0]).toMatchObject({
    link_bits_per_second: "1000000000",
    measured_link_bits_per_second: "960000000",
  });
  expect(terminalReport(analysis).replace(/\s+/g, " ")).toContain("limited to 1Gbit (measured 950Mbit to 970Mbit)");
});

test.each([
  [[0.89, 1], "carried 890Mbit to 1Gbit, which is over 10% off. This machine cannot fill"],
  [[20, 20], "carried 20Gbit, which is over 10% off. This container runtime does not enforce"],
])("links that carry %j of the rate fail the engine before its loads", async (shares, message) => {
  const fake = withLinks([shares]);
  const { record } = await runOnFake(fake, fakeScenario(1), { linkBitsPerSecond: 1e9 });
  expect(record).toMatchObject({ state: "failed", targets: [{ failure: expect.stringContaining(message) }] });
  expect([fake.state.calls, fake.state.stops]).toEqual([[{ kind: "limit" }], 1]);
});

test("links that fall short only after the loads are not reported at their earlier rate", async () => {
  const fake = withLinks([
    [1, 1],
    [0.5, 1],
  ]);
  const { record, folder } = await runOnFake(fake, fakeScenario(1), { linkBitsPerSecond: 1e9 });
  expect([record.state, readResults(folder)[0].measured_link_bits_per_second]).toEqual(["failed", ""]);
});
