import { expect, test } from "vitest";
import { startStandIn } from "../stand-ins/cluster.ts";
import { readResults } from "../support/cli.ts";
import { workplace } from "./engine-support.ts";

const QUICK = { lostReplies: 0, publishTimeouts: 0, unstableMs: 0, reportMs: 0 };

test.concurrent.for([
  ["starrocks", "BE", "A node was lost: 2 of 3 are still alive."],
  ["doris", "FE", "The FE no longer answers"],
])("the user's %s loses a %s while timing, and the rounds stay", async ([engine, part, message], context) => {
  using standIn = await startStandIn(engine, { traps: QUICK });
  const place = workplace(context);
  const args = ["run", "s.yaml", "--out", "run", "--url", standIn.url, "--yes", "--rounds", "500"];
  const run = place.start(args, { holdAt: [2] });
  await run.whileHeld(() => {
    if (part === "FE") return standIn.frontEnd.close();
    // Queries fail at once, and the FE learns why only later.
    standIn.frontEnd.traps.refuse = /^SELECT/;
    setTimeout(() => standIn.backEnds[1].close(), 700);
  });
  const { code, text } = await run.ended;
  expect([code, text]).toEqual([1, expect.stringContaining(`The engine failed: ${message}`)]);
  expect(readResults(place.out).map(({ status, rounds }) => [status, rounds >= 2])).toEqual(
    Array(2).fill(["ok", true]),
  );
  if (part === "FE") expect(text).toMatch(/Could not drop layoutbench_.*layoutbench clean --url/);
  else expect(standIn.frontEnd.catalog.databases.size).toBe(0);
});
