import { z } from "zod";
import { parseBoundedJson } from "../../common/json.ts";
import type { Evidence } from "../engine.ts";
import { type Operator, operatorsOf, type QueryFacts, sumKnown, unknownFacts } from "../facts.ts";

const node = z.object({
  type: z.string(),
  timing: z.number().optional(),
  rows_scanned: z.number().optional(),
  extra_info: z.record(z.string(), z.unknown()).default({}),
  get children() {
    return z.array(node).default([]);
  },
});
const profile = z.object({
  operator: z.array(node).min(1),
  query: z.object({ cpu_time: z.number() }),
  system: z.object({ peak_temp_dir_size: z.number() }),
});

const PROFILER_NODES = new Set(["RESULT_COLLECTOR", "EXECUTE", "EXPLAIN_ANALYZE"]);

/** Adds the subtree to `operators` and returns the ids that stand for its root. */
function collect(each: z.output<typeof node>, operators: Operator[]): string[] {
  const inputs = each.children.flatMap((child) => collect(child, operators));
  if (PROFILER_NODES.has(each.type)) return inputs;
  const info = (key: string) => [each.extra_info[key] ?? []].flat().map(String);
  const base = { id: String(operators.length), name: each.type, inputs, timeMs: each.timing && each.timing * 1000 };
  if (each.type === "TABLE_SCAN") {
    const table = info("Table")[0]?.replace(/^.*?\.main\./, "") ?? null;
    operators.push({ ...base, kind: "scan", table, partitions: null, tablets: null, rows: each.rows_scanned ?? null });
  } else if (each.type.endsWith("_JOIN")) {
    const keys = info("Conditions").flatMap((condition): [string, string][] => {
      const [left, right] = condition.split(" = ");
      return left && right ? [[left, right]] : [];
    });
    operators.push({
      ...base,
      kind: "join",
      strategy: "other",
      type: info("Join Type")[0]?.toLowerCase() ?? null,
      keys,
    });
  } else if (each.type.endsWith("GROUP_BY")) {
    operators.push({ ...base, kind: "aggregate", phase: "complete", keys: info("Groups") });
  } else {
    operators.push({ ...base, kind: "other" });
  }
  return [base.id];
}

/** DuckDB writes this in place of a profile when it has answered a query while planning it, as `count(*)` of a table. */
const NO_PROFILE = /^\s*\{\s*"result":\s*"error"\s*\}\s*$/;

function isAnsweredFromStatistics(evidence: Evidence): boolean {
  return NO_PROFILE.test(evidence["profile.json"] ?? "") && /Column Data Scan/.test(evidence["plan.txt"] ?? "");
}

export function readEvidence(evidence: Evidence): QueryFacts {
  if (isAnsweredFromStatistics(evidence)) {
    const operators: Operator[] = [{ id: "0", name: "COLUMN_DATA_SCAN", kind: "other", inputs: [] }];
    return { ...unknownFacts(""), operators, rowsScanned: 0, spillBytes: 0, complete: true, gaps: [] };
  }
  let parsed: z.output<typeof profile>;
  try {
    parsed = profile.parse(parseBoundedJson(evidence["profile.json"] ?? ""));
  } catch {
    return unknownFacts("The DuckDB profile is missing or unreadable.");
  }
  const operators: Operator[] = [];
  for (const root of parsed.operator) collect(root, operators);
  return {
    ...unknownFacts(""),
    operators,
    rowsScanned: sumKnown(operatorsOf({ operators }, "scan").map((scan) => scan.rows)),
    cpuMs: parsed.query.cpu_time * 1000,
    spillBytes: parsed.system.peak_temp_dir_size,
    complete: true,
    gaps: [],
  };
}
