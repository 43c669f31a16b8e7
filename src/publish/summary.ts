import { acrossTargets } from "../analysis/across-targets.ts";
import {
  type CellAnalysis,
  cellsOf,
  hasCoordinator,
  type LayoutAnalysis,
  type RunAnalysis,
  type TargetAnalysis,
} from "../analysis/analyse-run.ts";
import { formatBytes, formatCount, formatDuration, formatList } from "../common/format.ts";
import { inNumericOrder, sumOf, unique } from "../common/lists.ts";
import type { TargetRecord } from "../record/record.ts";
import { enginesConclusion, enginesNotes, machineNotes } from "../report/across-engines.ts";
import { leaderSkew, margin, sweepAdvice, verdict } from "../report/conclusion.ts";
import { formatInterval, formatMedian, formatRatio, orUnknown } from "../report/figures.ts";
import { conditions, problems, runNotes, targetNotes } from "../report/notes.ts";
import { overallResult } from "../report/overall-result.ts";
import {
  CORRECTED_NOTE,
  dayOf,
  PAIRED_NOTE,
  sayOnce,
  scaleAndLinks,
  stateWarning,
  targetName,
  targetTitle,
} from "../report/run-text.ts";
import { RATIO_LEGEND } from "../report/sweep/figures.ts";
import { ratioText, type Table, type TallCell, tabulate, tallCell } from "../report/tables.ts";
import { facetsOf } from "./filters.ts";
import type { Summary } from "./public-run.ts";

/** A run of layouts with nothing private left in its analysis. */
export interface Summarised {
  analysis: RunAnalysis;
  details: boolean;
  /** Whether the scenario or the command line changed a setting of the engine. */
  tuned: boolean;
}

function inVersionOrder({ targets }: RunAnalysis): TargetAnalysis[] {
  const order = ({ target }: TargetAnalysis) => `${target.engine} ${target.version ?? ""}`;
  return targets.toSorted((a, b) => inNumericOrder(order(a), order(b)));
}

export function runTitle({ record }: RunAnalysis): string {
  const { scale, sample = 1 } = record.dataset;
  const nothingToAdd = scale === null && sample === 1 && record.method.linkBitsPerSecond === undefined;
  return nothingToAdd ? record.scenario.name : `${record.scenario.name} at ${scaleAndLinks(record)}`;
}

/** Says each thing once, after the engines that it holds for unless it holds for all. */
function perTarget(analysis: RunAnalysis, say: (target: TargetAnalysis) => string[]): string[] {
  const names = (some: TargetAnalysis[]) => formatList(some.map(({ target }) => targetName(target)));
  return sayOnce(inVersionOrder(analysis), say, (text, some) => `On ${names(some)}: ${text}`);
}

/** Who leads, with one engine by how much, and whether the leader is skewed. The table beside it has the costs. */
function shortConclusion(analysis: RunAnalysis): string {
  const sentences = (target: TargetAnalysis) => [
    verdict(target).join(" "),
    ...(analysis.targets.length === 1 ? margin(target) : []),
    ...leaderSkew(target),
  ];
  const advice = unique(analysis.targets.flatMap(sweepAdvice));
  return [stateWarning(analysis.record) ?? [], perTarget(analysis, sentences), enginesConclusion(analysis), advice]
    .flat()
    .join(" ");
}

/** A cell that failed shows why, and never a time. `baseline` names what its ratio is to, where that could be mistaken. */
function timeCell({ status, medianMs, comparison, isBaseline, unchecked }: CellAnalysis, baseline = ""): TallCell {
  if (status !== "ok") return { ...tallCell([status]), tone: status === "unsupported" ? undefined : "failed" };
  const time = formatMedian(medianMs);
  const qualifier = unchecked === undefined ? "" : ", unchecked";
  if (!comparison) {
    const { text } = tallCell([time, isBaseline && "baseline"]);
    return { text: text + qualifier, lines: tallCell([time + qualifier, isBaseline && "baseline"]).lines };
  }
  const { ratio, interval, verdict } = comparison;
  const judged = `${formatRatio(ratio)}${baseline && ` ${baseline}`}, ${verdict}`;
  const { lines } = tallCell([time + qualifier, judged, interval && formatInterval(interval)]);
  return { text: `${time} (${judged})${qualifier}`, lines, tone: verdict };
}

interface SummaryRow {
  engine: TargetAnalysis;
  target: TargetRecord;
  layout: LayoutAnalysis;
}

