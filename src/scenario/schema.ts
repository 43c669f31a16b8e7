import { z } from "zod";
import { engineNames } from "../engines/registry.ts";
import { CAUSES } from "./causes.ts";
import { datasetSchema } from "./dataset-schema.ts";

export const MAX_BUCKETS = 1024;

const UNIT_POWERS = "BKMGT";
const name = z.string().min(1).max(200);
const perEngine = <T extends z.ZodType>(value: T) =>
  Object.fromEntries(engineNames().map((engine) => [engine, value.optional()]));

const columnList = z
  .union([name, z.array(name).min(1)], "a column or a list of columns, such as [ss_item_sk]")
  .transform((columns) => [columns].flat());

const bucketCount = z.union([z.int().min(1).max(MAX_BUCKETS), z.literal("auto")]);

const byteSize = z
  .union(
    [z.int().positive(), z.string().regex(/^\d+(\.\d+)? ?([KMGT]i?)?B$/i, "a size such as 1GiB or 256MB")],
    "a size such as 1GiB or 256MB",
  )
  .transform((size) => {
    if (typeof size === "number") return size;
    const unit = size.match(/[a-z]/i)?.[0].toUpperCase() ?? "B";
    return Math.round(Number.parseFloat(size) * 1024 ** UNIT_POWERS.indexOf(unit));
  });

const timeBound = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d( ([01]\d|2[0-3]):[0-5]\d:[0-5]\d)?$/, "a date written as YYYY-MM-DD")
  .refine((bound) => z.iso.date().safeParse(bound.slice(0, 10)).success, "a date written as YYYY-MM-DD");

const partition = z.strictObject({
  column: name,
  by: z
    .enum(["hour", "day", "week", "month", "quarter", "year", "value"])
    .optional()
    .describe("One partition per calendar unit, or per value"),
  alsoBy: columnList.optional().describe("With by: value, further partition columns"),
  bounds: z
    .array(z.union([z.int(), timeBound], "a whole number or a date as YYYY-MM-DD"))
    .min(1)
    .optional()
    .describe("Ascending, exclusive upper bounds"),
});

const table = z.strictObject({
  definition: z
    .string()
    .min(1)
    .optional()
    .describe("A file with a CREATE TABLE of StarRocks or Doris, for its types, key model, indexes and compression"),
  hash: columnList.optional().describe("The bucket key"),
  buckets: z
    .union(
      [bucketCount, z.array(bucketCount).min(1)],
      `a whole number from 1 to ${MAX_BUCKETS}, auto, or a list of these`,
    )
    .optional()
    .describe("Buckets per partition; random without hash; a list gives one layout each"),
  bucketSize: byteSize.optional().describe("Random buckets grow in number past this size"),
  colocate: name.optional().describe("Tables of one group keep equal buckets on the same node"),
  partition: partition.optional(),
  sort: columnList.optional(),
  primaryKey: columnList.optional(),
  replicas: z.int().min(1).max(16).default(1),
  columns: z
    .record(name, z.string().min(1))
    .default({})
    .describe("Columns added or replaced at load, as SQL expressions"),
});

const scalar = z.union([z.string(), z.number(), z.boolean()], "a text, a number, true or false");

// The parts that name engines are built at each use, since an engine may have been registered since.
const settings = () => z.strictObject(perEngine(z.record(name, scalar)));

const checks = {
  shuffle: z.boolean().nullable().optional().describe("Whether rows move to be joined or grouped"),
  maxScanned: z.number().min(0).nullable().optional().describe("Rows scanned, as a share of the baseline's"),
  join: z
    .enum(["colocate", "bucket-shuffle", "shuffle", "broadcast", "coordinator"])
    .nullable()
    .optional()
    .describe("The strategy of every join"),
  cause: z.enum(CAUSES).nullable().optional().describe("A reason that the report must give for unused buckets"),
  maxOverMean: z.number().min(1).nullable().optional().describe("The rows of the fullest bucket divided by the mean"),
};

const layout = () =>
  z.strictObject({
    description: z.string().default(""),
    engines: z
      .array(z.enum(engineNames()))
      .min(1)
      .optional()
      .describe("Other engines report the layout as unsupported"),
    tables: z.record(name, table.nullable()).default({}),
    settings: settings().default({}),
    expect: z.record(name, z.strictObject({ ...checks, ...perEngine(z.strictObject(checks)) })).default({}),
  });

const text = { sql: z.string().optional(), file: z.string().optional().describe("Relative to the scenario file") };

const query = () =>
  z.strictObject({
    ...text,
    description: z.string().default(""),
    parameters: z
      .record(
        name,
        z.union(
          [
            scalar,
            z.strictObject({ from: z.string().max(500).describe("TABLE.COLUMN, whose values are drawn by frequency") }),
            z.strictObject({ values: z.array(scalar).min(1).describe("Drawn in turn, in a random order") }),
            z.strictObject({ fromScale: z.record(z.string(), scalar) }),
          ],
          "a text, a number, true, false, { from: TABLE.COLUMN }, { values: [1, 2] } or { fromScale: { 0: 50, 10: 100 } }, without any NULL",
        ),
      )
      .default({})
      .describe("Values for {{name}} in the SQL"),
    variants: z
      .array(z.strictObject({ ...text, engine: z.enum(engineNames()).optional(), layout: name.optional() }))
      .default([]),
    reference: z.enum(["duckdb", "baseline"]).default("duckdb").describe("Whose answer counts as right"),
  });

export const scenarioSchema = () =>
  z
    .strictObject({
      description: z.string().default(""),
      dataset: datasetSchema.default({ generator: "retail" }),
      queries: z.record(name, query()),
      baseline: name.optional().describe("Default: the first layout"),
      settings: settings().default({}).describe("Engine settings for every layout"),
      layouts: z.record(name, layout().nullable()),
    })
    .meta({ title: "layoutbench scenario" });

export type ScenarioInput = z.output<ReturnType<typeof scenarioSchema>>;
export type LayoutInput = z.output<ReturnType<typeof layout>>;
export type TableInput = z.output<typeof table>;
export type QueryInput = z.output<ReturnType<typeof query>>;

export const EMPTY_LAYOUT: LayoutInput = layout().parse({});
export const EMPTY_TABLE: TableInput = table.parse({});

/** For editors; published as `scenarios/schema.json`. */
export function scenarioJsonSchema(): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(scenarioSchema(), { io: "input" });
}
