import { arch, availableParallelism, cpus, type } from "node:os";
import { usableMemoryBytes } from "../cluster/machine.ts";
import { TOOL_VERSION } from "../common/tool-version.ts";
import { FORMAT_VERSION, type Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";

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

/** How the record of any run begins. */
export function newMeasurement(): Omit<Measurement, "command" | "method" | "targets" | "cells"> {
  return {
    formatVersion: FORMAT_VERSION,
    toolVersion: TOOL_VERSION,
    state: "running",
    failure: null,
    startedAt: new Date().toISOString(),
    finishedAt: null,
    resumes: 0,
    hardware: describeHardware(),
  };
}

export function newRecord(start: Pick<RunRecord, "command" | "scenario" | "dataset" | "method">): RunRecord {
  return {
    ...newMeasurement(),
    ...start,
    targets: [],
    variants: [],
    tasks: start.scenario.queries.map(({ name }) => ({ name, reference: null, answer: null, notes: [] })),
    cells: [],
  };
}
