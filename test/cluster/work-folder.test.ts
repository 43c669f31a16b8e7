import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorkFolder, listWorkFolders } from "../../src/cluster/work-folder.ts";

test("work folders are private, and tell a live owner from a dead or unknown one", async () => {
  const cache = mkdtempSync(join(tmpdir(), "work folders "));
  onTestFinished(() => rmSync(cache, { recursive: true }));
  expect(await listWorkFolders(cache)).toEqual([]);

  const ended = spawnSync("true").pid;
  const owners = {
    dead: JSON.stringify({ pid: ended, host: hostname() }),
    elsewhere: JSON.stringify({ pid: ended, host: `not-${hostname()}` }),
    mangled: "{",
  };
  const live = await createWorkFolder(cache, "alive");
  for (const [label, owner] of Object.entries(owners)) {
    writeFileSync(join((await createWorkFolder(cache, label)).path, "owner.json"), owner);
  }
  expect(statSync(live.path).mode & 0o777).toBe(0o700);
  expect((await listWorkFolders(cache)).map(({ owner }) => owner)).toEqual(["alive", "dead", "unknown", "unknown"]);

  await live.remove();
  expect(await listWorkFolders(cache)).toHaveLength(3);
});
