import { join } from "node:path";
import { expect, test } from "vitest";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { readRecorded, recordedRun } from "../../support/recorded-run.ts";
import { NO_TOTALS } from "../mpp/evidence/support.ts";

const pathOf = (name) => join(import.meta.dirname, "recorded", name);

function cellOf(run, layout, query) {
  const cell = recordedRun(pathOf(`runs/${run}`), "doris").find(
    (each) => each.layout === layout && each.query === query,
  );
  return { ...cell, facts: doris.readEvidence({ "plan.txt": cell.plan, "profile.txt": cell.profile }) };
}

// The interfaces also carry headers, heartbeats and reports, which weigh more in a small query.
test.each([
  ["net-sales", 0.98],
  ["year-cohort", 0.93],
])("network bytes are nearly those that the BEs' interfaces sent: %s", (query, leastShare) => {
  const { facts, interfaceBytes } = cellOf("line-join", "unbucketed", query);
  expect(facts.networkBytes / interfaceBytes).toBeGreaterThan(leastShare);
  expect(facts.networkBytes).toBeLessThan(interfaceBytes);
});

test.each([
  ["no filter", "contract", "plain", "whole"],
  ["a range filter", "contract", "plain", "pruned"],
  ["a join and IS NOT NULL", "line-join", "unbucketed", "net-sales"],
  ["a join and a range filter", "line-join", "unbucketed", "year-cohort"],
])("rows that ScanRows counts twice count once, and CPU time is unknown: %s", (_, run, layout, query) => {
  const { facts, tables, profile } = cellOf(run, layout, query);
  const trueRows = tables.reduce((sum, { rows }) => sum + rows, 0);
  const stated = [...profile.matchAll(/- ScanRows: sum \S+ \((\d+)\)/g)].reduce((sum, [, n]) => sum + Number(n), 0);
  expect(stated).toBeGreaterThan(trueRows);
  expect(facts).toMatchObject({ complete: true, rowsScanned: trueRows, cpuMs: null });
  expect(facts.gaps).toContainEqual(expect.stringContaining("leaves the end of each scan out of its CPU time"));
});

test.each([
  ["of a query that still runs", "running-profile.txt", "RUNNING"],
  ["that no BE has reported to", "unreported-profile.txt", "Not every instance of fragment 0, 1 has reported"],
])("a profile %s has no figures", (_, file, reason) => {
  const { facts } = doris.inspect(readRecorded(pathOf(file)));
  expect(facts).toMatchObject(NO_TOTALS);
  expect(facts.gaps[0]).toContain(reason);
});
