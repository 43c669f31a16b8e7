import { z } from "zod";
import type { Scenario } from "../scenario/scenario.ts";

export const FORMAT_VERSION = 1;

const notes = z.array(z.string());
const figure = z.number().nullable();
/** Relative to the run folder, and never outside it. */
const runFile = z.string().regex(/^([\w-][\w.-]*\/)*[\w-][\w.-]*$/);

const target = z.object({
  /** Unique in the run, and its name in reports. */
  id: z.string(),
  engine: z.string(),
  /** Null when it never started. */
  version: z.string().nullable(),
  topology: z.string().nullable(),
  nodes: z.number(),
  sharedHost: z.boolean(),
  memoryBytes: figure.default(null),
  /** How many of a table's buckets it can work on at once. */
  bucketSlots: figure.default(null),
  /** What `SELECT 1` takes. */
  floorMs: figure.default(null),
  shuffles: z.boolean(),
  /** Given with `--engine`, for every layout. */
  settings: z.record(z.string(), z.string()).default({}),
  /** Its switches and numbers as it ships them. */
  defaults: z.record(z.string(), z.string()).default({}),
  notes,
  failure: z.string().nullable(),
  /** Nothing is left for a resume to do. */
  done: z.boolean().default(false),
});

const loadedTable = z.object({
  name: z.string(),
  rows: figure.default(null),
  groupStable: z.boolean().nullable().default(null),
  loadMs: z.number(),
  loadShuffleBytes: figure,
  bytes: figure,
  definition: z.string().nullable(),
  buckets: figure,
  bucketRows: z.array(z.number()).nullable(),
  tablets: z.array(z.object({ node: z.number(), rows: z.number(), bytes: z.number() })).nullable(),
});

/** One layout on one target. */
const variant = z.object({
  target: z.string(),
  name: z.string(),
  /** Equal for variants of a target that are physically the same. */
  physical: z.string(),
  ddl: runFile,
  adaptations: notes,
  notes,
  settings: z.record(z.string(), z.string()),
  /** Null until every table is loaded and checked. */
  tables: z.array(loadedTable).nullable(),
});

/** What every variant is asked to do: here, a query. */
const task = z.object({
  name: z.string(),
  /** Whose answer counted as right; null until there is one. */
  reference: z.enum(["duckdb", "baseline"]).nullable(),
  answer: runFile.nullable(),
  notes,
});

const cell = z.object({
  target: z.string(),
  variant: z.string(),
  task: z.string(),
  /** Null until its answer has been checked. */
  status: z.enum(["ok", "wrong-answer", "error", "timeout", "unsupported"]).nullable(),
  reason: z.string().nullable(),
  samples: z.array(z.object({ round: z.number(), ms: z.number().positive() })),
  /** Under several clients at once: how long each burst lasted, and each of its queries. */
  bursts: z.array(z.object({ ms: z.number(), latenciesMs: z.array(z.number()) })).default([]),
  /** Files by the name that the engine's adapter gave them. */
  evidence: z.record(z.string(), runFile),
  /** Why there is no evidence. */
  probeFailure: z.string().nullable(),
  /** Sent by the data nodes' network interfaces during the probe, less their idle rate. */
  interfaceBytes: figure.default(null),
});

const scenario = z.looseObject({
  name: z.string(),
  baseline: z.string(),
  queries: z.array(z.looseObject({ name: z.string() })),
  layouts: z.array(z.looseObject({ name: z.string(), expect: z.array(z.unknown()) })),
});

export const recordSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  toolVersion: z.string(),
  /** The arguments of `layoutbench` that repeat the run. */
  command: z.array(z.string()),
  /** A run that was killed outright stays `running`. */
  state: z.enum(["running", "complete", "interrupted", "failed"]),
  failure: z.string().nullable(),
  startedAt: z.string(),
  finishedAt: z.string().nullable(),
  resumes: z.number().default(0),
  scenario: z.custom<Scenario>((value) => scenario.safeParse(value).success),
  dataset: z.object({
    description: z.string(),
    fingerprint: z.string(),
    synthetic: z.boolean(),
    scale: figure,
    tables: z.array(z.object({ name: z.string(), rows: z.number(), bytes: figure })),
  }),
  hardware: z.object({
    cpu: z.string().nullable(),
    cores: z.number(),
    memoryBytes: z.number(),
    os: z.string(),
    node: z.string(),
  }),
  method: z.object({
    rounds: z.number(),
    warmupRounds: z.number(),
    concurrency: figure.default(null),
    /** Whether all targets were up together, and shared their rounds. */
    interleaved: z.boolean().default(false),
    seed: z.number(),
    timeoutMs: z.number(),
  }),
  targets: z.array(target),
  variants: z.array(variant),
  tasks: z.array(task),
  cells: z.array(cell),
});

/** Everything a run measured. Reports are functions of this and of the evidence files that it names. */
export type RunRecord = z.output<typeof recordSchema>;
export type TargetRecord = z.output<typeof target>;
export type VariantRecord = z.output<typeof variant>;
export type TaskRecord = z.output<typeof task>;
export type CellRecord = z.output<typeof cell>;
export type LoadedTable = z.output<typeof loadedTable>;
export type Status = NonNullable<CellRecord["status"]>;
