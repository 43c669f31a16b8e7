import { messageOf } from "../common/errors.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunStore } from "../record/run-folder.ts";
import { machineText, scrubber } from "../record/scrub.ts";

/** Does a run's work, and saves how it ended. An error that ended the whole run comes back beside the record. */
export async function seeThrough<Run extends Measurement>(
  record: Run,
  { store, signal, cacheFolder }: { store: RunStore; signal: AbortSignal; cacheFolder: string },
  work: () => Promise<void>,
): Promise<{ record: Run; error?: unknown }> {
  let error: unknown;
  try {
    await work();
    record.state = record.targets.some(({ failure }) => failure) ? "failed" : "complete";
  } catch (cause) {
    record.state = signal.aborted ? "interrupted" : "failed";
    if (!signal.aborted) {
      error = cause;
      record.failure = scrubber(machineText(cacheFolder))(messageOf(cause));
    }
  }
  record.finishedAt = new Date().toISOString();
  store.save(record);
  return { record, error };
}
