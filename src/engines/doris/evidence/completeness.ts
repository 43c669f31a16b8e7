import { groupBy } from "../../../common/group-by.ts";
import { sum } from "../../../common/lists.ts";
import {
  type Counters,
  CUT_SHORT,
  operatorsIn,
  type Pipeline,
  type ProfileFragment,
  unfinished,
  unreported,
} from "../../mpp/evidence/profile-text.ts";
import { parseCount } from "../../mpp/evidence/units.ts";
import { counterOf, isReceiver, isScan, isSender, nodeIdOf, type Section, type Sections } from "./sections.ts";

/** Address and port, since BEs may share a machine. A merged pipeline has none. */
const hostOf = ({ heading }: Pipeline) => /host=([^)]*)/.exec(heading)?.[1] ?? "";
export const tasksOf = ({ heading }: Pipeline): number => Number(/instance_num=(\d+)/.exec(heading)?.[1] ?? 1);

/** What each BE reported of a fragment. Its widest pipeline has a task for each instance. */
function reportsOf({ pipelines }: ProfileFragment): { host: string; instances: number }[] {
  return [...groupBy(pipelines, hostOf)].map(([host, tasks]) => {
    const widths = [...groupBy(tasks, ({ heading }) => heading).values()].map((same) => sum(same.map(tasksOf)));
    return { host, instances: widths.reduce((a, b) => Math.max(a, b), 0) };
  });
}

export const instancesOf = (fragment: ProfileFragment): number =>
  sum(reportsOf(fragment).map((each) => each.instances));

/** Hosts are not matched by name, as the summary and the detail may know one by different addresses. */
function hasEveryReport(summary: Counters, fragments: ProfileFragment[], isMerged: boolean): boolean {
  const expected = (summary.get("Instances Num Per BE") ?? "").split(",").map((each) => Number(each.split(":").at(-1)));
  const reports = fragments.flatMap(reportsOf);
  // A fragment may run fewer tasks than it has instances. If every BE has reported each, none is missing.
  if (sum(expected) > 0 && reports.length === fragments.length * expected.length) return true;
  if (isMerged) return sum(fragments.map(instancesOf)) === sum(expected);
  const hosts = [...groupBy(reports, ({ host }) => host).values()];
  const matches = (counts: number[]) => counts.toSorted().join() === expected.toSorted().join();
  // Some builds count a BE's fragments there, and not its instances.
  return matches(hosts.map((own) => sum(own.map((each) => each.instances)))) || matches(hosts.map((own) => own.length));
}

/** How many pipelines feed these is not printed. */
const ANY_NUMBER_OF_INPUTS = /UNION|SET_|INTERSECT|EXCEPT|MULTI_CAST/;

/**
 * No heading closes a merged section that stands alone. It is whole if its last fragment ends in a scan, and has the
 * pipeline that each of its joins and sources reads from.
 */
function endsWhole({ fragments }: Section): boolean {
  const pipelines = fragments.at(-1)?.pipelines ?? [];
  const operators = operatorsIn(fragments.slice(-1));
  const last = operators.at(-1);
  if (!last || !isScan(last) || operators.some(({ name }) => ANY_NUMBER_OF_INPUTS.test(name))) return false;
  if (["RowsProduced", "ScanRows"].every((key) => parseCount(counterOf(last, key)) === null)) return false;

  const sinks = pipelines.slice(1).flatMap((pipeline) => pipeline.operators.slice(0, 1));
  const fed = new Set(sinks.map(nodeIdOf));
  const sources = pipelines.flatMap((pipeline) => pipeline.operators.slice(-1));
  const joins = operators.filter(({ name }) => name.includes("JOIN"));
  return [...sources, ...joins].every((each) => isScan(each) || isReceiver(each) || fed.has(nodeIdOf(each)));
}

/** Only the upper-case states, from 4.0, are kept up to date. Before that `Blocked` is only the last wait. */
const isRunning = ({ counters }: Pipeline) => /^(INITED|RUNNABLE|BLOCKED)$/.test(counters.get("TaskState") ?? "");

/** A sink below another kind of operator begins the next pipeline, whose heading is lost. */
const runsOn = ({ operators }: Pipeline) => {
  const isSink = operators.map(({ name }) => name.endsWith("_SINK_OPERATOR"));
  return isSink.some((sink, at) => sink && isSink[at - 1] === false);
};

/** The detail is checked against the merged sums. Those have only their form: from a sink down to a source. */
function lacksAnEnd({ operators: [sink, ...rest] }: Pipeline): boolean {
  return !sink?.name.includes("SINK") || /^$|JOIN|STREAMING/.test(rest.at(-1)?.name ?? "");
}

/**
 * Why the figures of `section` are not final. BEs report after the query has returned, a fragment at a time,
 * and nothing marks a report as missing. So the instances that are there are counted against the summary.
 */
export function faultOf({ summary, merged }: Sections, section: Section): string | undefined {
  const state = summary.get("Task State");
  if (state !== undefined && state !== "OK" && state !== "EOF") return unfinished(state);
  if (summary.get("Is Cached") === "Yes") return "The answer came from the SQL cache, so nothing ran.";
  const { fragments, garbled, closed } = section;
  if (!state || garbled || fragments.length === 0) return CUT_SHORT;
  const isBroken = (pipeline: Pipeline) => runsOn(pipeline) || (section === merged && lacksAnEnd(pipeline));
  if (fragments.some(({ pipelines }) => pipelines.some(isBroken))) return CUT_SHORT;
  if (!closed && !(section === merged && endsWhole(section))) return CUT_SHORT;

  const waiting = fragments.filter(({ pipelines }) => pipelines.length === 0 || pipelines.some(isRunning));
  if (waiting.length > 0) return unreported(waiting.map(({ number }) => number));
  const operators = operatorsIn(fragments);
  const fed = new Set(operators.filter(isSender).map(nodeIdOf));
  const received = new Set(operators.filter(isReceiver).map(nodeIdOf));
  if (fed.size !== received.size || [...received].some((id) => !fed.has(id))) return CUT_SHORT;
  if (hasEveryReport(summary, fragments, section === merged)) return undefined;
  return "The instances that have reported are not all that its summary lists, so totals would be too low.";
}
