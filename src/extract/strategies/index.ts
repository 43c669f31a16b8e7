import { dimensionReduction } from "./dimension-reduction.ts";
import { horizontalSlicing, verticalSlicing } from "./fixed-slicing.ts";
import { fullScan } from "./full-scan.ts";
import type { Strategy } from "./strategy.ts";

export { Connections } from "./connections.ts";
export { plainSelect } from "./plain-select.ts";
export type { Counters, FetchContext, Strategy, Tuning } from "./strategy.ts";

/** The three baselines, then dimension reduction. All four are compared with `plainSelect`. */
export const STRATEGIES: readonly Strategy[] = [fullScan, horizontalSlicing, verticalSlicing, dimensionReduction];
