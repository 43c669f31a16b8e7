import type { AnyDataset } from "../dataset/dataset.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { RunRecord } from "../record/record.ts";
import type { Scenario } from "../scenario/scenario.ts";

export interface RunPlan {
  scenario: Scenario;
  dataset: AnyDataset;
  targets: Target[];
  /** From estimates, so they are shown and not stored. */
  warnings: string[];
  method: RunRecord["method"];
  command: string[];
  cacheFolder: string;
}
