import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { labelsFor } from "../../src/cluster/containers/leftovers.ts";
import { newRunId } from "../../src/engines/database-name.ts";
import { tempFolder } from "../support/folders.ts";
import { importImage } from "./image.ts";
import { clean, docker, harness, imageName, namesOf } from "./support.ts";

const image = imageName("shell");
const WHOLE = ["layoutbench-ID", "layoutbench-ID-a", "layoutbench-ID-shared-1"];
beforeAll(() => importImage(image));

async function hold(cache, ...args) {
  const held = harness(["--import", "tsx", join(import.meta.dirname, "hold-cluster.ts"), image, ...args], {
    LAYOUTBENCH_CACHE: cache,
  });
  const id = await held.clusterId(1);
  await expect.poll(() => held.output.stdout).toBe("up\n");
  return { ...held, id };
}

/** A container, a volume and a network that are named as ours are. */
async function stranger(Labels) {
  const id = newRunId();
  const name = `layoutbench-${id}`;
  const made = [
    await docker.createContainer({ name: `${name}-a`, Image: image, Cmd: ["sleep", "600"], Labels }),
    await docker.createVolume({ Name: `${name}-shared-1`, Labels }).then(() => docker.getVolume(`${name}-shared-1`)),
    await docker.createNetwork({ Name: name, Labels }),
  ];
  onTestFinished(() => Promise.all(made.map((each) => each.remove())));
  return id;
}

test("clean removes all of a killed run, and nothing of a live run, a kept one or a stranger", async () => {
  const cache = tempFolder();
  const [killed, kept, live] = await Promise.all([hold(cache), hold(cache, "keep"), hold(cache)]);
  for (const { child, ended } of [killed, kept]) {
    child.kill("SIGKILL");
    await ended;
  }
  const ours = labelsFor("theirs", "test", false);
  const deadOwner = { ...JSON.parse(ours["layoutbench.owner"]), pid: killed.child.pid };
  const ownedBy = (other) => ({ ...ours, "layoutbench.owner": JSON.stringify({ ...deadOwner, ...other }) });
  const strangers = [
    await stranger({}),
    await stranger(ownedBy({ host: "elsewhere" })),
    await stranger(ownedBy({ user: 4242 })),
  ];
  const env = { LAYOUTBENCH_CACHE: cache };
  expect(await namesOf(killed.id)).toEqual(WHOLE);

  const { removed, left } = await clean([], env);
  expect(await namesOf(killed.id)).toEqual([]);
  expect(removed.filter(({ name }) => name.includes(killed.id)).map(({ kind }) => kind)).toEqual([
    "container",
    "volume",
    "network",
    "folder",
  ]);
  expect(left).toContainEqual({
    kind: "container",
    name: `layoutbench-${kept.id}-a`,
    reason: expect.stringContaining("--kept"),
  });
  expect(await namesOf(kept.id)).toEqual(WHOLE);

  await clean(["--kept"], env);
  expect(await namesOf(kept.id)).toEqual([]);
  for (const id of [live.id, ...strangers]) expect(await namesOf(id)).toEqual(WHOLE);
  expect(readdirSync(join(cache, "work"))).toEqual([expect.stringContaining(live.id)]);
});

test("a process that exits at once still gets its cluster removed", async () => {
  const { child, ended, id } = await hold(tempFolder());
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  await expect.poll(() => namesOf(id)).toEqual([]);
});
