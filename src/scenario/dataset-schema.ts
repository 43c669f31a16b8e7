import { z } from "zod";

export const datasetSchema = z.strictObject({
  generator: z.literal("retail"),
  skew: z.strictObject({ customer: z.number().optional(), item: z.number().optional() }).optional(),
});

export type DatasetInput = z.output<typeof datasetSchema>;
