import { leadersOf } from "../../analysis/analyse-run.ts";
import { type Projection, project } from "../../analysis/projection.ts";
import {
  lastRun,
  planChanges,
  pointsByTarget,
  type SweepAnalysis,
  type SweepPoint,
  sweepState,
  type TargetPoint,
  winnerChanges,
} from "../../analysis/sweep.ts";
import { formatList } from "../../common/format.ts";
import type { Axis } from "../../record/sweep.ts";
import {
  blocks,
  type Content,
  type Document,
  detail,
  figures,
  finding,
  links,
  list,
  problemList,
  remark,
  section,
  table,
  text,
  warning,
} from "../document.ts";
import { problems, runNotes, targetNotes } from "../notes.ts";
import { resultRows, runSummary } from "../result-rows.ts";
import { definitionTable } from "../run/layout-tables.ts";
import { aboutRun } from "../run/setup.ts";
import { CORRECTED_NOTE, scaleText, targetName } from "../run-text.ts";
import { renderTerminal } from "../terminal.ts";
import { RATIO_LEGEND, ratioFigure, ratioTable, timeFigure, timeTable } from "./figures.ts";
import { projectionSection } from "./projection.ts";
import { atPoints, planChangeTexts, pointsText, sweepConclusion, sweepConditions, sweepWarning } from "./wording.ts";

export interface SweepDocumentOptions {
  /** Where a point's own report is, from this one. */
  reportOf?(point: SweepPoint): string;
  /** The image file of the chart of the engine with this index. */
  imageOf?(index: number): string;
  /** False for points from `figuresOnly`. */
  details?: boolean;
}

export function projectionsOf(sweep: SweepAnalysis): Projection[] {
  const size = sweep.record.project;
  return size === undefined ? [] : pointsByTarget(sweep).map((points) => project(points, size));
}

/** As in "scale 1, 3 and 10". Link rates follow the size that they were measured at. */
export function sweptText(sweep: SweepAnalysis): string {
  const { axis, points } = sweep.record;
  const values = pointsText(axis, ...points.map(({ value }) => value));
  return axis === "network" ? `${scaleText(lastRun(sweep).record)}, ${values}` : values;
}

export function sweepProblems({ record, points }: SweepAnalysis): string[] {
  return atPoints(record.axis, points, ({ analysis: { targets } }) =>
    targets.flatMap((each) => problems(each).map((text) => (targets.length > 1 ? `${each.target.id}: ${text}` : text))),
  );
}

/** What holds at every point. The rest is in each point's own report. */
export function sharedNotes(points: readonly TargetPoint[]): string[] {
  const [first = [], ...others] = points.map((point) => [
    ...targetNotes(point, point.record),
    ...runNotes({ record: point.record, targets: [point] }),
  ]);
  return first.filter((note) => others.every((notes) => notes.includes(note)));
}

function overview(axis: Axis, points: TargetPoint[], problems: string[], file: string | undefined): Content {
  const { timed } = points.at(-1) as TargetPoint;
  const chart = ratioFigure(axis, points);
  return [
    finding(sweepConclusion(axis, points)),
    problemList(problems),
    figures([chart && { ...chart, file }]),
    table(ratioTable(axis, points)),
    list(planChangeTexts(axis, points), "Where a plan changes"),
    remark(timed && RATIO_LEGEND, timed && CORRECTED_NOTE, sweepConditions(axis, points)),
  ];
}

function evidence(axis: Axis, points: TargetPoint[], projection: Projection | undefined): Content {
  const { record } = points.at(-1) as TargetPoint;
  return [
    projection && projectionSection(axis, projection),
    record.tasks.map(({ name }) =>
      section(name, table(timeTable(axis, points, name)), figures([timeFigure(axis, points, name)])),
    ),
    section("Notes", list(sharedNotes(points))),
  ];
}

/** The report of a sweep: how the verdict changes, then the figures at each point. */
export function sweepDocument(sweep: SweepAnalysis, options: SweepDocumentOptions = {}): Document {
  const { reportOf, imageOf, details = true } = options;
  const { axis, command } = sweep.record;
  const { record } = lastRun(sweep);
  const projections = projectionsOf(sweep);
  const finished = pointsByTarget(sweep);
  const layouts = details && section({ title: "Layouts", detail: true }, table(definitionTable(record)));
  const [first] = finished;
  const engineSection = (points: TargetPoint[], index: number) =>
    section(
      targetName((points[0] as TargetPoint).target),
      overview(axis, points, [], imageOf?.(index)),
      evidence(axis, points, projections[index]),
    );
  const results =
    first && record.targets.length === 1
      ? [overview(axis, first, sweepProblems(sweep), imageOf?.(0)), layouts, evidence(axis, first, projections[0])]
      : [problemList(sweepProblems(sweep)), layouts, finished.map(engineSection)];
  const reports = sweep.points.flatMap((point) =>
    reportOf ? { text: pointsText(axis, point.value), href: reportOf(point) } : [],
  );
  return {
    title: `${record.scenario.name} on ${formatList(record.targets.map(targetName))}, ${sweptText(sweep)}`,
    blocks: blocks(
      detail(text(record.scenario.description)),
      warning(sweepWarning(sweep)),
      results,
      section(
        { title: "Full reports", detail: true },
        text("Each of these runs has a report of its own, with every sample, the plans and all notes."),
        links(...reports),
      ),
      aboutRun({ ...record, command }, details),
    ),
  };
}

export const terminalSweep = (sweep: SweepAnalysis): string => renderTerminal(sweepDocument(sweep));

/** What `--json` prints of a sweep: a run's keys as at the last point, the rows of all points, and `sweep`. */
export function sweepSummary(sweep: SweepAnalysis) {
  const { axis } = sweep.record;
  const last = runSummary(lastRun(sweep));
  const finished = pointsByTarget(sweep);
  const pointsOf = (id: string) => finished.find(([first]) => first?.target.id === id) ?? [];
  const projections = projectionsOf(sweep);
  return {
    ...last,
    state: sweepState(sweep).state,
    engines: last.engines.map((engine) => {
      const points = pointsOf(engine.target);
      return points.length > 0 ? { ...engine, conclusion: sweepConclusion(axis, points).join(" ") } : engine;
    }),
    results: sweep.points.flatMap(({ analysis }) => resultRows(analysis)),
    sweep: {
      axis,
      points: sweep.record.points,
      problems: sweepProblems(sweep),
      engines: last.engines.map(({ target }) => ({
        target,
        best: pointsOf(target).map((point) => ({ value: point.value, layouts: leadersOf(point) })),
        winnerChanges: winnerChanges(pointsOf(target)).changes,
        planChanges: planChanges(pointsOf(target)),
        projection: projections.find((projection) => projection.target === target) ?? null,
      })),
    },
  };
}

/** Of a run or a sweep. */
export type Summary = ReturnType<typeof runSummary> & Partial<Pick<ReturnType<typeof sweepSummary>, "sweep">>;
