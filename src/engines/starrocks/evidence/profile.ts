import { groupBy } from "../../../common/group-by.ts";
import { type Operator, SHUFFLE_KINDS, sumKnown } from "../../facts.ts";
import {
  type Counters,
  CUT_SHORT,
  operatorsIn,
  type Pipeline,
  type ProfileFragment,
  profileLines,
  readCounters,
  readFragments,
  sumOver,
  unfinished,
  unreported,
} from "../../mpp/evidence/profile-text.ts";
import { type ProfileReading, refuseSeveral } from "../../mpp/evidence/reading.ts";
import { statedEngine } from "../../mpp/evidence/stated-engine.ts";
import {
  bytesOf,
  countOf,
  isScan,
  isSender,
  msOf,
  type NodeReport,
  nodeIdOf,
  nodeReport,
  traffic,
} from "./counters.ts";
import { isJsonProfile, jsonProfileText } from "./json-profile.ts";
import { profileOperators } from "./profile-graph.ts";

const SYNTAX = {
  pipeline: /^Pipeline \(id=\d+\):/,
  pipelineCounter: "ActiveTime",
  operator: /^(\w+) \((?:pseudo_)?plan_node_id=-?\d+\)/,
};

/** Bytes are printed to four digits or more, and the senders of one exchange are rounded apart. */
const ROUNDING = 1.002;

export const isProfile = (text: string): boolean =>
  isJsonProfile(text) ||
  (statedEngine(text) !== "Doris" &&
    /^ *- Query ID:/m.test(text) &&
    /^ *- (StarRocks Version|Query State):/m.test(text));

const driversOf = ({ counters }: Pipeline) => countOf(counters, "TotalDegreeOfParallelism");

/** `QueryCumulativeCpuTime` will not do: each instance reports its node's running total, and these are added up. */
function cpuMsOf(pipeline: Pipeline): number | null {
  const [averageMs, drivers] = [msOf(pipeline.counters, "ActiveTime"), driversOf(pipeline)];
  return averageMs === null || drivers === null ? null : averageMs * drivers;
}

/** `QuerySpillBytes` is added up in the same way, so it is right only when it is zero. */
function spillOf(execution: Counters, fragments: ProfileFragment[]): number | null {
  if (bytesOf(execution, "QuerySpillBytes") === 0) return 0;
  const spillers = operatorsIn(fragments).filter(({ counters }) => counters.has("BytesFlush"));
  return sumOver(spillers, ({ counters }) => bytesOf(counters, "BytesFlush")) || null;
}

/** A profile has no closing line, so the end of its last fragment is checked. Every fragment has a pipeline 0. */
function endsEarly({ pipelines }: ProfileFragment): boolean {
  const operators = pipelines.at(-1)?.operators ?? [];
  const last = operators.at(-1);
  if (!last || operators.length < 2 || !pipelines.some(({ heading }) => heading.includes("(id=0)"))) return true;
  return isScan(last) && !last.counters.has("RawRowsRead") && !last.counters.has("TabletCount");
}

/** Two fragments have run together when a pipeline's id comes twice. */
const repeatsPipeline = ({ pipelines }: ProfileFragment) =>
  new Set(pipelines.map(({ heading }) => heading)).size < pipelines.length;

function isUnaccounted(operator: Operator, report: NodeReport): boolean {
  if (operator.kind === "scan") return report.scans.length === 0;
  if (operator.kind !== "exchange") return false;
  const [rows, bytes] = [traffic(report, "rows"), traffic(report, "sent")];
  if (report.senders.length === 0 || rows.sent === null || bytes.sent === null) return true;
  // More arrived than was sent: a sender is missing, or its report is an interim one.
  if (SHUFFLE_KINDS.includes(operator.distribution) && (rows.received ?? 0) > rows.sent) return true;
  return (bytes.received ?? 0) > bytes.sent * ROUNDING;
}

export function readProfile(text: string): ProfileReading {
  const lines = profileLines(isJsonProfile(text) ? jsonProfileText(text) : text);
  if (lines.filter((line) => line.startsWith("- Query ID:")).length > 1) refuseSeveral("profile");
  // The last such heading, as the statement's own text comes earlier and may hold anything.
  const start = lines.findLastIndex((line) => /^Execution(:| Profile )/.test(line));
  const summary = readCounters(start < 0 ? lines : lines.slice(0, start));
  const body = start < 0 ? [] : lines.slice(start);
  const execution = readCounters(body.slice(0, Math.max(0, body.indexOf("Fragment 0:"))));
  const { fragments, garbled } = readFragments(body, SYNTAX);

  const reports = groupBy(operatorsIn(fragments), nodeIdOf);
  const reportOf = (id: string) => nodeReport(reports.get(id));
  const operators = profileOperators(execution.get("Topology"), reportOf);
  const missing = fragments.filter(({ counters }) => counters.has("MissingInstanceIds"));

  /** What spoils every fragment's figures. */
  function overallFault(): string | undefined {
    const state = summary.get("Query State");
    const last = fragments.at(-1);
    if (state !== undefined && state !== "Finished") return unfinished(state);
    if (body.some((line) => line.startsWith("PipelineDriver "))) {
      return "The profile lists every pipeline driver separately. Take it again with pipeline_profile_level = 1.";
    }
    if (!state || !last || garbled || fragments.some(repeatsPipeline)) return CUT_SHORT;
    if (operators.length === 0) return "The profile has no readable Topology to check it against.";
    if (!missing.includes(last) && endsEarly(last)) return CUT_SHORT;
    if (fragments.some((each) => each.pipelines.length === 0 && !missing.includes(each))) return CUT_SHORT;
    return undefined;
  }
  const fault = overallFault();
  const doubtful = new Set(operators.filter((each) => isUnaccounted(each, reportOf(each.id))).map(({ id }) => id));
  const lacking = missing.length > 0 ? unreported(missing.map(({ number }) => number)) : undefined;
  const unexplained = doubtful.size > 0 ? `${CUT_SHORT.slice(0, -1)}, or a node's last report is missing.` : undefined;
  const spoiled = fault !== undefined || (unexplained !== undefined && lacking === undefined);

  return {
    version: summary.get("StarRocks Version") ?? null,
    totalMs: msOf(summary, "Total"),
    operators,
    fragments: fragments.map((fragment) => {
      const own = operatorsIn([fragment]);
      const sends = own.filter(isSender).map(nodeIdOf);
      return {
        name: `fragment ${fragment.number}`,
        scans: own.filter(isScan).map(nodeIdOf),
        sends,
        reported: !spoiled && !missing.includes(fragment) && !sends.some((id) => doubtful.has(id)),
        tasks: sumKnown(fragment.pipelines.map(driversOf)),
        cpuMs: sumKnown(fragment.pipelines.map(cpuMsOf)),
      };
    }),
    peakMemoryBytes: bytesOf(execution, "QueryPeakMemoryUsagePerNode") ?? bytesOf(execution, "QueryPeakMemoryUsage"),
    spillBytes: spillOf(execution, fragments),
    faults: [fault ?? lacking ?? unexplained].filter((each) => each !== undefined),
    gaps: {},
  };
}
