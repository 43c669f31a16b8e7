import { csvFields, rounded } from "../../report/metrics.ts";
import type { ResultRow } from "../../report/result-rows.ts";
import type { ExtractionAnalysis, Fetch } from "../analyse-extraction.ts";
import { RATE, rankText, verdictText, WORK_METRICS } from "./tables.ts";
import { conclusion, notes, problems } from "./wording.ts";

function verdictOf(fetch: Fetch): string | null {
  if (fetch.status !== "ok") return null;
  if (fetch.strategy.yardstick && fetch.medianMs !== null) return "yardstick";
  return verdictText(fetch) || null;
}

/** One per server, group and strategy. Unknown is null. */
export function extractionRows({ record, targets }: ExtractionAnalysis): ResultRow[] {
  return targets.flatMap(({ target, groups }) =>
    groups.flatMap((analysis) =>
      analysis.fetches.map((fetch) => ({
        engine: target.engine,
        product: target.product,
        version: target.version,
        target: target.id,
        enrolments: record.data.rows,
        group: fetch.group.name,
        rows: fetch.group.rows,
        strategy: fetch.strategy.name,
        shard_key: fetch.strategy.shardKey,
        status: fetch.status,
        rounds: fetch.series.size,
        [RATE.csv]: rounded(fetch.rowsPerSecond),
        median_ms: rounded(fetch.medianMs),
        ci_low_ms: rounded(fetch.intervalMs?.low),
        ci_high_ms: rounded(fetch.intervalMs?.high),
        rate_ratio: verdictOf(fetch) === "yardstick" ? 1 : rounded(fetch.rate?.ratio),
        rate_ratio_low: rounded(fetch.rate?.interval?.low),
        rate_ratio_high: rounded(fetch.rate?.interval?.high),
        p_value: rounded(fetch.comparison?.p),
        verdict: verdictOf(fetch),
        standing: rankText(fetch, analysis) || null,
        ...csvFields(WORK_METRICS, fetch.work),
        retries: fetch.work?.retries ?? null,
        workers: record.tuning.workers,
        batch: record.tuning.batchSize,
        task_size: record.tuning.taskSize,
        load_ms: rounded(target.loadMs),
        reason: fetch.reason,
        lead_ratio: fetch === analysis.ranking[0] ? rounded(analysis.lead) : null,
      })),
    ),
  );
}

/** What `--json` prints of a run. */
export function extractionSummary(analysis: ExtractionAnalysis): object {
  const { record } = analysis;
  const { superSellers, shardKeys, indexes } = record.data;
  return {
    kind: record.kind,
    state: record.state,
    engines: analysis.targets.map((server) => ({
      target: server.target.id,
      engine: server.target.engine,
      version: server.target.version,
      conclusion: conclusion(server, record).join(" "),
      problems: problems(server),
      notes: notes(server, record),
    })),
    superSellers,
    shardKeys,
    indexes,
    results: extractionRows(analysis),
  };
}
