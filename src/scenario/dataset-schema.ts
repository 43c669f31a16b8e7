import { z } from "zod";
import { tableOptionsSchema } from "../dataset/table-options.ts";

const text = z.string().min(1);
const paths = z.union([text, z.array(text).min(1)], "a path, a pattern or a list of them");

const sampleKey = z
  .union([text, z.array(text).min(1)], "a column or a list of them")
  .optional()
  .describe("The join key by which it is sampled; without one it is taken whole");
const share = z.number().min(0.000001).max(1);

const tableFiles = z.strictObject({
  path: paths.describe("Files, patterns or folders, relative to the scenario file"),
  key: sampleKey,
  ...tableOptionsSchema.shape,
});

const serverTable = z.strictObject({
  from: text.describe("database.table, or catalog.database.table"),
  key: sampleKey,
  columns: z.array(text).min(1).optional().describe("The columns to keep (default: all)"),
});

/** A bare value is short for `{ [key]: value }`. A union would hide which key of the long form is wrong. */
function withShortForm<Long extends z.ZodType>(key: string, short: z.ZodType, long: Long) {
  const { anyOf } = z.toJSONSchema(z.union([short, long]), { io: "input" });
  return z
    .unknown()
    .transform((given): unknown => (typeof given === "string" || Array.isArray(given) ? { [key]: given } : given))
    .pipe(long)
    .meta({ anyOf });
}

export const datasetSchema = z.strictObject({
  generator: z.literal("retail").optional(),
  skew: z.strictObject({ customer: z.number().optional(), item: z.number().optional() }).optional(),
  files: z
    .record(text.max(200), withShortForm("path", paths, tableFiles))
    .optional()
    .describe("Your own Parquet, CSV or TSV files, by table"),
  tables: z
    .record(text.max(200), withShortForm("from", text, serverTable))
    .optional()
    .describe("Tables on the cluster that --url names"),
  sample: z
    .union([share, z.array(share).min(1)], "a share such as 0.01 for 1%, or a list such as [0.01, 0.1]")
    .optional()
    .describe("The share of each table's keys to keep, such as 0.01. With a list, a run measures each"),
});

export type DatasetInput = z.output<typeof datasetSchema>;

/** What a command that measures one size takes of a list. */
export const largestSample = ({ sample }: DatasetInput): number | undefined =>
  Array.isArray(sample) ? Math.max(...sample) : sample;
