import {
  CUT_SHORT,
  groupBy,
  operatorsIn,
  type Pipeline,
  type ProfileFragment,
  unfinished,
  unreported,
} from "../../mpp/evidence/profile-text.ts";
import { parseCount } from "../../mpp/evidence/units.ts";
import { isReceiver, isScan, isSender, nodeIdOf, type Section, type Sections, counterOf } from "./sections.ts";

/** Address and port, since back ends may share a machine. A merged pipeline has none. */
const hostOf = ({ heading }: Pipeline) => /host=(.*?\))/.exec(heading)?.[1] ?? "";
export const tasksOf = ({ heading }: Pipeline): number => Number(/instance_num=(\d+)/.exec(heading)?.[1] ?? 1);

/** On each back end, a fragment's widest pipeline has a task for each of its instances. */
export function instancesOf({ pipelines }: ProfileFragment): number {
  const widths = (tasks: Pipeline[]) =>
    [...groupBy(tasks, ({ heading }) => heading).values()].map((same) => same.reduce((n, task) => n + tasksOf(task), 0));
  return [...groupBy(pipelines, hostOf).values()].reduce(
    (sum, tasks) => sum + widths(tasks).reduce((a, b) => Math.max(a, b), 0),
    0,
  );
}

/** With nothing after it, a merged section is known to be whole only if its last fragment ends in its only scan. */
function endsInScan({ fragments }: Section): boolean {
  const operators = operatorsIn(fragments.slice(-1));
  const last = operators.at(-1);
  const branches = operators.some(({ name }) => /JOIN|UNION|SET_|INTERSECT|EXCEPT|MULTI_CAST/.test(name));
  return last !== undefined && isScan(last) && !branches && parseCount(counterOf(last, "ScanRows")) !== null;
}

const isRunning = ({ counters }: Pipeline) => /^(init|runnable|running|blocked)/i.test(counters.get("TaskState") ?? "");

/**
 * Why the figures of `section` are not final. Back ends report after the query has returned, each a fragment at a
 * time, and nothing marks a report as missing. So the instances that are there are counted against the summary.
 */
export function faultOf({ summary, merged }: Sections, section: Section): string | undefined {
  const state = summary.get("Task State");
  if (state !== undefined && state !== "OK" && state !== "EOF") return unfinished(state);
  if (summary.get("Is Cached") === "Yes") return "The answer came from the SQL cache, so nothing ran.";
  const { fragments, garbled, closed } = section;
  if (!state || garbled || fragments.length === 0) return CUT_SHORT;
  if (!closed && !(section === merged && endsInScan(section))) return CUT_SHORT;

  const waiting = fragments.filter(({ pipelines }) => pipelines.length === 0 || pipelines.some(isRunning));
  if (waiting.length > 0) return unreported(waiting.map(({ number }) => number));
  const operators = operatorsIn(fragments);
  const fed = new Set(operators.filter(isSender).map(nodeIdOf));
  const received = new Set(operators.filter(isReceiver).map(nodeIdOf));
  if (fed.size !== received.size || [...received].some((id) => !fed.has(id))) return CUT_SHORT;

  const expected = parseCount(summary.get("Total Instances Num"));
  if (!expected) return "The profile does not say how many instances ran, so it may lack some.";
  const counted = fragments.reduce((sum, fragment) => sum + instancesOf(fragment), 0);
  // A fragment may run fewer tasks than it has instances. If every back end has reported it, none is missing.
  const backEnds = summary.get("Instances Num Per BE")?.split(",").length;
  const heardAll = fragments.every(({ pipelines }) => groupBy(pipelines, hostOf).size === backEnds);
  if (counted >= expected || heardAll) return undefined;
  return `Only ${counted} of ${expected} instances have reported, so totals would be too low.`;
}
