import { z } from "zod";
import { messageOf } from "../../common/errors.ts";
import { sumOf } from "../../common/lists.ts";
import type { Evidence } from "../engine.ts";
import { type Operator, operatorsOf, type QueryFacts, SHUFFLE_KINDS, sumKnown, unknownFacts } from "../facts.ts";
import { broadcastBytes } from "./broadcasts.ts";
import { countMetric, pairWithGraph, shuffleWriters } from "./metrics.ts";
import { toOperators } from "./operators.ts";
import { parsePlan, planNodes } from "./plan-text.ts";
import { isWhole, type Profile, profileSchema, type StageData, stagesThatRan } from "./profile.ts";

const tasksOf = (stage: StageData) => stage.numCompleteTasks + stage.numFailedTasks + stage.numKilledTasks;
const cpuMsOf = (stage: StageData) => stage.executorCpuTime / 1e6;

function wholeProfile(evidence: Evidence): Profile | undefined {
  try {
    const profile = profileSchema.parse(JSON.parse(evidence["profile.json"] ?? ""));
    return isWhole(profile) ? profile : undefined;
  } catch {
    return undefined;
  }
}

/** Through exchanges of every kind, since a load shuffles only for its layout's sake. */
export function writtenShuffleBytes(evidence: Evidence): number | null {
  const profile = wholeProfile(evidence);
  return profile ? sumOf(stagesThatRan(profile), (stage) => stage.shuffleWriteBytes) : null;
}

interface PlanReading {
  operators: Operator[];
  /** The stages whose shuffle is known to be of one kind or another, with whether it counts. */
  counted: Map<StageData, boolean>;
  gap?: string;
}

function readPlan(text: string, profile: Profile | undefined): PlanReading {
  try {
    const root = parsePlan(text);
    const graphNodes = profile && pairWithGraph(root, profile.execution);
    const writers = profile && shuffleWriters(profile.execution, stagesThatRan(profile));
    const measured = new Map(
      planNodes(root).map((planNode) => {
        const node = graphNodes?.get(planNode);
        return [planNode.id, { node, writer: node && writers?.get(node) }];
      }),
    );
    const operators = toOperators(root, ({ id }) => measured.get(id) ?? {});
    const counted = new Map<StageData, boolean>();
    for (const operator of operators) {
      const writer = measured.get(operator.id)?.writer;
      // A top-N or a limit gathers rows through a shuffle of its own.
      const kind = operator.kind === "exchange" ? operator.distribution : "gather";
      if (writer && kind !== "other") counted.set(writer, SHUFFLE_KINDS.includes(kind));
    }
    return { operators, counted };
  } catch (error) {
    return { operators: [], counted: new Map(), gap: `The plan could not be read: ${messageOf(error)}.` };
  }
}

/** `tables.json` is there when a table is stored under another name than its own. */
function withRealNames(operators: Operator[], tables = "{}"): Operator[] {
  try {
    const names = new Map(Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(tables))));
    return operators.map((each) =>
      each.kind === "scan" ? { ...each, table: names.get(each.table ?? "") ?? each.table } : each,
    );
  } catch {
    return operators;
  }
}

export function readEvidence(evidence: Evidence): QueryFacts {
  const profile = wholeProfile(evidence);
  const { counted, gap, ...plan } = readPlan(evidence["plan.txt"] ?? "", profile);
  const operators = withRealNames(plan.operators, evidence["tables.json"]);
  const gaps = gap ? [gap] : [];
  if (!profile) {
    const unknown = unknownFacts(
      evidence["no-profile.txt"]?.trim() || "The profile is missing, cut short or unreadable.",
    );
    return { ...unknown, operators, gaps: [...gaps, ...unknown.gaps] };
  }

  const ran = stagesThatRan(profile);
  const shuffled = (stage: StageData, figure: number) => {
    if (figure === 0 || counted.get(stage) === false) return 0;
    return counted.has(stage) ? figure : null;
  };
  const stages = ran.map((stage) => ({
    name: `stage ${stage.stageId}${stage.attemptId > 0 ? `.${stage.attemptId}` : ""}`,
    tasks: tasksOf(stage),
    cpuMs: cpuMsOf(stage),
    rowsScanned: stage.inputRecords,
    shuffleBytes: shuffled(stage, stage.shuffleWriteBytes),
    shuffleRows: shuffled(stage, stage.shuffleWriteRecords),
  }));

  const unexplained = stages.some(({ shuffleBytes }) => shuffleBytes === null);
  const unmeasured = operatorsOf({ operators }, "exchange").some(
    ({ distribution, bytes }) => SHUFFLE_KINDS.includes(distribution) && bytes === null,
  );
  if (!gap && unexplained) {
    gaps.push("A stage wrote a shuffle that is not in the final plan, as when Spark drops a join with an empty side.");
  } else if (unmeasured) gaps.push("The profile has no figures for one of the plan's exchanges.");
  const shuffleKnown = gaps.length === 0;

  // Stages count the scans that adaptive execution later dropped from the plan, but also what range() makes up.
  const ranges = profile.execution.nodes.filter(({ nodeName }) => nodeName === "Range");
  const generated = sumKnown(ranges.map((node) => countMetric(node, "number of output rows")));
  if (generated === null) gaps.push("The profile does not tell rows read from rows that range() made.");

  return {
    operators,
    stages,
    shuffleBytes: shuffleKnown ? sumKnown(stages.map((stage) => stage.shuffleBytes)) : null,
    shuffleRows: shuffleKnown ? sumKnown(stages.map((stage) => stage.shuffleRows)) : null,
    broadcastBytes: gap ? null : broadcastBytes(evidence, operators),
    networkBytes: sumOf(ran, (stage) => stage.shuffleRemoteBytesRead),
    rowsScanned: generated === null ? null : Math.max(0, sumOf(ran, (stage) => stage.inputRecords) - generated),
    tasks: sumOf(ran, tasksOf),
    cpuMs: sumOf(ran, cpuMsOf),
    peakMemoryBytes: null,
    spillBytes: sumOf(ran, (stage) => stage.diskBytesSpilled),
    complete: gaps.length === 0,
    gaps,
  };
}
