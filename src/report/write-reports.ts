import { rmSync } from "node:fs";
import { join } from "node:path";
import type { RunAnalysis } from "../analysis/analyse-run.ts";
import { pointsByTarget, type SweepAnalysis } from "../analysis/sweep.ts";
import type { RunFolder } from "../record/run-folder.ts";
import type { SweepRecord } from "../record/sweep.ts";
import type { Document } from "./document.ts";
import { writeDocument } from "./formats.ts";
import { chartImage } from "./html/libraries.ts";
import { type ResultRow, resultRows, rowsToCsv } from "./result-rows.ts";
import { runDocument } from "./run/run-document.ts";
import { analyseFolder, analyseSweep } from "./stored-run.ts";
import { ratioFigure } from "./sweep/figures.ts";
import { projectionRows } from "./sweep/projection.ts";
import { projectionsOf, sweepDocument } from "./sweep/sweep-document.ts";
import { AXIS_NOUNS } from "./sweep/wording.ts";

const LINKS = [
  { text: "Results as CSV", href: "results.csv" },
  { text: "Run record", href: "run.json" },
];
const PROJECTION_FILE = "projection.csv";

/** The report files of any kind of run. */
export async function writeRunFiles(
  folder: RunFolder,
  rows: ResultRow[],
  documentFor: (extension: string) => Document,
): Promise<void> {
  folder.write("results.csv", rowsToCsv(rows));
  const linked = (extension: string) => {
    const document = documentFor(extension);
    return { ...document, links: [...(document.links ?? []), ...LINKS] };
  };
  await writeDocument("report", linked, (file, text) => folder.write(file, text));
}

/** Builds the reports from what the folder stores, and from nothing else. `parent` names the report one folder up. */
export async function writeReports(
  folder: RunFolder,
  analysis = analyseFolder(folder),
  parent?: string,
): Promise<RunAnalysis> {
  const document = runDocument(analysis, { read: (file) => folder.read(file) });
  await writeRunFiles(folder, resultRows(analysis), (extension) => ({
    ...document,
    links: parent ? [{ text: parent, href: `../report.${extension}` }] : [],
  }));
  return analysis;
}

/** Builds the reports of each point that has begun, and those of the whole sweep. */
export async function writeSweepReports(folder: RunFolder, record: SweepRecord): Promise<SweepAnalysis> {
  const sweep = analyseSweep(folder, record);
  const parent = `All ${AXIS_NOUNS[record.axis]}s`;
  for (const point of sweep.points) await writeReports(folder.inner(point.folder), point.analysis, parent);

  const imageOf = (index: number) => (index === 0 ? "chart.svg" : `chart-${index + 1}.svg`);
  for (const [index, points] of pointsByTarget(sweep).entries()) {
    const figure = ratioFigure(record.axis, points);
    if (figure) folder.write(imageOf(index), await chartImage(figure.chart));
  }
  const projected = projectionsOf(sweep).flatMap((projection) => projectionRows(record.axis, projection));
  if (projected.length > 0) folder.write(PROJECTION_FILE, rowsToCsv(projected));
  else rmSync(join(folder.path, PROJECTION_FILE), { force: true });

  const rows = sweep.points.flatMap(({ analysis }) => resultRows(analysis));
  await writeRunFiles(folder, rows, (extension) =>
    sweepDocument(sweep, { imageOf, reportOf: (point) => `${point.folder}/report.${extension}` }),
  );
  return sweep;
}
