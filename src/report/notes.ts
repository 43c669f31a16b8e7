import {
  type CellAnalysis,
  cellsOf,
  type LayoutAnalysis,
  type RunAnalysis,
  type TargetAnalysis,
} from "../analysis/analyse-run.ts";
import { loadNoise } from "../analysis/identical-layouts.ts";
import { fewestRoundsFor } from "../analysis/over-baseline.ts";
import { formatLinkRate, formatMeasuredRates } from "../cluster/link-rate.ts";
import { formatBytes, formatDuration, formatList, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { sumOf } from "../common/lists.ts";
import { ENGINES } from "../engines/registry.ts";
import type { RunRecord } from "../record/record.ts";
import { drawText } from "../scenario/parameters.ts";
import { offSampleKeysNote } from "../scenario/sampled-joins.ts";
import { engineFailure, groupedByCell, perName, roundsAndHardware, sentenceOn } from "./run-text.ts";

function cellNotes(analysis: TargetAnalysis, texts: (cell: CellAnalysis) => string[]): string[] {
  const statements = cellsOf(analysis).flatMap((cell) =>
    texts(cell).map((text) => ({ layout: cell.layout, query: cell.query, text })),
  );
  return groupedByCell(statements, analysis.layouts[0]?.cells.length ?? 0);
}

/** What makes the run's exit code 1. */
export function problems(analysis: TargetAnalysis): string[] {
  return [
    ...engineFailure(analysis.target),
    ...cellNotes(analysis, ({ status, reason }) =>
      status === "ok" || status === "unsupported" ? [] : [`${status}. ${reason}`],
    ),
    ...cellNotes(analysis, ({ expectation }) => (expectation.outcome === "missed" ? expectation.details : [])),
  ];
}

/** Why a layout had no effect on a join or an aggregate. */
export function whyNot(analysis: TargetAnalysis): string[] {
  return cellNotes(analysis, ({ diagnoses }) => diagnoses.map(({ text }) => text));
}

/** What the scenario changed from the engine's defaults, said of all layouts at once where it holds for all. */
function settingNotes({ target, layouts }: TargetAnalysis, { scenario }: RunRecord): string[] {
  const loaded = scenario.layouts.filter(({ name }) =>
    layouts.some((layout) => layout.name === name && layout.variant.tables),
  );
  return perName(loaded, ({ settings }) =>
    Object.entries({ ...settings[target.engine], ...target.settings }).map(
      ([setting, value]) =>
        `${Object.hasOwn(target.settings, setting) ? "--engine" : "The scenario"} sets ${setting} to ${value}.`,
    ),
  );
}

function identicalNote(group: LayoutAnalysis[], engine: string): string {
  const gap = Math.expm1(loadNoise(group.flatMap(({ cells }) => cells)));
  const noise =
    gap > 0
      ? `, and are judged as one. The difference between their times, up to ${(100 * gap).toFixed(1)}% here, is noise: no smaller difference is called faster or slower`
      : "";
  return `${formatList(group.map(({ name }) => name))} are physically the same on ${engine}${noise}.`;
}

/** Headers, heartbeats and the profile itself also cross the network, so small gaps mean nothing. */
const INTERFACE_GAP = { share: 0.25, bytes: 5_000_000 };

function interfaceNote({ facts: { networkBytes }, interfaceBytes }: CellAnalysis): string[] {
  if (networkBytes === null || interfaceBytes === null) return [];
  const allowed = Math.max(INTERFACE_GAP.bytes, INTERFACE_GAP.share * interfaceBytes);
  if (Math.abs(networkBytes - interfaceBytes) <= allowed) return [];
  return [
    `The profile counts ${formatBytes(networkBytes)} between nodes, but their network interfaces sent ${formatBytes(interfaceBytes)}. Either the profile misses some traffic or other work was running.`,
  ];
}

function memoryNote({ target: { memoryBytes }, layouts }: TargetAnalysis): string[] {
  const stored = sumOf(layouts, ({ storedBytes }) => storedBytes ?? 0);
  if (memoryBytes === null || stored <= memoryBytes) return [];
  return [
    `The layouts take ${formatBytes(stored)}, more than the ${formatBytes(memoryBytes)} of memory, so queries may read from disk and evict one another's data.`,
  ];
}

function noShuffleNote(engine: string): string {
  return ENGINES.some((each) => each.name === engine && each.shuffles(2))
    ? `${engine} ran as one server, so no rows moved and expectations on shuffle do not apply. --nodes starts shards, but not with --url.`
    : `${engine} runs in one process, which has no shuffle: these times say nothing about buckets or colocation, and expectations on shuffle do not apply.`;
}

/** A fault that no layout escapes is not a layout's. */
function dialectNote({ target, layouts }: TargetAnalysis): string[] {
  const loaded = layouts.filter(({ variant }) => variant.tables).flatMap(({ cells }) => cells);
  const queries = [...groupBy(loaded, ({ query }) => query)]
    .filter(([, cells]) => cells.every(({ status }) => status === "error" || status === "wrong-answer"))
    .map(([query]) => query);
  if (queries.length === 0 || engineFailure(target).length > 0) return [];
  return [
    `${queries.join(", ")}: No layout gave the right answer, so look at the SQL. Put SQL in the engine's own dialect under the query's variants, or set reference: baseline to take the engine's answer as right.`,
  ];
}

function rewrittenNote({ target }: TargetAnalysis, { tasks }: RunRecord): string[] {
  const rewritten = tasks.filter(({ sent = [] }) => sent.some((entry) => entry.target === target.id));
  return sentenceOn(
    rewritten.map(({ name }) => name),
    (list) =>
      `The SQL that was sent for ${list} differs from the scenario's. The report in the run's folder shows both.`,
  );
}

function networkNote({ target }: TargetAnalysis, { method }: RunRecord): string[] {
  if (method.linkBitsPerSecond !== undefined) {
    return [
      "The links were limited after the loads. Only sending is limited, so a node that receives from several at once gets more than one link would carry. No latency is added, and the nodes share one host's processors.",
    ];
  }
  return target.sharedHost ? ["The nodes share one host, which makes shuffle cheaper than a real network does."] : [];
}

/** What a reader needs in order not to be misled by one engine's tables. */
export function targetNotes(analysis: TargetAnalysis, record: RunRecord): string[] {
  const { target, layouts } = analysis;
  const identicalGroups = layouts
    .map((layout) => layouts.filter(({ name }) => name === layout.name || layout.identicalTo.includes(name)))
    .filter((group, index) => group.length > 1 && group[0] === layouts[index]);
  const withOutliers = cellsOf(analysis).filter(({ outliersMs }) => outliersMs.length > 0);
  const outlierList = withOutliers.map(
    ({ layout, query, outliersMs }) => `${layout} on ${query} (${outliersMs.map(formatDuration).join(", ")})`,
  );

  return [
    ...(target.shuffles ? [] : [noShuffleNote(target.engine)]),
    ...cellNotes(analysis, ({ unchecked }) => (unchecked === undefined ? [] : [`Unchecked. ${unchecked}`])),
    ...(record.state === "complete" ? dialectNote(analysis) : []),
    ...rewrittenNote(analysis, record),
    ...settingNotes(analysis, record),
    ...cellNotes(analysis, ({ cautions }) => cautions.map(({ text }) => text)),
    ...identicalGroups.map((group) => identicalNote(group, target.engine)),
    ...cellNotes(analysis, interfaceNote),
    ...cellNotes(analysis, ({ status, reason }) => (status === "unsupported" ? [`Unsupported. ${reason}`] : [])),
    ...perName(layouts, ({ variant }) => [...variant.adaptations, ...variant.notes]),
    ...cellNotes(analysis, ({ status, facts }) => (status === "ok" ? facts.gaps : [])),
    ...cellNotes(analysis, ({ expectation }) => (expectation.outcome === null ? expectation.details : [])),
    ...(outlierList.length > 0 ? [`Outliers, which are kept in the figures: ${outlierList.join("; ")}.`] : []),
    ...memoryNote(analysis),
    ...target.notes,
    ...networkNote(analysis, record),
  ];
}

function drawNotes({ tasks, method }: RunRecord): string[] {
  return tasks.flatMap(({ name, draw }) => {
    if (!draw) return [];
    const varied =
      method.rounds > 0 ? "Its parameters vary: each round draws new values, the same for all layouts. " : "";
    // A run that is published as figures only has a draw without values.
    return `${name}: ${varied}Plans, rows and bytes are for one set of values${Object.keys(draw).length > 0 ? `, ${drawText(draw)}` : ""}.`;
  });
}

export function runNotes({ record, targets }: RunAnalysis): string[] {
  const { rounds } = record.method;
  const layouts = Math.max(0, ...targets.map(({ ranking }) => ranking.length));
  const least = Math.max(0, ...targets.map((target) => fewestRoundsFor(cellsOf(target))));
  return [
    ...(layouts > 1 && rounds < least
      ? [`With ${plural(rounds, "round")} no difference can be shown: ${layouts} layouts need at least ${least}.`]
      : []),
    ...(record.scenario.layouts.some(({ sweep }) => sweep)
      ? [
          "A bucket count that wins on a sample does not carry over to full size. Keep the same size per bucket instead, or use `layoutbench buckets`.",
        ]
      : []),
    ...(record.resumes > 0
      ? ["The run was resumed, so its rounds come from more than one load. Load times are those of the last."]
      : []),
    ...(record.dataset.notes ?? []),
    ...(record.dataset.offSampleKeys ?? []).map(offSampleKeysNote),
    ...drawNotes(record),
    ...perName(record.tasks, ({ notes }) => notes),
    ...(record.dataset.synthetic
      ? ["The data is TPC-DS-like; these figures are not comparable with TPC results."]
      : []),
  ];
}

function linkText({ method }: RunRecord, { target }: TargetAnalysis): string[] {
  if (method.linkBitsPerSecond === undefined) return [];
  const measured = target.linkBitsPerSecond
    ? `measured ${formatMeasuredRates(target.linkBitsPerSecond)}`
    : "not measured";
  return [`links limited to ${formatLinkRate(method.linkBitsPerSecond)} (${measured})`];
}

/** The data, the links, the rounds and the machine: what every table must be read with. */
export function conditions(record: RunRecord, analysis: TargetAnalysis): string {
  const taken = Math.max(0, ...cellsOf(analysis).map(({ series }) => series.size));
  return `${[record.dataset.description, ...linkText(record, analysis), roundsAndHardware(record, taken)].join("; ")}.`;
}
