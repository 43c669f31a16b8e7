import { messageOf } from "../common/errors.ts";
import { fileFault } from "../common/file-fault.ts";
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
      error = fileFault(cause) ?? cause;
      record.failure = scrubber(machineText(cacheFolder))(messageOf(error));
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
