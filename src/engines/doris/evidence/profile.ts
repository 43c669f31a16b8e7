import { InputError } from "../../../common/errors.ts";
import { groupBy } from "../../../common/group-by.ts";
import { type Operator, sumKnown } from "../../facts.ts";
import {
  CUT_SHORT,
  operatorsIn,
  type ProfileFragment,
  type ProfileOperator,
  sumOver,
} from "../../mpp/evidence/profile-text.ts";
import type { ProfileReading } from "../../mpp/evidence/reading.ts";
import { statedEngine } from "../../mpp/evidence/stated-engine.ts";
import { parseBytes, parseCount, parseMs } from "../../mpp/evidence/units.ts";
import { faultOf, tasksOf } from "./completeness.ts";
import { profileOperators } from "./profile-graph.ts";
import {
  counterOf,
  isReceiver,
  isScan,
  isSender,
  nodeIdOf,
  readSections,
  type Section,
  scannedRowsOf,
  statedRowsOf,
} from "./sections.ts";

const NO_DETAIL = "The profile has only its merged section. Bytes and CPU time are in the detail section after it.";
const LOW_LEVEL = "The profile has no byte or CPU counters. From Doris 4.0, SET profile_level = 2 before the query.";
const LOST_SCAN_TIME = "This version of Doris leaves the end of each scan out of its CPU time.";

