import type { LayoutAnalysis, TargetAnalysis } from "../analysis/analyse-run.ts";
import { formatLinkRate } from "../cluster/link-rate.ts";
import { formatBytes } from "../common/format.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import { hardwareText } from "../report/run-text.ts";
import type { ScenarioTable } from "../scenario/scenario.ts";
import { changedKeys, namesakes } from "./comparable.ts";

/** One engine of one run of layouts. */
export type EngineRun = TargetAnalysis & { record: RunRecord };

/** Null on a side that did not record it. */
export interface Change {
  name: string;
  old: string | null;
  new: string | null;
}

type Figures = Record<string, string | number | null>;

export function changes(before: Figures, after: Figures): Change[] {
  return changedKeys(before, after).map(({ name, ...value }) => ({
    name,
    old: value.old?.toString() ?? null,
    new: value.new?.toString() ?? null,
  }));
}

const isOnBothSides = (change: Change) => change.old !== null && change.new !== null;

export const changeText = (change: Change): string =>
  `${change.name}: ${change.old ?? "not recorded"} → ${change.new ?? "not recorded"}`;

export function hardwareDifference(before: Measurement, after: Measurement): string[] {
  const [a, b] = [hardwareText(before.hardware), hardwareText(after.hardware)];
  return a === b ? [] : [`The hardware differs, which alone can change the times: ${a} → ${b}.`];
}

/** What ran the queries, and how much it could do at once. */
export function engineChanges(before: EngineRun, after: EngineRun): Change[] {
  const figures = ({ target, record }: EngineRun): Figures => ({
    engine: target.engine,
    version: target.version,
    topology: target.topology,
    nodes: target.nodes,
    links: record.method.linkBitsPerSecond ? formatLinkRate(record.method.linkBitsPerSecond) : "unlimited",
    cores: record.hardware.cores,
    "buckets scanned in parallel": target.bucketSlots,
    memory: target.memoryBytes === null ? null : formatBytes(target.memoryBytes),
  });
  return changes(figures(before), figures(after)).filter(isOnBothSides);
}

/** Two kinds of engine have no settings in common. */
const sameKind = (before: EngineRun, after: EngineRun) => before.target.engine === after.target.engine;

/** A new version brings and drops many settings; only those that both ship have a default that changed. */
export function defaultChanges(before: EngineRun, after: EngineRun): Change[] {
  return sameKind(before, after) ? changes(before.target.defaults, after.target.defaults).filter(isOnBothSides) : [];
}

/** Of the settings that either side gave or read back for a layout, those that were in force with another value. */
export function settingChanges(
  before: EngineRun,
  after: EngineRun,
  [a, b]: [LayoutAnalysis, LayoutAnalysis],
): Change[] {
  if (!sameKind(before, after) || !a.variant.tables || !b.variant.tables) return [];
  const own = ({ target }: EngineRun, { variant }: LayoutAnalysis) => ({ ...target.settings, ...variant.settings });
  const [ownBefore, ownAfter] = [own(before, a), own(after, b)];
  const named = new Set(Object.keys({ ...ownBefore, ...ownAfter }));
  return changes({ ...before.target.defaults, ...ownBefore }, { ...after.target.defaults, ...ownAfter }).filter(
    ({ name }) => named.has(name),
  );
}

/** How the scenario defines a layout's tables, apart from their columns, which follow from the data. */
export function layoutChanges(before: EngineRun, after: EngineRun, layout: string): Change[] {
  const tablesOf = ({ record }: EngineRun) => record.scenario.layouts.find(({ name }) => name === layout)?.tables ?? [];
  const features = ({ name, columns: _columns, origin: _origin, ...rest }: ScenarioTable): Figures =>
    Object.fromEntries(Object.entries(rest).map(([feature, value]) => [`${name}.${feature}`, JSON.stringify(value)]));
  return namesakes(tablesOf(before), tablesOf(after))
    .flatMap(([a, b]) => changes(features(a), features(b)))
    .map((change) => ({ ...change, old: change.old ?? "none", new: change.new ?? "none" }));
}
