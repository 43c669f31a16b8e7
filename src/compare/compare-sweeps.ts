import { join } from "node:path";
import { InputError } from "../common/errors.ts";
import { unique } from "../common/lists.ts";
import { isSweep, RunFolder } from "../record/run-folder.ts";
import { sentenceOn } from "../report/run-text.ts";
import { pointsText } from "../report/sweep/wording.ts";
import type { RunComparison } from "./compare-runs.ts";
import { worstOutcome } from "./gate.ts";

/** The points of two sweeps, matched by their values. */
export interface MatchedPoints {
  /** Each with the folders of its runs, in the order of the sweeps. */
  shared: { label: string; paths: string[] }[];
  onlyOld: string[];
  onlyNew: string[];
  /** Those that the later sweep was to have, and has not begun. */
  unreached: string[];
}

function sweepPoints(path: string) {
  const folder = RunFolder.open(path);
  const record = folder.readRunOrSweep();
  if (!isSweep(record)) return undefined;
  return record.points.map(({ value, folder: name }) => ({
    label: pointsText(record.axis, value),
    path: join(folder.path, name),
    begun: folder.inner(name).hasRecord,
  }));
}

/** Takes the earlier sweep, the later one, and any to calibrate on. Undefined unless all are sweeps. */
export function matchPoints(paths: readonly string[]): MatchedPoints | undefined {
  const sweeps = [];
  for (const path of paths) {
    const points = sweepPoints(path);
    if (!points) return undefined;
    sweeps.push(points);
  }
  const begun = sweeps.map(
    (points) => new Map(points.filter(({ begun }) => begun).map((each) => [each.label, each.path])),
  );
  const [olds = [], news = []] = begun.map((points) => [...points.keys()]);
  const labels = olds.filter((label) => news.includes(label));
  if (labels.length === 0) {
    throw new InputError(
      `${paths[0]} and ${paths[1]} have no size or link rate in common. Repeat one with the other's list.`,
    );
  }
  const pathsAt = (label: string) =>
    begun.map((points, index) => {
      const path = points.get(label);
      if (!path)
        throw new InputError(`${paths[index]} has no run at ${label}. Calibrate on sweeps with the same list.`);
      return path;
    });
  return {
    shared: labels.map((label) => ({ label, paths: pathsAt(label) })),
    onlyOld: olds.filter((label) => !labels.includes(label)),
    onlyNew: news.filter((label) => !labels.includes(label)),
    unreached: (sweeps[1] ?? []).filter(({ begun }) => !begun).map(({ label }) => label),
  };
}

/** One comparison from those of the shared points, with the worst of their outcomes. */
export function joinComparisons(
  { shared, onlyOld, onlyNew, unreached }: MatchedPoints,
  comparisons: readonly RunComparison[],
): RunComparison {
  const last = comparisons.at(-1) as RunComparison;
  const labelled = (texts: (comparison: RunComparison) => string[]) =>
    unique(comparisons.flatMap(texts)).map((text) => {
      const labels = shared.filter((_, index) => texts(comparisons[index] as RunComparison).includes(text));
      return `At ${labels.map(({ label }) => label).join(", ")}: ${text}`;
    });
  const failures = [
    ...labelled((each) => each.failures),
    ...sentenceOn(unreached, (list) => `${last.new} stopped before ${list}.`),
  ];
  const outcomes = comparisons.map(({ outcome }) => outcome);
  return {
    ...last,
    outcome: worstOutcome(onlyOld.length + failures.length > 0 ? [...outcomes, "not shown safe"] : outcomes),
    passesGate: failures.length === 0 && comparisons.every(({ passesGate }) => passesGate),
    failures,
    flags: [
      ...labelled((each) => each.flags),
      ...sentenceOn(onlyOld, (list) => `Only in ${last.old}, so not shown safe: ${list}.`),
      ...sentenceOn(onlyNew, (list) => `Only in ${last.new}, so not compared: ${list}.`),
    ],
    leastSlowdownShown: Math.max(...comparisons.map(({ leastSlowdownShown }) => leastSlowdownShown)),
    engines: comparisons.flatMap(({ engines, allowance }, index) =>
      engines.map((each) => ({ ...each, point: shared[index]?.label, allowance })),
    ),
  };
}
