import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startStandIn } from "../../stand-ins/cluster.ts";
import { cli, readRecord, readResults } from "../../support/cli.ts";
import { filesUnder, tempFolder } from "../../support/folders.ts";

const env = { LAYOUTBENCH_PASSWORD: "s3cret p@ss/word" };
const users = { ann_analyst: env.LAYOUTBENCH_PASSWORD };

test.concurrent.each(["starrocks", "doris"])(
  "return-rate runs on the user's %s, and leaves nothing there or of it",
  async (engine) => {
    using standIn = await startStandIn(engine, { users });
    const { catalog, seen } = standIn.frontEnd;
    await catalog.createDatabase("layoutbench_theirs");
    const out = join(tempFolder(), "run");
    const args = [
      "run",
      "return-rate",
      "--scale",
      "0.01",
      "--url",
      standIn.url,
      "--resource-group",
      "benchmarks",
      "--yes",
      "--out",
      out,
    ];
    const { code, stdout, stderr } = await cli(args, { env });
    expect(code, stdout + stderr).toBe(0);

    const results = readResults(out);
    expect(results.map(({ status }) => status)).toEqual(Array(10).fill("ok"));
    expect(results.map(({ expectation }) => expectation)).toEqual(Array(10).fill("met"));
    const { targets, variants } = readRecord(out);
    expect(targets).toMatchObject([{ nodes: 3, version: expect.stringMatching(/^\d\.\d\.\d+-/), failure: null }]);
    expect(variants.flatMap(({ notes }) => notes)).toEqual([]);
    expect(Object.values(variants[0].settings)).toContain("benchmarks");

    expect([...catalog.databases.keys()]).toEqual(["layoutbench_theirs"]);
    expect(seen).toMatchObject({ repeatedLabels: 1, cachedQueries: 0, profiledQueries: 10 });
    expect(seen.redirects).toBeGreaterThan(15);
    const everything = [stdout, stderr, ...filesUnder(out).map((file) => readFileSync(file, "utf8"))].join("\n");
    expect(everything.match(/s3cret|ann_analyst|127\.0\.0\.1|corp\.example/g)).toBeNull();
    expect(everything).toContain("192.0.2.1");
  },
);

test("an interrupted run drops its databases, even one that the FE is still creating", async () => {
  using standIn = await startStandIn("doris");
  const { catalog, traps } = standIn.frontEnd;
  const interrupt = new AbortController();
  let creating;
  traps.before = (sql) => {
    if (!/^CREATE DATABASE .*_2`$/.test(sql)) return;
    interrupt.abort();
    creating = sleep(300);
    return creating;
  };
  const args = ["run", "--scale", "0.01", "--url", standIn.url, "--yes", "--out", join(tempFolder(), "run")];
  const { code } = await cli(args, { signal: interrupt.signal });
  await creating;
  expect([code, catalog.databases.size]).toEqual([130, 0]);
});
