import { expect, test } from "vitest";
import { compareRuns } from "../../src/compare/compare-runs.ts";
import { enginesForOneRun } from "../../src/compare/rerun-command.ts";
import { madeUpRun } from "./made-up.ts";

const runOn = (engine, options) => madeUpRun({ engines: [engine], edit: ({ command }) => command.push(...options) });

test.each([
  ["--nodes 3", "--nodes 3", ["e@1", "e@2"]],
  ["--nodes 3", "--nodes 2", undefined],
  ["--seed 1", "--network 1Gbit", undefined],
])("runs with %s and with %s can be repeated as one run of %j", (first, second, engines) => {
  const [before, after] = [runOn("e@1", first.split(" ")), runOn("e@2", second.split(" "))];
  expect(enginesForOneRun(compareRuns(before, after), before, after, {})).toEqual(engines);
});