const MOST_QUERIES = 4;

/** With many queries a table would not fit a page. But engines are compared only query by query, so theirs keeps them. */
const givesOnlyOverall = ({ tasks, targets }: RunAnalysis["record"]): boolean =>
  tasks.length > MOST_QUERIES && targets.length === 1;

/** An engine's layouts stand together, as each ratio is to the baseline on the same engine. */
const summaryRows = (analysis: RunAnalysis): SummaryRow[] =>
  inVersionOrder(analysis).flatMap((engine) =>
    engine.layouts.map((layout) => ({ engine, target: engine.target, layout })),
  );

function summaryTable(analysis: RunAnalysis): Table {
  const { targets, tasks, method, scenario } = analysis.record;
  const queries = givesOnlyOverall(analysis.record) ? [] : tasks;
  const byVersion =
    new Set(targets.map(({ engine }) => engine)).size === 1 &&
    new Set(targets.flatMap(({ version }) => version ?? [])).size === targets.length;
  const loaded = (figure: "loadMs" | "storedBytes", format: (value: number) => string) => (row: SummaryRow) =>
    row.layout.variant.tables ? orUnknown(row.layout[figure], format) : "";
  const label = (target: TargetRecord) => (byVersion && target.version) || targetName(target);
  const across = acrossTargets(analysis);
  const overFirst = ({ layout }: SummaryRow, query: string) => {
    const found = across.find(({ cell }) => cell.query === query && layout.cells.includes(cell))?.overFirst;
    if (!found) return "";
    const { lines } = tallCell([
      formatRatio(found.ratio),
      found.verdict,
      found.interval && formatInterval(found.interval),
    ]);
    return { text: `${ratioText(found)}, ${found.verdict}`, lines, tone: found.verdict };
  };
  return tabulate<SummaryRow>("", summaryRows(analysis), [
    { heading: "Layout", text: ({ layout }) => layout.name },
    {
      heading: byVersion ? "Version" : "Engine",
      text: ({ target }) => (targets.length === 1 ? "" : label(target)),
    },
    {
      heading: `Time ÷ baseline, all ${tasks.length} queries`,
      numeric: true,
      text: ({ engine, layout }) => (queries.length === 0 ? overallResult(engine, layout.name) : ""),
    },
    ...queries.map(({ name }) => ({
      heading: name,
      numeric: true,
      text({ layout }: SummaryRow) {
        const cell = layout.cells.find(({ query }) => query === name);
        return cell ? timeCell(cell, targets.length > 1 ? scenario.baseline : "") : "";
      },
    })),
    ...targets.slice(0, 1).flatMap((first) =>
      queries.map(({ name }) => ({
        heading: `${name} ÷ ${label(first)}`,
        numeric: true,
        text: (row: SummaryRow) => overFirst(row, name),
      })),
    ),
    {
      heading: tasks.length > 1 ? "Shuffle, all queries" : "Shuffle",
      numeric: true,
      text: ({ target, layout }) =>
        target.shuffles && layout.variant.tables && !hasCoordinator(layout.cells)
          ? orUnknown(layout.shuffleBytes, formatBytes)
          : "",
    },
    ...queries.map(({ name }) => ({
      heading: tasks.length > 1 ? `Rows to coordinator, ${name}` : "Rows to coordinator",
      numeric: true,
      text: ({ layout }: SummaryRow) =>
        hasCoordinator(layout.cells)
          ? orUnknown(layout.cells.find(({ query }) => query === name)?.facts.coordinatorRows ?? null, formatCount)
          : "",
    })),
    { heading: "Load", numeric: true, text: method.rounds > 0 ? loaded("loadMs", formatDuration) : () => "" },
    { heading: "Stored", numeric: true, text: loaded("storedBytes", formatBytes) },
  ]);
}

/** The engines, the data, the rounds and the machine. */
function conditionsText(analysis: RunAnalysis): string {
  const targets = inVersionOrder(analysis).map(({ target }) => target);
  const topologies = new Set(targets.map(({ topology }) => topology));
  const engines =
    topologies.size === 1
      ? [formatList(targets.map(targetName)), ...topologies].filter(Boolean).join(", ")
      : targets.map(targetTitle).join("; ");
  return `${engines}. ${perTarget(analysis, (target) => [conditions(analysis.record, target)]).join(" ")}`;
}

