import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { storedFlags } from "../../../src/cli/options.ts";
import { chooseTargets } from "../../../src/engines/choose-engine.ts";
import * as doris from "../../../src/engines/doris/containers.ts";
import { MIB, sizeCluster } from "../../../src/engines/mpp/containers/sizing.ts";
import { resolveTag } from "../../../src/engines/mpp/containers/versions.ts";
import * as starrocks from "../../../src/engines/starrocks/containers.ts";
import { fakeRuntime } from "../../cluster/containers/fake-runtime.ts";

async function check({ containers }, request = {}, runtime = {}) {
  return containers.check({
    nodes: 3,
    cacheFolder: "",
    env: { DOCKER_HOST: (await fakeRuntime(runtime)).address },
    ...request,
  });
}

test.each([
  [starrocks, {}, "starrocks/fe-ubuntu:3.5.14 and starrocks/be-ubuntu:3.5.14"],
  [starrocks, { version: "3.3" }, "starrocks/fe-ubuntu:3.3.12 and starrocks/be-ubuntu:3.3.12"],
  [starrocks, { version: "3.3-latest", images: ["fe=mine:1"] }, "mine:1 and starrocks/be-ubuntu:3.3-latest"],
  [doris, { nodes: 2 }, "apache/doris:fe-4.1.3 and apache/doris:be-4.1.3"],
  [doris, { nodes: 2, version: "3" }, "apache/doris:fe-3.1.4 and apache/doris:be-3.1.4"],
  [doris, { nodes: 2, version: "2.1.10" }, "apache/doris:fe-2.1.10 and apache/doris:be-2.1.10"],
])("a cluster fits Docker Desktop's 8 GB, from the right images (%#)", async (engine, request, images) => {
  expect(await check(engine, request)).toMatchObject({
    available: true,
    how: `${images} on Docker Desktop 28.3.2 with 8 cores and 8.22 GB`,
    freeDiskBytes: null,
  });
});

test.each([
  [starrocks, "3.2", /too old: 3.3 and later/],
  [starrocks, "3.2.16", /too old/],
  [starrocks, "2", /too old/],
  [starrocks, "4.1.0", /fails to start/],
  [starrocks, "4.9", /No image of the StarRocks 4.9 line/],
  [starrocks, "latest", /not a version/],
  [starrocks, "", /not a version/],
  [doris, "2.0.15", /too old/],
  [doris, "2.1.6", /too old: 2.1.7 and later/],
  [doris, "4.1.3 x", /not a version/],
])("an unsupported version is refused with the ones that work (%#)", ({ recipe }, version, reason) => {
  expect(() => resolveTag(recipe, version)).toThrow(reason);
  expect(() => resolveTag(recipe, version)).toThrow(`${recipe.name}@4.1`);
});

test("too little memory is refused with the figures and a command", async () => {
  expect(await check(starrocks, { version: "4.0" }, { held: [3e9] })).toEqual({
    available: false,
    reason:
      "StarRocks with 3 BEs needs 5.64 GB of memory. Docker Desktop 28.3.2 has 8.22 GB, of which the system and running containers leave 4.68 GB.",
    fix: expect.stringMatching(/run: layoutbench run --engine starrocks@4.0 --nodes 2$/),
    nodesThatFit: 2,
  });
  expect(await check(doris)).toMatchObject({ available: false, nodesThatFit: 2 });
  expect((await check(doris, {}, { info: { MemTotal: 2e9 } })).fix).toMatch(/--engine duckdb$/);
});

test("each of several engines and versions takes the images that name it", async () => {
  const env = { DOCKER_HOST: (await fakeRuntime({})).address };
  const names = ["starrocks", "doris", "doris@4.0", "doris@4.0,enable_spill=true"];
  const choose = (...images) => chooseTargets({ names, urls: [] }, { cacheFolder: "", env, images });
  const { targets } = await choose("StarRocks:be=host.invalid:5000/be:1", "doris@4.0:fe=f:2", "doris@4.0:be=b:2");
  expect(targets.map(({ room }) => room.how.split(" on ")[0])).toEqual([
    "starrocks/fe-ubuntu:3.5.14 and host.invalid:5000/be:1",
    "apache/doris:fe-4.1.3 and apache/doris:be-4.1.3",
    "f:2 and b:2",
    "f:2 and b:2",
  ]);
  await expect(choose("be=b:2")).rejects.toThrow("where ENGINE is starrocks, doris or doris@4.0.");
  await expect(choose("dorris:be=b:2")).rejects.toThrow(/does not start.*doris/);
  expect(storedFlags({ image: ["doris@4.0:be=host.invalid:5000/be:1", "host.invalid:5000/be"] })).toEqual([
    "--image",
    "doris@4.0:be=IMAGE",
    "--image",
    "IMAGE",
  ]);
});

test("without --nodes, a cluster that does not fit gets two BEs, but never one", async () => {
  const choose = async (held, nodes) => {
    const env = { DOCKER_HOST: (await fakeRuntime({ held: [held] })).address };
    return chooseTargets({ names: ["starrocks"], urls: [] }, { cacheFolder: "", env, nodes });
  };
  const { targets, why } = await choose(3e9);
  expect(targets[0].request.nodes).toBe(2);
  expect(why).toContain("2 nodes, as there is too little memory for 3");
  expect((await choose(0)).targets[0].request.nodes).toBe(3);
  await expect(choose(3e9, 3)).rejects.toThrow(/--nodes 2$/);
  await expect(choose(4.3e9)).rejects.toThrow(/--nodes 1 \(one node shuffles nothing/);
});

describe.each([starrocks.recipe, doris.recipe])("$name", (recipe) => {
  test("sizes never exceed what is spare, and the command in a refusal fits", () => {
    const property = fc.property(
      fc.integer({ min: 0, max: 300_000 }),
      fc.integer({ min: 1, max: 64 }),
      (spare, nodes) => {
        const size = (count) => {
          try {
            return sizeCluster(recipe, { nodes: count }, { name: "", memoryBytes: 0, spareMemoryBytes: spare * MIB });
          } catch (error) {
            return { fix: error.fix };
          }
        };
        const { share, frontEndHeap, backEndLimit, fix } = size(nodes);
        if (fix) {
          const fitting = Number(fix.match(/--nodes (\d+)/)?.[1] ?? 0);
          expect([fitting === 0 || "share" in size(fitting), "share" in size(fitting + 1)]).toEqual([true, false]);
          return;
        }
        expect(share.fe + nodes * share.be).toBeLessThanOrEqual(spare);
        expect(share.be).toBeGreaterThanOrEqual(recipe.memory.leastShare.be);
        expect(frontEndHeap).toBeLessThanOrEqual(share.fe - 768);
        expect(backEndLimit).toBeLessThanOrEqual(share.be - 128);
        expect([frontEndHeap, backEndLimit].every(Number.isInteger)).toBe(true);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
