import type { CellChange, NoiseModel } from "../analysis/between-engines.ts";
import type { MachineShift } from "../analysis/machine-speed.ts";
import type { CellTimes } from "../analysis/timed-cells.ts";
import type { JoinStrategy, QueryFacts } from "../engines/facts.ts";
import type { Work } from "../record/extraction.ts";
import type { MeasuredTarget, Measurement } from "../record/measurement.ts";
import type { Metric, QueryMetricKey, Values } from "../report/metrics.ts";
import type { Named } from "./comparable.ts";
import type { Change } from "./conditions.ts";

/** An analysed run of any kind. */
export interface AnyRun extends Named {
  targets: { target: MeasuredTarget }[];
}

/** One engine of one run. */
export interface AnySide {
  target: MeasuredTarget;
  record: Measurement;
}

export type Pair<Item> = readonly [before: Item, after: Item];

/** What was measured of a cell beside its time. Unknown is null. */
export interface CellFigures extends Values<QueryMetricKey | "rowsPerSecond"> {
  joins?: JoinStrategy[] | null;
  work?: Work | null;
}

/** One variant doing one task: a layout on a query, or a strategy on a group. */
export interface KindCell {
  variant: string;
  task: string;
  times: CellTimes;
  figures: CellFigures;
  facts?: QueryFacts;
  /** Its answer is checked, and it is never timed. */
  onlyChecked?: boolean;
}

/** How two engines and their configurations differ. */
export interface SetUp {
  old: string;
  new: string;
  /** Whether shuffle applies to both. */
  shuffles: boolean;
  changes: Change[];
  defaults: Change[];
  layouts: { name: string; definition: Change[]; settings: Change[] }[];
}

/** What a comparison needs to know about a kind of run. All of its rules are the same for every kind. */
export interface RunKind<Side extends AnySide = AnySide> {
  name: "layouts" | "extraction";
  /** Its nouns for a variant, a task and one execution. The first two are also keys of a cell in JSON. */
  words: { variant: string; task: string; call: string };
  /** The fix for `workDifferences`. */
  sameWork: string;
  metrics: readonly Metric<QueryMetricKey | "rowsPerSecond" | keyof Work>[];
  /** What makes two runs' times measure different work. */
  workDifferences(before: Side["record"], after: Side["record"]): string[];
  /** The variants and tasks that only `record` has, each after its noun. */
  oneSided(record: Side["record"], other: Side["record"]): string[];
  cells(side: Side): KindCell[];
  setUp(pair: Pair<Side>): SetUp;
  /** Each later cell's time over the earlier's, with all cells as one family of tests. */
  compareTimes(
    cells: readonly Pair<KindCell>[],
    model: NoiseModel,
    pairs: readonly Pair<Side>[],
  ): (CellChange | undefined)[];
  /** What a reader must know about the later run. */
  warnings?(after: Side["record"]): string[];
  /** For kinds that measure their own noise. The others get the default allowance. */
  noise?: {
    model(pairs: readonly Pair<Side>[], calibration: readonly Side[] | undefined): NoiseModel;
    /** The control workload's time. */
    controlMs(side: Side): number;
    machineShift(pair: Pair<Side>): MachineShift;
    /** The log ratio between variants that are physically the same. */
    loadNoise(side: Side): number;
  };
}

export const cellName = ({ variant, task }: Pick<KindCell, "variant" | "task">): string => `${variant} on ${task}`;

/** Unlike its name, this cannot be the same for two cells. */
export const cellKey = ({ variant, task }: KindCell): string => JSON.stringify([variant, task]);
