// Tests the projection on stored sweeps: it holds back each one's largest size, and projects that from the smaller ones.
// Usage: npm run bench:held-back -- SWEEP… [--size S]… [--run RUN]… [--reach N]
// --size holds back these sizes in place of the largest. --run adds a single run, which may have fewer layouts, to the sweep of its engine and scenario.
// --reach projects only from sizes that are at least this many times smaller.
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { leadersOf } from "../src/analysis/analyse-run.ts";
import { type ProjectedFigure, type Projection, project } from "../src/analysis/projection.ts";
import { median } from "../src/analysis/statistics.ts";
import { pointsByTarget, type SweepPoint, type TargetPoint } from "../src/analysis/sweep.ts";
import { InputError } from "../src/common/errors.ts";
import { formatList } from "../src/common/format.ts";
import { groupBy } from "../src/common/group-by.ts";
import { isSweep, RunFolder } from "../src/record/run-folder.ts";
import { folded, table, text } from "../src/report/document.ts";
import { formatRatio } from "../src/report/figures.ts";
import { markdownText } from "../src/report/markdown.ts";
import { targetName } from "../src/report/run-text.ts";
import { analyseFolder, analyseSweep } from "../src/report/stored-run.ts";
import { metricOf, projectionSection } from "../src/report/sweep/projection.ts";
import { pointsText, sweepConditions } from "../src/report/sweep/wording.ts";
import { tabulate } from "../src/report/tables.ts";

const TARGET_COVERAGE = 0.8;

function pointOf(path: string): SweepPoint {
  const analysis = analyseFolder(RunFolder.open(path));
  return { value: analysis.record.dataset.scale, folder: path, analysis };
}

/** Only a layout that was measured at the held-back size can be named its winner. */
function withLayoutsOf(heldBack: TargetPoint, point: TargetPoint): TargetPoint {
  const measured = ({ name }: { name: string }) => heldBack.layouts.some((layout) => layout.name === name);
  return { ...point, layouts: point.layouts.filter(measured), ranking: point.ranking.filter(measured) };
}

function trialsOf(path: string, sizes: number[] | undefined, runs: SweepPoint[], reach: number) {
  const folder = RunFolder.open(path);
  const record = folder.readRunOrSweep();
  if (!isSweep(record) || record.axis === "network") throw new InputError(`${path} is not a sweep of sizes.`);
  const { axis } = record;
  const own = analyseSweep(folder, record);
  const scenario = own.points[0]?.analysis.record.scenario.name;
  const ofScenario = runs.filter(({ analysis }) => analysis.record.scenario.name === scenario);
  const added = pointsByTarget({ record, points: ofScenario }).flat();
  return pointsByTarget(own).flatMap((swept) => {
    const all = [...swept, ...added.filter(({ target }) => target.id === swept[0]?.target.id)];
    const held = sizes ? all.filter(({ value }) => sizes.includes(value ?? 0)) : all.slice(-1);
    return held.map((heldBack) => {
      const size = heldBack.value ?? 0;
      const smaller = swept.filter(({ value }) => value !== size && (value ?? 0) <= size / reach);
      const points = [...smaller, heldBack].map((point) => withLayoutsOf(heldBack, point));
      const name = `${basename(resolve(folder.path))}, ${targetName(heldBack.target)}, ${pointsText(axis, heldBack.value)}`;
      return { name, axis, points, heldBack, projection: project(points, size) };
    });
  });
}
type Trial = ReturnType<typeof trialsOf>[number];

/** A winner is wrong when none of the layouts that were named is among the measured leaders. */
function winnerOutcome({ projection: { contenders }, heldBack }: Trial): "none named" | "right" | "wrong" {
  if (!contenders || heldBack.ranking.every(({ name }) => contenders.includes(name))) return "none named";
  return leadersOf(heldBack).some((name) => contenders.includes(name)) ? "right" : "wrong";
}

