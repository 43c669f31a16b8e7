import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownerRecord } from "../../src/cluster/owner.ts";
import { createWorkFolder, listWorkFolders } from "../../src/cluster/work-folder.ts";

test("work folders are private, and tell a live owner from a dead or unknown one", async () => {
  const cache = mkdtempSync(join(tmpdir(), "work folders "));
  onTestFinished(() => rmSync(cache, { recursive: true }));
  expect(await listWorkFolders(cache)).toEqual([]);

  const ended = { ...JSON.parse(ownerRecord()), pid: spawnSync("true").pid };
  const owners = {
    dead: JSON.stringify(ended),
    elsewhere: JSON.stringify({ ...ended, host: `not-${hostname()}` }),
    mangled: "{",
    otherUser: JSON.stringify({ ...ended, user: ended.user + 1 }),
    otherProcessIds: JSON.stringify({ ...ended, pidSpace: "pid:[1]" }),
  };
  const live = await createWorkFolder(cache, "alive");
  for (const [label, owner] of Object.entries(owners)) {
    writeFileSync(join((await createWorkFolder(cache, label)).path, "owner.json"), owner);
  }
  expect(statSync(live.path).mode & 0o777).toBe(0o700);
  expect((await listWorkFolders(cache)).map(({ owner }) => owner)).toEqual([
    "alive",
    "dead",
    ...Array(4).fill("unknown"),
  ]);

  await live.remove();
  expect(await listWorkFolders(cache)).toHaveLength(5);
});
