import { lastRun, pointsByTarget, type SweepAnalysis, sweepState, type TargetPoint } from "../analysis/sweep.ts";
import { digest } from "../common/digest.ts";
import type { RunFolder } from "../record/run-folder.ts";
import type { SweepRecord } from "../record/sweep.ts";
import { CORRECTED_NOTE, dayOf, targetName } from "../report/run-text.ts";
import { analyseSweep } from "../report/stored-run.ts";
import { RATIO_LEGEND, ratioFigure, ratioTable } from "../report/sweep/figures.ts";
import { projectionConclusion } from "../report/sweep/projection.ts";
import { projectionsOf, sharedNotes, sweepDocument, sweepProblems, sweptText } from "../report/sweep/sweep-document.ts";
import { atPoints, planChangeTexts, sweepConclusion, sweepConditions, sweepWarning } from "../report/sweep/wording.ts";
import { facetsOf } from "./filters.ts";
import { type LayoutRun, publicLayoutRun } from "./layout-run.ts";
import type { PublicOptions, PublicRun, Summary } from "./public-run.ts";
import { shortCaveats } from "./summary.ts";

/** One for each engine. */
function sweepSummaries(sweep: SweepAnalysis, parts: LayoutRun[]): Summary[] {
  const { axis } = sweep.record;
  const { record } = lastRun(sweep);
  const projections = projectionsOf(sweep);
  const runs = sweep.points.map(({ value }, index) => ({ value, run: parts[index] as LayoutRun }));
  const caveats = atPoints(axis, runs, ({ run }) => shortCaveats(run));
  return pointsByTarget(sweep).map((points, index) => {
    const { target, timed } = points.at(-1) as TargetPoint;
    const projection = projections[index];
    const engine = record.targets.length > 1 ? ` on ${targetName(target)}` : "";
    const scenario = record.scenario.name;
    return {
      title: `${scenario}${engine} at ${sweptText(sweep)}`,
      subtitle: `${targetName(target)}, ${dayOf(record)}`,
      conclusion: [
        sweepWarning(sweep) ?? [],
        sweepConclusion(axis, points),
        projection ? projectionConclusion(axis, projection) : [],
      ]
        .flat()
        .join(" "),
      figure: ratioFigure(axis, points),
      table: ratioTable(axis, points),
      footnote: [
        ...(timed ? [RATIO_LEGEND, CORRECTED_NOTE] : []),
        ...planChangeTexts(axis, points),
        sweepConditions(axis, points),
        ...caveats,
      ],
      notes: [...sweepProblems(sweep), ...sharedNotes(points)],
      facets: points.map((point) => facetsOf({ scenario, scale: point.record.dataset.scale }, point.target)),
    };
  });
}

/** Each point is cleaned as any run is, and the sweep is made of the clean ones. */
export function publicSweep(folder: RunFolder, stored: SweepRecord, options: PublicOptions): PublicRun {
  const { points } = analyseSweep(folder, stored);
  const parts = points.map((point) => publicLayoutRun(folder.inner(point.folder), point.analysis, options));
  const last = parts.at(-1) as LayoutRun;
  const sweep: SweepAnalysis = {
    record: { ...stored, command: stored.command.map((word) => last.scrub(word)) },
    points: points.map((point, index) => ({ ...point, analysis: (parts[index] as LayoutRun).analysis })),
  };
  const idOf = (folder: string) => parts[points.findIndex((point) => point.folder === folder)]?.id;
  const { scenario, scale, details, scrub } = last;
  return {
    id: last.id.replace(/[^-]*$/, `by-${stored.axis}-${digest(parts.map(({ id }) => id))}`),
    scenario,
    scale,
    record: { ...last.record, ...sweepState(sweep) },
    details,
    scrub,
    parts,
    summaries: () => sweepSummaries(sweep, parts),
    report: () => sweepDocument(sweep, { details, reportOf: (point) => `../${idOf(point.folder)}/report.html` }),
    csv: { ...last.csv, rows: () => parts.flatMap(({ csv }) => csv.rows()) },
  };
}
