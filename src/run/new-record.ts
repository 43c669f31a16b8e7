import { arch, availableParallelism, cpus, type } from "node:os";
import { usableMemoryBytes } from "../cluster/machine.ts";
import { TOOL_VERSION } from "../common/tool-version.ts";
import { FORMAT_VERSION, type RunRecord } from "../record/record.ts";

export function describeHardware(): RunRecord["hardware"] {
  const cpu = cpus()[0]?.model.trim();
  return {
    cpu: cpu && cpu !== "unknown" ? cpu : null,
    cores: availableParallelism(),
    memoryBytes: usableMemoryBytes(),
    os: `${type()} ${arch()}`,
    node: process.versions.node,
  };
}

export function newRecord(start: Pick<RunRecord, "command" | "scenario" | "dataset" | "method">): RunRecord {
  return {
    formatVersion: FORMAT_VERSION,
    toolVersion: TOOL_VERSION,
    state: "running",
    failure: null,
    startedAt: new Date().toISOString(),
    finishedAt: null,
    resumes: 0,
    hardware: describeHardware(),
    ...start,
    targets: [],
    variants: [],
    tasks: start.scenario.queries.map(({ name }) => ({ name, reference: null, answer: null, notes: [] })),
    cells: [],
  };
}
