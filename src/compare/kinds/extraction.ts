import { fetchesOf, type ServerAnalysis } from "../../extract/analyse-extraction.ts";
import { RATE, rowsText, WORK_METRICS } from "../../extract/report/tables.ts";
import { serverName, tuningText } from "../../extract/report/wording.ts";
import type { ExtractionRecord } from "../../record/extraction.ts";
import { onlyIn } from "../comparable.ts";
import { changes } from "../conditions.ts";
import type { RunKind } from "../run-kind.ts";

export const EXTRACTION: RunKind<ServerAnalysis & { record: ExtractionRecord }> = {
  name: "extraction",
  words: { variant: "strategy", task: "group", call: "fetch" },
  sameWork: "Repeat one with the other's --rows and --seed.",
  metrics: [RATE, ...WORK_METRICS.filter(({ compared }) => compared)],
  workDifferences({ data: a }, { data: b }) {
    if (a.rows !== b.rows) return [`The data differs: ${rowsText(a.rows)} and ${rowsText(b.rows)}.`];
    return a.fingerprint === b.fingerprint ? [] : ["The data differs: it has another seed or another generator."];
  },
  oneSided: (record, other) => [
    ...onlyIn("strategy", record.variants, other.variants),
    ...onlyIn("group", record.tasks, other.tasks),
  ],
  cells: (side) =>
    fetchesOf(side).map((fetch) => ({
      ...fetch,
      layout: fetch.strategy.name,
      figures: { rowsPerSecond: fetch.rowsPerSecond, work: fetch.work },
      onlyChecked: !fetch.group.timed,
    })),
  setUp([before, after]) {
    const sameEngine = before.target.engine === after.target.engine;
    const figures = ({ target: { engine, version, topology, serverSettings }, record }: typeof before) => ({
      engine,
      version,
      topology,
      tuning: tuningText(record),
      indexes: record.data.indexes.map(({ shardKey, columns }) => `${shardKey} (${columns.join(", ")})`).join(", "),
      ...(sameEngine ? serverSettings : {}),
    });
    return {
      old: serverName(before.target),
      new: serverName(after.target),
      shuffles: false,
      changes: changes(figures(before), figures(after)),
      defaults: [],
      layouts: [],
    };
  },
};
