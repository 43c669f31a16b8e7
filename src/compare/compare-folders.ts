import { InputError } from "../common/errors.ts";
import { isSweep, RunFolder } from "../record/run-folder.ts";
import { sayOnce, sentenceOn } from "../report/run-text.ts";
import { pointsText } from "../report/sweep/wording.ts";
import { compareRuns, type RunComparison } from "./compare-runs.ts";
import { onlyNewFlag, onlyOldFlag } from "./flags.ts";
import { judgeGate, judgeNewRun } from "./gate.ts";
import { numbered, type OpenRun, openRun, runNames } from "./open-runs.ts";
import { type EnginePicks, sidesOf } from "./pair-engines.ts";
import { settleRuns } from "./rerun-command.ts";

export interface FolderOptions extends EnginePicks {
  threshold?: number;
  /** The folders of identical runs, to measure the allowance on. */
  calibrate?: string[];
}

interface Compared {
  comparison: RunComparison;
  /** How to settle each undecided comparison. These hold local paths. */
  advice: string[];
}

/** The folders of a sweep's runs by their labels, such as "scale 10". One that has not begun is undefined. */
type Points = Map<string, string | undefined>;

function sweepPoints(path: string): Points | undefined {
  const folder = RunFolder.open(path);
  const record = folder.readRunOrSweep();
  if (!isSweep(record)) return undefined;
  return new Map(
    record.points.map((point) => {
      const inner = folder.inner(point.folder);
      return [pointsText(record.axis, point.value), inner.hasRecord ? inner.path : undefined];
    }),
  );
}

/** `paths` and `names` are of the old run, the new one, and any to calibrate on. */
function compareSingleRuns(paths: string[], names: string[], options: FolderOptions): Compared {
  const runs = paths.map((path, index) => openRun(path, names[index] ?? ""));
  const [before, after, ...calibration] = runs as [OpenRun, OpenRun, ...OpenRun[]];
  const comparison = compareRuns(before, after, { ...options, calibration: options.calibrate && calibration });
  const undecided = comparison.outcome === "undecided";
  return { comparison, advice: undecided ? [settleRuns(comparison, before, after, options)] : [] };
}

const atLabels = (text: string, points: { label: string }[]): string =>
  `At ${points.map(({ label }) => label).join(", ")}: ${text}`;

/** Compares each point that both sweeps have, and checks those that only the new one has. The worst outcome counts. */
function compareSweeps(sweeps: Points[], paths: string[], names: string[], options: FolderOptions): Compared {
  const [olds, news] = sweeps as [Points, Points];
  const [oldName, newName] = names as [string, string];
  const labels = [...news.keys()].filter((label) => olds.get(label) && news.get(label));
  if (labels.length === 0) {
    throw new InputError(
      `${paths[0]} and ${paths[1]} have no size or link rate in common. Repeat one with the other's list.`,
    );
  }
  const shared = labels.map((label) => {
    const runs = sweeps.map((points, index) => {
      const path = points.get(label);
      if (path) return path;
      throw new InputError(`${paths[index]} has no run at ${label}. Calibrate on runs with the same list.`);
    });
    const { comparison, advice } = compareSingleRuns(runs, names, options);
    return { label, comparison, advice, failures: comparison.failures };
  });
  const added = [...news].flatMap(([label, path]) => {
    if (!path || labels.includes(label)) return [];
    const run = openRun(path, newName);
    return { label, ...judgeNewRun(run, sidesOf(run, options.newEngine)) };
  });

  const unreached = [...news.keys()].filter((label) => !news.get(label));
  const failures = [
    ...sayOnce([...shared, ...added], (point) => point.failures, atLabels),
    ...sentenceOn(unreached, (list) => `${newName} stopped before ${list}.`),
  ];
  const lost = [...olds.keys()].filter((label) => olds.get(label) && !news.get(label));
  const doubts = [
    ...onlyOldFlag(oldName, lost),
    ...added.flatMap((point) => point.doubts.map((text) => atLabels(text, [point]))),
  ];
  const comparisons = shared.map(({ comparison }) => comparison);
  const outcomes = comparisons.map(({ outcome }) => outcome);
  const addedLabels = added.map(({ label }) => label);
  return {
    advice: shared.flatMap(({ advice }) => advice),
    comparison: {
      ...(comparisons.at(-1) as RunComparison),
      ...judgeGate(outcomes, failures, doubts),
      flags: [
        ...sayOnce(shared, ({ comparison }) => comparison.flags, atLabels),
        ...onlyNewFlag(newName, addedLabels),
        ...doubts,
      ],
      leastSlowdownShown: Math.max(...comparisons.map(({ leastSlowdownShown }) => leastSlowdownShown)),
      engines: shared.flatMap(({ label, comparison: { engines, allowance } }) =>
        engines.map((each) => ({ ...each, point: label, allowance })),
      ),
    },
  };
}

/** What changed between two stored runs, or two sweeps. */
export function compareFolders(oldPath: string, newPath: string, options: FolderOptions = {}): Compared {
  const given = [{ path: oldPath, role: "old" }, { path: newPath, role: "new" }, ...numbered(options.calibrate ?? [])];
  const [paths, names] = [given.map(({ path }) => path), runNames(given)];
  const sweeps = paths.flatMap((path) => sweepPoints(path) ?? []);
  return sweeps.length === paths.length
    ? compareSweeps(sweeps, paths, names, options)
    : compareSingleRuns(paths, names, options);
}
