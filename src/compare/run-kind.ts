import type { Pair } from "../analysis/between-engines.ts";
import type { LayoutTimes } from "../analysis/identical-layouts.ts";
import type { CellTimes } from "../analysis/query-times.ts";
import type { JoinStrategy, QueryFacts } from "../engines/facts.ts";
import type { Work } from "../record/extraction.ts";
import type { MeasuredTarget, Measurement } from "../record/measurement.ts";
import type { Metric, QueryMetricKey, Values } from "../report/metrics.ts";
import type { Change } from "./conditions.ts";

/** An analysed run of any kind, under the name by which the user gave it. */
export interface AnyRun {
  name: string;
  record: Measurement;
  targets: { target: MeasuredTarget }[];
}

/** One engine of one run. */
export interface AnySide {
  target: MeasuredTarget;
  record: Measurement;
}

/** What was measured of a cell beside its time. Unknown is null. */
export interface CellFigures extends Values<QueryMetricKey | "rowsPerSecond"> {
  joins?: JoinStrategy[] | null;
  work?: Work | null;
}

/** One layout on one query. In a run of `extract`, a strategy is the layout and a group is the query. */
export interface KindCell extends CellTimes, LayoutTimes {
  layout: string;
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
  /** What a reader must know about the later run. */
  warnings?(after: Side["record"]): string[];
}

export const cellName = ({ variant, task }: { variant: string; task: string }): string => `${variant} on ${task}`;

/** Unlike its name, this cannot be the same for two cells. */
export const cellKey = ({ layout, query }: KindCell): string => JSON.stringify([layout, query]);
