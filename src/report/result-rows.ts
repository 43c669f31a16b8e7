import { acrossTargets } from "../analysis/across-targets.ts";
import {
  type CellAnalysis,
  type LayoutAnalysis,
  leadersOf,
  type RunAnalysis,
  type TargetAnalysis,
} from "../analysis/analyse-run.ts";
import { statusOf } from "../analysis/query-times.ts";
import { mean } from "../analysis/statistics.ts";
import { toCsv } from "../common/csv.ts";
import { sampleOf } from "../record/record.ts";
import { conclusion } from "./conclusion.ts";
import { csvFields, LAYOUT_METRICS, QUERY_METRICS, queryValues, rounded } from "./metrics.ts";
import { problems, runNotes, targetNotes, whyNot } from "./notes.ts";
import { joinsText, rankText, verdictOf } from "./run/query-tables.ts";

export type ResultRow = Record<string, string | number | null>;

/** The layout's result over all queries, which the conclusion quotes. */
function overallFields(analysis: TargetAnalysis, { name, isBaseline }: LayoutAnalysis): ResultRow {
  const ranked = analysis.ranking.find((each) => each.name === name);
  const overall = ranked?.overBaseline;
  const isReference = isBaseline && ranked !== undefined;
  return {
    overall_ratio: isReference ? 1 : rounded(overall?.ratio),
    overall_ratio_low: rounded(overall?.interval?.low),
    overall_ratio_high: rounded(overall?.interval?.high),
    overall_verdict: isReference ? "baseline" : (overall?.verdict ?? null),
    standing: rankText(analysis, name) || null,
  };
}

function reasonOf({ status, reason, diagnoses }: CellAnalysis): string | null {
  if (status !== "ok") return reason;
  return [reason, ...diagnoses.map(({ text }) => text)].filter(Boolean).join(" ") || null;
}

/** One per engine, layout and query. Unknown is null. */
export function resultRows({ record, targets }: RunAnalysis): ResultRow[] {
  return targets.flatMap((analysis) => {
    const { target, layouts } = analysis;
    return layouts.flatMap((layout) =>
      layout.cells.map((cell) => ({
        scenario: record.scenario.name,
        engine: target.engine,
        version: target.version,
        nodes: target.nodes,
        scale: record.dataset.scale,
        sample: sampleOf(record) ?? null,
        layout: cell.layout,
        query: cell.query,
        status: statusOf(cell),
        rounds: cell.series.size,
        median_ms: rounded(cell.medianMs),
        ci_low_ms: rounded(cell.intervalMs?.low),
        ci_high_ms: rounded(cell.intervalMs?.high),
        ratio: verdictOf(cell) === "baseline" ? 1 : rounded(cell.comparison?.ratio),
        verdict: verdictOf(cell) || null,
        expectation: cell.expectation.outcome,
        reason: reasonOf(cell),
        target: target.id,
        ratio_low: rounded(cell.comparison?.interval?.low),
        ratio_high: rounded(cell.comparison?.interval?.high),
        p_value: rounded(cell.comparison?.p),
        joins: target.shuffles && cell.facts.operators.length > 0 ? joinsText(cell) || null : null,
        causes: [...new Set(cell.diagnoses.map(({ cause }) => cause))].join(" ") || null,
        max_over_mean: rounded(cell.maxOverMean),
        clients: cell.underLoad ? record.method.concurrency : null,
        queries_per_second: rounded(cell.underLoad?.perSecond),
        p95_ms: rounded(cell.underLoad?.p95Ms),
        p99_ms: rounded(cell.underLoad?.p99Ms),
        same_as: layout.identicalTo.join(" ") || null,
        ...overallFields(analysis, layout),
        ...csvFields(LAYOUT_METRICS, layout),
        ...csvFields(QUERY_METRICS, queryValues(cell)),
        link_bits_per_second: record.method.linkBitsPerSecond ?? null,
        measured_link_bits_per_second: target.linkBitsPerSecond ? Math.round(mean(target.linkBitsPerSecond)) : null,
      })),
    );
  });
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
      best: leadersOf(target),
      tooSmall: target.tooSmall !== undefined,
      ranking: target.ranking.map(({ name }) => name),
      problems: problems(target),
      whyNot: whyNot(target),
      notes: [...targetNotes(target, analysis.record), ...runNotes(analysis)],
    })),
    results: resultRows(analysis),
  };
}
