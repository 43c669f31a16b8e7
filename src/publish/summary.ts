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
import { inNumericOrder } from "../common/lists.ts";
import type { TargetRecord } from "../record/record.ts";
import { conclusion } from "../report/conclusion.ts";
import { formatMedian, formatRatio, orUnknown } from "../report/figures.ts";
import { matrixConclusion, matrixNotes } from "../report/matrix.ts";
import { conditions, problems, runNotes, targetNotes } from "../report/notes.ts";
import { stateWarning, targetName, targetTitle } from "../report/run-text.ts";
import { ratioText, type Table, tabulate } from "../report/tables.ts";
import type { PublicRun } from "./public-run.ts";

function inVersionOrder({ targets }: RunAnalysis): TargetAnalysis[] {
  const order = ({ target }: TargetAnalysis) => `${target.engine} ${target.version ?? ""}`;
  return targets.toSorted((a, b) => inNumericOrder(order(a), order(b)));
}

export function runTitle({ record }: RunAnalysis): string {
  return record.dataset.scale === null
    ? record.scenario.name
    : `${record.scenario.name} at scale ${record.dataset.scale}`;
}

/** Says each thing once, after the engines that it holds for unless it holds for all. */
function perTarget(analysis: RunAnalysis, say: (target: TargetAnalysis) => string[]): string[] {
  const said = inVersionOrder(analysis).map((target) => ({ name: targetName(target.target), texts: say(target) }));
  return [...new Set(said.flatMap(({ texts }) => texts))].map((text) => {
    const names = said.filter(({ texts }) => texts.includes(text)).map(({ name }) => name);
    return names.length === said.length ? text : `On ${formatList(names)}: ${text}`;
  });
}

/** Who leads, and with one engine by how much. The table beside it has the costs. */
export function shortConclusion(analysis: RunAnalysis): string {
  const sentences = (target: TargetAnalysis) => {
    const hasMargin = analysis.targets.length === 1 && target.ranking.some(({ overBaseline }) => overBaseline);
    return conclusion(target).slice(0, hasMargin ? 2 : 1);
  };
  return [stateWarning(analysis.record) ?? [], perTarget(analysis, sentences), matrixConclusion(analysis)]
    .flat()
    .join(" ");
}

/** A cell that failed shows why, and never a time. */
function cellText({ status, medianMs, comparison, isBaseline, unchecked }: CellAnalysis): string {
  if (status !== "ok") return status;
  const judged = comparison ? ` (${formatRatio(comparison.ratio)}, ${comparison.verdict})` : "";
  return `${formatMedian(medianMs)}${isBaseline ? " (baseline)" : judged}${unchecked === undefined ? "" : ", unchecked"}`;
}

export interface SummaryRow {
  target: TargetRecord;
  layout: LayoutAnalysis;
}

/** A layout's versions stand together. */
export function summaryRows(analysis: RunAnalysis): SummaryRow[] {
  return analysis.record.scenario.layouts.flatMap(({ name }) =>
    inVersionOrder(analysis).flatMap(({ target, layouts }) =>
      layouts.filter((layout) => layout.name === name).map((layout) => ({ target, layout })),
    ),
  );
}

export function summaryTable(analysis: RunAnalysis): Table {
  const { targets, tasks, method } = analysis.record;
  const byVersion =
    new Set(targets.map(({ engine }) => engine)).size === 1 &&
    new Set(targets.flatMap(({ version }) => version ?? [])).size === targets.length;
  const loaded = (figure: "loadMs" | "storedBytes", format: (value: number) => string) => (row: SummaryRow) =>
    row.layout.variant.tables ? orUnknown(row.layout[figure], format) : "";
  const label = (target: TargetRecord) => (byVersion && target.version) || targetName(target);
  const across = acrossTargets(analysis);
  const overFirst = ({ layout }: SummaryRow, query: string) => {
    const found = across.find(({ cell }) => cell.query === query && layout.cells.includes(cell))?.overFirst;
    return found ? `${ratioText(found)}, ${found.verdict}` : "";
  };
  return tabulate<SummaryRow>(runTitle(analysis), summaryRows(analysis), [
    { heading: "Layout", text: ({ layout }) => layout.name },
    {
      heading: byVersion ? "Version" : "Engine",
      text: ({ target }) => (targets.length === 1 ? "" : label(target)),
    },
    ...tasks.map(({ name }) => ({
      heading: name,
      numeric: true,
      text: ({ layout }: SummaryRow) =>
        layout.cells
          .filter(({ query }) => query === name)
          .map(cellText)
          .join(),
    })),
    ...targets.slice(0, 1).flatMap((first) =>
      tasks.map(({ name }) => ({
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
    ...tasks.map(({ name }) => ({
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
export function conditionsText(analysis: RunAnalysis): string {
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
  const twins = layouts.flatMap(({ name, twins }) =>
    twins.length > 0 ? `${formatList([name, ...twins].sort())} are physically the same.` : [],
  );
  const stored = layouts.reduce((sum, { storedBytes }) => sum + (storedBytes ?? 0), 0);
  return [
    target.failure && "The engine failed.",
    ofLayouts("Wrong answer", ({ status }) => status === "wrong-answer"),
    ofLayouts("Missed expectation", ({ expectation }) => expectation.outcome === "missed"),
    !target.shuffles && "This engine has no shuffle, so the times say nothing about buckets.",
    target.sharedHost && "The nodes share one host, which makes shuffle cheap.",
    stored > (target.memoryBytes ?? stored) && "The layouts exceed memory.",
    ...twins,
    ...[...new Set(cellsOf(analysis).flatMap(shortCautions))].map((label) =>
      ofLayouts(label, (cell) => shortCautions(cell).includes(label)),
    ),
  ].filter((text) => typeof text === "string");
}

export const LEGEND = "Medians, with the paired ratio to the baseline; load is one sample.";
export const OVER_FIRST = "A ÷ column is the time over the same layout's on the engine that it names.";

export function legendFor({ record }: RunAnalysis): string[] {
  if (record.method.rounds === 0) return [];
  return record.targets.length > 1 ? [LEGEND, OVER_FIRST, "Its brackets hold 95% intervals."] : [LEGEND];
}

const FIGURES_ONLY = "Figures only: SQL, plans and messages are not published.";

/** What would mislead a reader who sees only the table. */
export function shortCaveats({ analysis, details, tuned }: PublicRun): string[] {
  const { targets, method } = analysis.record;
  const timed = method.rounds > 0;
  return [
    ...perTarget(analysis, shortTargetCaveats),
    ...(timed && targets.length > 1 && !method.interleaved
      ? ["The engines ran in turn, so drift can favour one."]
      : []),
    ...(timed && method.interleaved ? ["Each engine was started once, and two starts can differ by chance."] : []),
    ...(tuned ? ["Some engine settings are not the defaults."] : []),
    ...runNotes(analysis),
    ...(details ? [] : [FIGURES_ONLY]),
  ];
}

export function allCaveats({ analysis, details }: PublicRun): string[] {
  return [
    ...perTarget(analysis, problems),
    ...perTarget(analysis, (target) => targetNotes(target, analysis.record)),
    ...matrixNotes(analysis),
    ...runNotes(analysis),
    ...(details ? [] : [FIGURES_ONLY]),
  ];
}