const shortCautions = ({ cautions }: CellAnalysis): string[] => cautions.map(({ label }) => label);

function shortTargetCaveats(analysis: TargetAnalysis): string[] {
  const { target, layouts } = analysis;
  const ofLayouts = (label: string, test: (cell: CellAnalysis) => boolean) => {
    const names = layouts.filter(({ cells }) => cells.some(test)).map(({ name }) => name);
    return names.length > 0 && `${label}: ${names.length === layouts.length ? "every layout" : formatList(names)}.`;
  };
  const identicalNotes = layouts.flatMap(({ name, identicalTo }) =>
    identicalTo.length > 0 ? `${formatList([name, ...identicalTo].sort())} are physically the same.` : [],
  );
  const stored = sumOf(layouts, ({ storedBytes }) => storedBytes ?? 0);
  return [
    target.failure && "The engine failed.",
    ofLayouts("Wrong answer", ({ status }) => status === "wrong-answer"),
    ofLayouts("Missed expectation", ({ expectation }) => expectation.outcome === "missed"),
    !target.shuffles && "This engine has no shuffle, so the times say nothing about buckets.",
    target.sharedHost && !target.linkBitsPerSecond && "The nodes share one host, which makes shuffle cheap.",
    stored > (target.memoryBytes ?? stored) && "The layouts exceed memory.",
    ...identicalNotes,
    ...[...new Set(cellsOf(analysis).flatMap(shortCautions))].map((label) =>
      ofLayouts(label, (cell) => shortCautions(cell).includes(label)),
    ),
  ].filter((text) => typeof text === "string");
}

function legendFor(analysis: RunAnalysis): string[] {
  const { record, targets } = analysis;
  if (record.method.rounds === 0) return [];
  if (givesOnlyOverall(record))
    return [RATIO_LEGEND, CORRECTED_NOTE, "Each load was timed once. The full report has each query's figures."];
  const several = record.targets.length > 1;
  const inconclusive = targets.flatMap(cellsOf).some(({ comparison }) => comparison?.verdict === "inconclusive");
  return [
    `Medians, with the ratio to the baseline${several ? " on the same engine" : ""}; each load was timed once.`,
    ...(several
      ? [
          "A column marked ÷ divides the time by that of the same layout on the engine in its heading, and gives the 95% interval.",
          ...machineNotes(analysis),
        ]
      : []),
    PAIRED_NOTE,
    ...(several || inconclusive ? [CORRECTED_NOTE] : []),
  ];
}

const FIGURES_ONLY = "Figures only: SQL, plans and messages are not published.";

/** What would mislead a reader who sees only the table. */
export function shortCaveats({ analysis, details, tuned }: Summarised): string[] {
  const { targets, method } = analysis.record;
  const timed = method.rounds > 0;
  return [
    ...perTarget(analysis, shortTargetCaveats),
    ...(timed && targets.length > 1 && !method.interleaved
      ? ["The engines ran in turn, so a change in the machine's speed can favour one."]
      : []),
    ...machineNotes(analysis),
    ...(timed && method.interleaved
      ? ["Each engine was started only once, and its speed can vary between starts."]
      : []),
    ...(tuned ? ["Some engine settings are not the defaults."] : []),
    ...runNotes(analysis),
    ...(details ? [] : [FIGURES_ONLY]),
  ];
}

function allCaveats({ analysis, details }: Summarised): string[] {
  return [
    ...perTarget(analysis, problems),
    ...perTarget(analysis, (target) => targetNotes(target, analysis.record)),
    ...enginesNotes(analysis),
    ...machineNotes(analysis),
    ...runNotes(analysis),
    ...(details ? [] : [FIGURES_ONLY]),
  ];
}

export function layoutSummary(run: Summarised): Summary {
  const { analysis } = run;
  const { record } = analysis;
  const facets = (target: TargetRecord) =>
    facetsOf({ scenario: record.scenario.name, scale: record.dataset.scale }, target);
  return {
    title: runTitle(analysis),
    subtitle: `${formatList(record.targets.map(targetName))}, ${dayOf(record)}`,
    conclusion: shortConclusion(analysis),
    table: { ...summaryTable(analysis), rowFacets: summaryRows(analysis).map(({ target }) => facets(target)) },
    footnote: unique([...legendFor(analysis), conditionsText(analysis), ...shortCaveats(run)]),
    notes: allCaveats(run),
    facets: record.targets.map(facets),
  };
}
