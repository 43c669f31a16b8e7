import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../../src/cluster/waiting.ts";
import { EngineFailure } from "../../../src/common/errors.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { groupsGone } from "../../cluster/processes.ts";
import * as harness from "./harness.ts";

test("two workers shuffle over loopback sockets, and losing an executor fails the cluster", async () => {
  const root = mkdtempSync(join(tmpdir(), "spark nodes "));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const cluster = await spark.start(harness.request({ nodes: 2 }), harness.context());
  onTestFinished(() => cluster.stop());
  expect(cluster).toMatchObject({ nodes: 2, sharedHost: true, version: expect.stringMatching(/^4\./) });

  const sources = await harness.makeSources(root, { sales: harness.RETAIL.sales });
  const { facts, query } = await harness.loadLayout(cluster, sources, "spread", { sales: { buckets: 8 } });
  const { shuffleBytes, networkBytes } = await facts("SELECT count(DISTINCT ticket) FROM sales");
  expect(networkBytes).toBeGreaterThan(0);
  expect(networkBytes).toBeLessThan(shuffleBytes);

  const addresses = harness.listeningAddresses(cluster);
  expect(addresses.length).toBeGreaterThanOrEqual(10);
  for (const address of addresses) expect(address).toMatch(harness.ON_LOOPBACK);

  const processes = harness.processesOf(harness.workFolderOf(cluster));
  const running = query(harness.ENDLESS).catch((error) => error);
  await harness.untilBusy(cluster);
  process.kill(processes.find(({ command }) => command.includes("CoarseGrainedExecutorBackend")).pid, "SIGKILL");
  expect(await running).toBeInstanceOf(EngineFailure);
  expect(cluster.failure.reason.message).toContain("Lost executor");

  await cluster.stop();
  expect(await groupsGone(processes.map(({ group }) => group))).toBe(true);
  expect(existsSync(harness.workFolderOf(cluster))).toBe(false);
});

test.each([
  ["is aborted", (controller) => controller.abort(new Error("interrupted")), "interrupted"],
  ["fails", (_, driver) => process.kill(driver.group, "SIGKILL"), "The Spark driver was ended by SIGKILL"],
])("a start that %s leaves nothing behind", async (_, interfere, message) => {
  const controller = new AbortController();
  const context = harness.context({ signal: controller.signal });
  const starting = spark.start(harness.request({ nodes: 2 }), context).catch((error) => error);
  const driver = await waitFor("the driver", () => harness.processesOf(`layoutbench-${context.id}`)[0], {
    timeoutMs: 120_000,
  });
  const folder = /warehouse\.dir=(.*)\/warehouse/.exec(driver.command)[1];
  const groups = harness.processesOf(folder).map(({ group }) => group);
  expect(new Set(groups).size).toBe(4);

  interfere(controller, driver);
  expect((await starting).message).toContain(message);
  expect(await groupsGone(groups)).toBe(true);
  expect(existsSync(folder)).toBe(false);
});
