import { messageOf } from "../common/errors.ts";
import { fileFault } from "../common/file-fault.ts";
import type { Progress } from "../common/progress.ts";
import { machineText, scrubber } from "../common/scrub.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunStore } from "../record/run-folder.ts";
import type { ControlWorkload } from "./control.ts";
import type { Timing } from "./rounds.ts";
import type { Clock } from "./stopwatch.ts";

export interface RunEnvironment {
  store: RunStore;
  progress: Progress;
  signal: AbortSignal;
  control?: Pick<ControlWorkload, "time">;
  now?: Clock;
}

/** A run of any kind, while it is under way. */
export interface RunContext<Run extends Measurement = Measurement> extends Omit<RunEnvironment, "now"> {
  record: Run;
  timing: Timing;
  /** This machine's paths and name, which nothing stored may hold. */
  privateText: ReadonlyMap<string, string>;
}

/** Does a run's work, and saves how it ended. An error that ended the whole run comes back beside the record. */
export async function runAndRecord<Run extends Measurement>(
  record: Run,
  { store, progress, signal, control, now }: RunEnvironment,
  cacheFolder: string,
  work: (run: RunContext<Run>) => Promise<void>,
): Promise<{ record: Run; error?: unknown }> {
  const timing = { method: record.method, now, save: () => store.save(record) };
  const privateText = machineText(cacheFolder);
  let error: unknown;
  try {
    await work({ record, store, progress, signal, control, timing, privateText });
    record.state = record.targets.some(({ failure }) => failure) ? "failed" : "complete";
  } catch (cause) {
    record.state = signal.aborted ? "interrupted" : "failed";
    if (!signal.aborted) {
      error = fileFault(cause) ?? cause;
      record.failure = scrubber(privateText)(messageOf(error));
    }
  }
  record.finishedAt = new Date().toISOString();
  try {
    store.save(record);
  } catch (cause) {
    // The last save that worked stands, and can be resumed.
    record.state = "failed";
    error ??= cause;
  }
  return { record, error };
}