/** A figure that is zero at every size is no test of an interval, so those are counted apart. */
function score(all: readonly ProjectedFigure[]) {
  const measured = all.filter((figure) => figure.measured !== null);
  const projected = measured.flatMap(({ estimate, measured }) =>
    estimate ? { ...estimate, measured: measured ?? 0 } : [],
  );
  const tested = projected.filter(({ high, measured }) => high > 0 || measured > 0);
  const positive = tested.filter(({ low, measured }) => low > 0 && measured > 0);
  const typical = (ratios: number[]) => (ratios.length > 0 ? formatRatio(median(ratios)) : "");
  return {
    declined: measured.length - projected.length,
    zeros: projected.length - tested.length,
    tested: tested.length,
    covered: tested.filter(({ low, high, measured }) => low <= measured && measured <= high).length,
    width: typical(positive.map(({ low, high }) => high / low)),
    error: typical(positive.map(({ value, measured }) => Math.max(value / measured, measured / value))),
  };
}

const coverageText = ({ covered, tested }: ReturnType<typeof score>): string =>
  tested > 0 ? `${covered} of ${tested} (${Math.floor((100 * covered) / tested)}%)` : "none projected";

function coverageTable(groups: [name: string, projections: Projection[]][]) {
  const rows = groups.flatMap(([name, projections]) => {
    const figures = projections.flatMap((projection) => projection.figures);
    return [...groupBy(figures, ({ metric }) => metric)].map(([metric, own]) => ({ name, metric, ...score(own) }));
  });
  return tabulate<(typeof rows)[number]>("", rows, [
    { heading: "Held back", text: ({ name }) => name },
    { heading: "Figure", text: ({ metric }) => metricOf(metric).heading },
    { heading: "Inside the interval", numeric: true, text: coverageText },
    { heading: "Declined", numeric: true, text: ({ declined }) => String(declined) },
    { heading: "Rightly zero", numeric: true, text: ({ zeros }) => String(zeros) },
    { heading: "Median high ÷ low", numeric: true, text: ({ width }) => width },
    { heading: "Median error", numeric: true, text: ({ error }) => error },
  ]);
}

const { positionals: paths, values } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", multiple: true },
    run: { type: "string", multiple: true },
    reach: { type: "string", default: "1" },
  },
});
if (paths.length === 0) throw new InputError("Give the folders of one or more sweeps.");
const runs = (values.run ?? []).map(pointOf);
const trials = paths.flatMap((path) => trialsOf(path, values.size?.map(Number), runs, Number(values.reach)));
const projections = trials.map(({ projection }) => projection);
const times = score(projections.flatMap(({ figures }) => figures).filter(({ metric }) => metric === "medianMs"));
const wrong = trials.filter((trial) => winnerOutcome(trial) === "wrong").length;
const met = times.tested > 0 && times.covered >= TARGET_COVERAGE * times.tested && wrong === 0;
const bySweep = trials.map(({ name, projection }): [string, Projection[]] => [name, [projection]]);

console.log(
  markdownText([
    text(
      `Times inside their interval: ${coverageText(times)}, with ${times.declined} declined. Wrong winners: ${wrong}.`,
      `The target of ${100 * TARGET_COVERAGE}% and no wrong winner is ${met ? "met" : "missed"}.`,
    ),
    table(coverageTable(trials.length > 1 ? [...bySweep, ["all", projections]] : bySweep)),
    table(
      tabulate("", trials, [
        { heading: "Held back", text: ({ name }) => name },
        { heading: "From", text: ({ axis, projection }) => pointsText(axis, ...projection.from) },
        { heading: "Not ruled out", text: ({ projection }) => formatList(projection.contenders ?? ["declined"]) },
        { heading: "Measured fastest", text: ({ heldBack }) => formatList(leadersOf(heldBack)) },
        { heading: "Winner", text: winnerOutcome },
      ]),
    ),
    trials.map(({ name, axis, points, projection }) =>
      folded(name, text(sweepConditions(axis, points)), projectionSection(axis, projection)),
    ),
  ]),
);
process.exitCode = met ? 0 : 1;