export function isProfile(text: string): boolean {
  const stated = statedEngine(text);
  if (stated !== undefined) return stated === "Doris";
  if (/^ *(- Profile ID:|MergedProfile|DetailProfile ?\()/m.test(text)) return true;
  return /^ *Execution Profile [\da-f]+-/m.test(text) && text.includes("_OPERATOR");
}

/** Doris 2.1 changed the operators and their counters. A development build calls itself 0.0.0. */
function refuseOldVersion(stated = ""): void {
  const [version] = /\d+\.\d+\.\d+/.exec(stated) ?? [];
  if (version === undefined || version === "0.0.0" || !/^([01]\.|2\.0\.)/.test(version)) return;
  throw new InputError(
    `It is a profile of Doris ${version}, which is too old: profiles are read from Doris 2.1 on. Inspect the query's EXPLAIN instead.`,
  );
}

/** The figures of one section, by plan node. */
function figuresOf({ fragments }: Section) {
  const reports = groupBy(operatorsIn(fragments), nodeIdOf);
  const sum = (id: string, role: typeof isScan, figure: (each: ProfileOperator) => number | null) =>
    sumOver(reports.get(id)?.filter(role) ?? [], figure);
  return {
    sentRows: (id: string) => sum(id, isSender, (each) => parseCount(counterOf(each, "InputRows"))),
    receivedRows: (id: string) => sum(id, isReceiver, (each) => parseCount(counterOf(each, "RowsProduced"))),
    // The result sink has a `BytesSent` too, which is the answer on its way to the client.
    sentBytes: (id: string, key: string) => sum(id, isSender, (each) => parseBytes(counterOf(each, key))),
    scannedRows: (id: string) => sum(id, isScan, scannedRowsOf),
    statedRows: (id: string) => sum(id, isScan, statedRowsOf),
    /** The slowest task of each of its parts, such as a join's build and probe. */
    timeMs(id: string) {
      const parts = groupBy(reports.get(id) ?? [], ({ name }) => name);
      parts.delete("RESULT_SINK_OPERATOR");
      return sumOver([...parts.values()], (tasks) =>
        tasks.reduce((ms, task) => Math.max(ms, parseMs(counterOf(task, "ExecTime", "max")) ?? 0), 0),
      );
    },
  };
}

type Figures = ReturnType<typeof figuresOf>;

function measure(operator: Operator, figures: Figures): void {
  const { id } = operator;
  const timeMs = figures.timeMs(id);
  if (timeMs !== null) operator.timeMs = timeMs;
  if (operator.kind === "scan") operator.rows = figures.scannedRows(id);
  if (operator.kind !== "exchange") return;
  operator.rows = figures.sentRows(id);
  operator.networkBytes = figures.sentBytes(id, "BytesSent");
  operator.bytes = sumKnown([operator.networkBytes, figures.sentBytes(id, "LocalBytesSent")]);
}

/** Only operators that can spill have spill counters. */
function spillOf({ fragments }: Section): number | null {
  const operators = operatorsIn(fragments);
  if (!operators.some(({ counters }) => [...counters.keys()].some((key) => key.startsWith("Spill")))) return 0;
  const writers = operators.filter(({ counters }) => counters.has("SpillWriteFileBytes"));
  return sumOver(writers, (each) => parseBytes(counterOf(each, "SpillWriteFileBytes")));
}

/** The turn of a scanner whose rows count twice is missing from `ScannerCpuTime`, which is 0 if that was its only turn. */
function losesScanTime(scan: ProfileOperator): boolean {
  const rows = scannedRowsOf(scan) ?? 0;
  return (statedRowsOf(scan) ?? 0) > rows || (rows > 0 && parseMs(scan.counters.get("ScannerCpuTime")) === 0);
}

/** Scanners run in threads of their own, outside any task. Where one scan gives their time, all must. */
function cpuMsOf(fragment: ProfileFragment, scannersTimed: boolean): number | null {
  const scans = scannersTimed ? operatorsIn([fragment]).filter(isScan) : [];
  return sumKnown([
    sumOver(fragment.pipelines, ({ counters }) => parseMs(counters.get("TaskCpuTime"))),
    ...scans.map(({ counters }) => parseMs(counters.get("ScannerCpuTime"))),
  ]);
}

export function readProfile(text: string): ProfileReading {
  const sections = readSections(text);
  const { summary, merged, detail } = sections;
  refuseOldVersion(summary.get("Doris Version"));
  const section = detail.fragments.length > 0 || merged.fragments.length === 0 ? detail : merged;
  const [figures, sums] = [figuresOf(section), figuresOf(merged)];
  const sectionFault = faultOf(sections, section);
  const operators = profileOperators(
    sections,
    ({ id }) => !sectionFault && (figures.receivedRows(id) ?? 0) > (figures.sentRows(id) ?? Number.POSITIVE_INFINITY),
  );
  for (const operator of operators) measure(operator, figures);

  // The merged section sums the same tasks, so it shows when the detail has lost some.
  const lostTasks = operators.some(({ id }) =>
    (["sentRows", "statedRows"] as const).some((figure) => (sums[figure](id) ?? 0) > (figures[figure](id) ?? 0)),
  );
  const fault = sectionFault ?? (lostTasks ? CUT_SHORT : undefined);
  const timed = section.fragments.some(({ pipelines }) =>
    pipelines.some(({ counters }) => counters.has("TaskCpuTime")),
  );
  const scannersTimed = operatorsIn(section.fragments).some(({ counters }) => counters.has("ScannerCpuTime"));
  const lostScanTime = operatorsIn(section.fragments).filter(isScan).some(losesScanTime);

  return {
    version: summary.get("Doris Version") ?? null,
    totalMs: parseMs(summary.get("Total")),
    operators,
    fragments: section.fragments.map((fragment) => {
      const idsOf = (role: typeof isScan) => [...new Set(operatorsIn([fragment]).filter(role).map(nodeIdOf))];
      return {
        name: `fragment ${fragment.number}`,
        scans: idsOf(isScan),
        sends: idsOf(isSender),
        reported: fault === undefined,
        tasks: sumOver(fragment.pipelines, tasksOf),
        cpuMs: lostScanTime ? null : cpuMsOf(fragment, scannersTimed),
      };
    }),
    peakMemoryBytes: null,
    spillBytes: section === detail ? spillOf(detail) : null,
    faults: [fault, section === merged ? NO_DETAIL : undefined].filter((each) => each !== undefined),
    gaps: {
      ...(lostScanTime && { cpuMs: LOST_SCAN_TIME }),
      ...(timed ? {} : { networkBytes: LOW_LEVEL, shuffleBytes: LOW_LEVEL, cpuMs: LOW_LEVEL }),
      peakMemoryBytes: "Doris profiles give peak memory for each operator, not for a query.",
    },
  };
}
