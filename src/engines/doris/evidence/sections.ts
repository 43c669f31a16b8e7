import { sumKnown } from "../../facts.ts";
import {
  type Counters,
  type ProfileFragment,
  type ProfileOperator,
  profileLines,
  readCounters,
  readFragments,
} from "../../mpp/evidence/profile-text.ts";
import { refuseSeveral } from "../../mpp/evidence/reading.ts";
import { parseCount } from "../../mpp/evidence/units.ts";
import { type PlannerNode, plannerTree } from "./planner-tree.ts";

export interface Section {
  fragments: ProfileFragment[];
  garbled: boolean;
  /** Whether the heading that follows it is there. */
  closed: boolean;
}

/** `merged` sums each pipeline's tasks and `detail` lists them, so the two are never added together. */
export interface Sections {
  summary: Counters;
  merged: Section;
  detail: Section;
  planner: PlannerNode[];
}

const MERGED = /^MergedProfile ?:?$/;
const DETAIL = /^(DetailProfile ?\(|Execution Profile )[\da-f]+-[\da-f]+/;
const AFTER_DETAIL = /^(LoadChannels|Appendix):/;
const operator = /^([A-Z_]+_OPERATOR) ?\(/;

function section(lines: string[], start: number, ends: RegExp, pipeline: RegExp): Section {
  const rest = start < 0 ? [] : lines.slice(start + 1);
  const end = rest.findIndex((line) => ends.test(line));
  const own = end < 0 ? rest : rest.slice(0, end);
  return { ...readFragments(own, { pipeline, pipelineCounter: "TaskCpuTime", operator }), closed: end >= 0 };
}

/** The tree is drawn with `+--` and `|--`, whose column gives the depth. */
function plannerOf(text: string): PlannerNode[] {
  const branches = [...text.matchAll(/^([| ]*)[+|]--(Physical.*)/gm)];
  return plannerTree(branches.map(([, indent = "", line = ""]) => [indent.length, line] as const));
}

export function readSections(text: string): Sections {
  const lines = profileLines(text);
  if (lines.filter((line) => line.startsWith("- Profile ID:")).length > 1) refuseSeveral("profile");
  // The last such headings, as the statement's own text comes earlier and may hold anything.
  const merged = lines.findLastIndex((line) => MERGED.test(line));
  const detail = lines.findLastIndex((line) => DETAIL.test(line));
  return {
    summary: readCounters(lines.slice(0, Math.min(...[merged, detail, lines.length].filter((at) => at >= 0)))),
    merged: section(lines, merged, DETAIL, /^Pipeline\b/),
    detail: section(lines, detail, AFTER_DETAIL, /^PipelineX?Task\b/),
    planner: plannerOf(text),
  };
}

export const isSender = ({ name }: ProfileOperator) => name === "DATA_STREAM_SINK_OPERATOR";
export const isReceiver = ({ name }: ProfileOperator) => name === "EXCHANGE_OPERATOR";
export const isScan = ({ name }: ProfileOperator) => name.endsWith("SCAN_OPERATOR");

/** The plan node that it belongs to. A sender belongs to the exchange that it feeds. */
export const nodeIdOf = (each: ProfileOperator): string =>
  (isSender(each) ? /de?st_id=(\d+)/ : /\(id=(-?\d+)/).exec(each.heading)?.[1] ?? "";

/** The rows that a scan says it read from storage. A table's `RowsRead` has been through the storage's filters already. */
export function statedRowsOf(scan: ProfileOperator): number | null {
  const keys = ["ScanRows", scan.name.startsWith("OLAP") ? "RawRowsRead" : "RowsRead"];
  return parseCount(keys.map((key) => counterOf(scan, key)).find(Boolean));
}

/** Each row that is read from a table is handed on by the storage, or dropped by a filter or as deleted. */
const ROW_OUTCOMES = [
  "RowsRead",
  "RowsVectorPredFiltered",
  "RowsShortCircuitPredFiltered",
  "RowsExprPredFiltered",
  "RowsDelFiltered",
];

/**
 * Since December 2025, Doris collects a scanner's counters before its last turn on a thread has ended. That turn's rows
 * then count twice in `ScanRows`, so it is held to the rows that are accounted for.
 */
export function scannedRowsOf(scan: ProfileOperator): number | null {
  const stated = statedRowsOf(scan);
  const accounted = sumKnown(ROW_OUTCOMES.map((key) => parseCount(counterOf(scan, key))));
  return stated === null || accounted === null ? stated : Math.min(stated, accounted);
}

/** A merged counter reads `sum 4, avg 2, max 3, min 1`, and a task's is plain. */
export function counterOf({ counters }: ProfileOperator, key: string, part: "sum" | "max" = "sum"): string | undefined {
  const value = counters.get(key);
  if (value === undefined || !/^(sum|avg) /.test(value)) return value;
  const parts = value.split(", ").slice(0, -1);
  return parts
    .find((each) => each.startsWith(`${part} `))
    ?.slice(4)
    .trim();
}
