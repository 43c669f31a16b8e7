import { acrossTargets } from "../analysis/across-targets.ts";
import type { CellAnalysis, RunAnalysis } from "../analysis/analyse-run.ts";
import { toCsv } from "../common/csv.ts";
import { conclusion } from "./conclusion.ts";
import { problems, runNotes, targetNotes, whyNot } from "./notes.ts";
import { joinsText, verdictOf } from "./query-tables.ts";

export type ResultRow = Record<string, string | number | null>;

export const rounded = (value: number | null | undefined): number | null =>
  value == null ? null : Number(value.toPrecision(6));

function reasonOf({ status, reason, diagnoses }: CellAnalysis): string | null {
  if (status !== "ok") return reason;
  return [reason, ...diagnoses.map(({ text }) => text)].filter(Boolean).join(" ") || null;
}

/** One per engine, layout and query. Unknown is null. */
export function resultRows({ record, targets }: RunAnalysis): ResultRow[] {
  return targets.flatMap(({ target, layouts }) =>
    layouts.flatMap((layout) =>
      layout.cells.map((cell) => ({
        scenario: record.scenario.name,
        engine: target.engine,
        version: target.version,
        nodes: target.nodes,
        scale: record.dataset.scale,
        layout: cell.layout,
        query: cell.query,
        status: cell.unchecked === undefined ? cell.status : "unchecked",
        rounds: cell.series.size,
        median_ms: rounded(cell.medianMs),
        ci_low_ms: rounded(cell.intervalMs?.low),
        ci_high_ms: rounded(cell.intervalMs?.high),
        ratio: verdictOf(cell) === "baseline" ? 1 : rounded(cell.comparison?.ratio),
        verdict: verdictOf(cell) || null,
        shuffle_bytes: cell.facts.shuffleBytes,
        network_bytes: cell.facts.networkBytes,
        rows_scanned: cell.facts.rowsScanned,
        expectation: cell.expectation.outcome,
        reason: reasonOf(cell),
        load_ms: rounded(layout.loadMs),
        stored_bytes: layout.storedBytes,
        target: target.id,
        ratio_low: rounded(cell.comparison?.interval?.low),
        ratio_high: rounded(cell.comparison?.interval?.high),
        p_value: rounded(cell.comparison?.p),
        joins: target.shuffles && cell.facts.operators.length > 0 ? joinsText(cell) || null : null,
        shuffle_rows: cell.facts.shuffleRows,
        interface_bytes: cell.interfaceBytes,
        tasks: cell.facts.tasks,
        cpu_ms: rounded(cell.facts.cpuMs),
        load_shuffle_bytes: layout.loadShuffleBytes,
        causes: [...new Set(cell.diagnoses.map(({ cause }) => cause))].join(" ") || null,
        max_over_mean: rounded(cell.maxOverMean),
        clients: cell.underLoad ? record.method.concurrency : null,
        queries_per_second: rounded(cell.underLoad?.perSecond),
        p95_ms: rounded(cell.underLoad?.p95Ms),
        p99_ms: rounded(cell.underLoad?.p99Ms),
        same_as: layout.twins.join(" ") || null,
        broadcast_bytes: cell.facts.broadcastBytes,
        coordinator_rows: cell.facts.coordinatorRows ?? null,
      })),
    ),
  );
}

export function rowsToCsv(rows: readonly ResultRow[]): string {
  return toCsv([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]);
}

/** What `--json` prints of a run. */
export function runSummary(analysis: RunAnalysis) {
  return {
    scenario: analysis.record.scenario.name,
    state: analysis.record.state,
    acrossEngines: acrossTargets(analysis).flatMap(({ target, cell: { layout, query }, overFirst }) =>
      overFirst ? { target: target.target.id, layout, query, ...overFirst } : [],
    ),
    engines: analysis.targets.map((target) => ({
      target: target.target.id,
      engine: target.target.engine,
      version: target.target.version,
      conclusion: conclusion(target).join(" "),
      best: target.ranking.filter(({ leads }) => leads).map(({ name }) => name),
      ranking: target.ranking.map(({ name }) => name),
      problems: problems(target),
      whyNot: whyNot(target),
      notes: [...targetNotes(target, analysis.record), ...runNotes(analysis)],
    })),
    results: resultRows(analysis),
  };
}
