import { z } from "zod";

/** The parts of Spark's REST answers that are stored. Parsing drops the rest, stack traces included. */
const count = z.number().nonnegative();

export const executionSchema = z.object({
  status: z.string(),
  runningJobIds: z.array(count),
  successJobIds: z.array(count),
  failedJobIds: z.array(count),
  nodes: z.array(
    z.object({
      nodeId: count,
      nodeName: z.string(),
      metrics: z.array(z.object({ name: z.string(), value: z.string() })),
    }),
  ),
  edges: z.array(z.object({ fromId: count, toId: count })),
});

export const jobSchema = z.object({
  jobId: count,
  status: z.string(),
  stageIds: z.array(count),
  numCompletedStages: count,
});

export const stageSchema = z.object({
  stageId: count,
  attemptId: count,
  status: z.string(),
  numActiveTasks: count,
  numCompleteTasks: count,
  numFailedTasks: count,
  numKilledTasks: count,
  executorCpuTime: count,
  inputBytes: count,
  inputRecords: count,
  diskBytesSpilled: count,
  shuffleReadBytes: count,
  shuffleRemoteBytesRead: count,
  shuffleWriteBytes: count,
  shuffleWriteRecords: count,
});

export const profileSchema = z.object({
  execution: executionSchema,
  jobs: z.array(jobSchema),
  stages: z.array(stageSchema),
});

export type Profile = z.infer<typeof profileSchema>;
export type Execution = Profile["execution"];
export type ExecutionNode = Execution["nodes"][number];
export type StageData = Profile["stages"][number];

export function jobIdsOf({ runningJobIds, successJobIds, failedJobIds }: Execution): number[] {
  return [...runningJobIds, ...successJobIds, ...failedJobIds].sort((a, b) => a - b);
}

/** Each attempt that ran, once, however many jobs list it. */
export function stagesThatRan({ stages }: Profile): StageData[] {
  const ran = stages.filter(({ status }) => status !== "SKIPPED" && status !== "PENDING");
  return [...new Map(ran.map((stage) => [`${stage.stageId}.${stage.attemptId}`, stage])).values()];
}

/** Whether Spark's listeners had reported on all of the query. Skipped stages may be missing: Spark evicts them first. */
export function isWhole(profile: Profile): boolean {
  const stages = stagesThatRan(profile);
  const reported = (id: number) => {
    const job = profile.jobs.find(({ jobId }) => jobId === id);
    const completed = stages.filter(({ stageId, status }) => status === "COMPLETE" && job?.stageIds.includes(stageId));
    return job !== undefined && job.status !== "RUNNING" && completed.length >= job.numCompletedStages;
  };
  return (
    profile.execution.status !== "RUNNING" &&
    jobIdsOf(profile.execution).every(reported) &&
    stages.every(({ status }) => status !== "ACTIVE")
  );
}
