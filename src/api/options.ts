import type { AdviseOptions as ParsedAdviseOptions } from "../cli/advise-options.ts";
import type { CompareOptions as ParsedCompareOptions } from "../cli/compare-command.ts";
import type { RunOptions as ParsedRunOptions } from "../cli/plan-run.ts";

/** What every call takes beside its command's options. */
export interface CallOptions {
  /** Stops the work. The call cleans up, saves what it has, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Gets each line that the command would write to standard error. */
  onProgress?(line: string): void;
  /** In place of `process.env`, as for `LAYOUTBENCH_PASSWORD` and `LAYOUTBENCH_CACHE`. */
  env?: NodeJS.ProcessEnv;
}

/** A command's options as a caller gives them: all optional, and a repeatable one as a value or a list. */
type Given<Parsed> = CallOptions & {
  [Name in Exclude<keyof Parsed, "json" | "markdown">]?: NonNullable<Parsed[Name]> extends string[]
    ? string | readonly string[]
    : Parsed[Name];
};

/** The options of `layoutbench run`, in camel case. `threshold` is a percentage. */
export type RunOptions = Given<ParsedRunOptions>;

/** The options of `layoutbench compare`, in camel case. `threshold` is a percentage. */
export type CompareOptions = Given<Omit<ParsedCompareOptions, "failOnRegression">>;

/** The options of `layoutbench advise`, in camel case. `skew` and `minEdge` are written as on the command line. */
export type AdviseOptions = Given<Omit<ParsedAdviseOptions, "skew" | "minEdge"> & { skew: string[]; minEdge: string }>;
