import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

/** Cuts a published log in two. No layout changed in them, so the savings are noise, but the sums are known. */
async function savings(file, linesBefore, ...options) {
  const path = join(process.env.LAYOUTBENCH_REFERENCE_DIR ?? "", "engines/samples", file);
  const lines = readFileSync(path, "utf8").split(/(?<=\n)/);
  const folder = tempFolder({ a: lines.slice(0, linesBefore).join(""), b: lines.slice(linesBefore).join("") });
  const { code, stdout, stderr } = await cli(["savings", join(folder, "a"), join(folder, "b"), "--json", ...options]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const DORIS = "doris/audit/tpch-slow-queries.audit.txt";

test("Doris' slow queries", async () => {
  const { total, before, signatures } = await savings(DORIS, 2, "--table", "lineitem:l_orderkey");
  expect(signatures).toMatchObject([{ role: "read", before: { runs: 1 } }]);
  expect(total).toMatchObject({
    runs: 2,
    cpuMs: { saved: 2 * 990_127 - 925_841 - 932_664 },
    latencyMs: { saved: 2 * 8978 - 8514 - 8660 },
    shuffleBytes: { saved: 2 * 59_208_164 - 59_223_190 - 59_223_178 },
  });
  expect(before.unmatched).toMatchObject([{ role: "read", runs: 1, cpuMs: 918_556 }]);
  expect((await savings(DORIS, 2, "--table", "lineitem:l_partkey")).signatures).toMatchObject([{ role: "other-read" }]);
});

test("StarRocks' log has CPU in nanoseconds, and no shuffle", async () => {
  const { total, before, after } = await savings("starrocks/audit/fe.audit.text.txt", 3);
  expect(total.cpuMs.saved).toBeCloseTo(926.52678 - 930.452503, 5);
  expect(total).toMatchObject({ runs: 1, latencyMs: { saved: 1213 - 265 }, shuffleBytes: null });
  expect(before.unmatched).toMatchObject([{ cpuMs: null }, { cpuMs: null }]);
  expect(after.unmatched).toMatchObject([{ cpuMs: 44_879.276165 }]);
});
