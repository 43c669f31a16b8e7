import { toCsv } from "../common/csv.ts";
import type { Savings, Statement } from "./count-savings.ts";
import { FIGURES, type Figure } from "./saved.ts";

const COLUMN: Record<Figure, string> = { cpuMs: "cpu_ms", latencyMs: "latency_ms", shuffleBytes: "shuffle_bytes" };

const HEADINGS = [
  ...["name", "signature", "database", "role", "match", "counted", "day", "runs_before", "runs_after"],
  ...FIGURES.flatMap((figure) =>
    ["mean_before", "saved", "saved_so_far", "runs"].map((part) => `${COLUMN[figure]}_${part}`),
  ),
  ...["unmatched_cpu_ms", "sql"],
];

const rounded = (value: number | null | undefined) => (value == null ? null : Number(value.toFixed(3)));
const about = ({ name, signature, database, role }: Statement) => [name, signature, database, role];

/** A row for each matched signature and day, then one for each unmatched signature. Unknown is an empty field. */
export function savingsCsv({ signatures, before, after }: Savings): string {
  const matched = signatures.flatMap((each) =>
    each.days.map((day, index) => [
      ...[...about(each), "both", String(each.counted), day.day, each.before.runs, day.runs],
      ...FIGURES.flatMap((figure) =>
        [each.before.mean[figure], day[figure]?.saved, day.soFar[figure]?.saved, day[figure]?.runs ?? 0].map(rounded),
      ),
      // Once, as a statement may be long and a log may span months.
      ...[null, index === 0 ? each.sql : null],
    ]),
  );
  const unmatched = Object.entries({ before, after }).flatMap(([side, { unmatched }]) =>
    unmatched.map((each) => [
      ...[...about(each), `only-${side}`, "false", null, ...(side === "before" ? [each.runs, 0] : [0, each.runs])],
      ...FIGURES.flatMap(() => [null, null, null, null]),
      ...[rounded(each.cpuMs), each.sql],
    ]),
  );
  return toCsv([HEADINGS, ...matched, ...unmatched]);
}
