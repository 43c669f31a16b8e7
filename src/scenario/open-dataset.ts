import { GeneratorInputError, validateSpec } from "../../datagen/index.ts";
import type { Dataset } from "../dataset/dataset.ts";
import { retailDataset } from "../dataset/retail-dataset.ts";
import type { DatasetInput } from "./dataset-schema.ts";
import type { ScenarioFile } from "./scenario-file.ts";

export interface DatasetOptions {
  scale: number;
  seed: number;
  cacheFolder: string;
  /** A folder of TPC-DS files, in place of generated ones. */
  data?: string;
  signal?: AbortSignal;
}

export async function openDataset(
  file: ScenarioFile,
  { skew }: DatasetInput,
  options: DatasetOptions,
): Promise<Dataset> {
  const { scale, seed, cacheFolder } = options;
  validateSpec({ scale, seed });
  try {
    return retailDataset({ scale, seed, skew }, cacheFolder);
  } catch (error) {
    if (error instanceof GeneratorInputError) file.report(["dataset", "skew"], error.message);
    file.throwProblems();
    throw error;
  }
}
