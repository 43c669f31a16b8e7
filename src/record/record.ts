import { z } from "zod";
import type { Scenario } from "../scenario/scenario.ts";
import { figure, measuredTarget, measurement, notes, runFile, timedCell } from "./measurement.ts";

const target = measuredTarget.extend({
  nodes: z.number(),
  sharedHost: z.boolean(),
  /** How many of a table's buckets it can work on at once. */
  bucketSlots: figure.default(null),
  /** What `SELECT 1` takes. */
  floorMs: figure.default(null),
  /** Fixed work that was timed beside its rounds, as a measure of the machine. Absent on the user's own cluster. */
  control: z.object({ workload: z.string(), samples: timedCell.shape.samples }).optional(),
  shuffles: z.boolean(),
  /** By data node: what its limited link carried when it was full, by its interface's counter. */
  linkBitsPerSecond: z.array(z.number()).min(1).optional(),
  /** Its switches and numbers as it ships them. */
  defaults: z.record(z.string(), z.string()).default({}),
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

const typedValue = z.object({ type: z.enum(["NUMBER", "DATE", "TIMESTAMP"]), text: z.string() });

/** What every variant is asked to do: here, a query. */
const task = z.object({
  name: z.string(),
  /** Whose answer counted as right; null until there is one. */
  reference: z.enum(["duckdb", "baseline"]).nullable(),
  answer: runFile.nullable(),
  /** Set when its parameters vary: the first draw, which the stored answer, the plans and the bytes are of. */
  draw: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), typedValue])).optional(),
  /** The SQL that was sent, wherever it differs from the scenario's by more than quoting. */
  sent: z.array(z.object({ target: z.string(), layouts: z.array(z.string()), sql: z.string() })).optional(),
  notes,
});

const cell = timedCell.extend({
  /** Under several clients at once: how long each burst lasted, and each of its queries. */
  bursts: z.array(z.object({ ms: z.number(), latenciesMs: z.array(z.number()) })).default([]),
  /** Files by the name that the engine's adapter gave them. */
  evidence: z.record(z.string(), runFile),
  /** Why there is no evidence. */
  probeFailure: z.string().nullable(),
  /** Sent by the data nodes' network interfaces during the probe, less their idle rate. */
  interfaceBytes: figure.default(null),
  /** Of the baseline: what the query takes on only the first rows of each table. */
  fixedMs: z.number().optional(),
});

const scenario = z.looseObject({
  name: z.string(),
  baseline: z.string(),
  queries: z.array(z.looseObject({ name: z.string() })),
  layouts: z.array(z.looseObject({ name: z.string(), expect: z.array(z.unknown()) })),
});

export const recordSchema = measurement.extend({
  scenario: z.custom<Scenario>((value) => scenario.safeParse(value).success),
  dataset: z.object({
    description: z.string(),
    fingerprint: z.string(),
    synthetic: z.boolean(),
    scale: figure,
    /** The share of the keys that was kept of the user's tables. */
    sample: z.number().optional(),
    /** The queries that join sampled tables on other columns than their sample keys. */
    offSampleKeys: z.array(z.string()).optional(),
    /** What was assumed in reading the data. */
    notes: notes.optional(),
    tables: z.array(z.object({ name: z.string(), rows: z.number(), bytes: figure })),
  }),
  targets: z.array(target),
  variants: z.array(variant),
  tasks: z.array(task),
  cells: z.array(cell),
});

/** Everything a run of layouts measured. Reports are functions of this and of the evidence files that it names. */
export type RunRecord = z.output<typeof recordSchema>;
export type TargetRecord = z.output<typeof target>;
export type VariantRecord = z.output<typeof variant>;
export type TaskRecord = z.output<typeof task>;
export type CellRecord = z.output<typeof cell>;
export type LoadedTable = z.output<typeof loadedTable>;
export type Status = NonNullable<CellRecord["status"]>;

/** Version 0.1.0 entered a sample only in the tables that it was taken of. */
export const sampleOf = ({ dataset, scenario }: RunRecord): number | undefined =>
  dataset.sample ?? scenario.layouts[0]?.tables.find(({ origin }) => origin?.sample)?.origin?.sample?.share;
