// Started by `removeAtExit` with a run's id, to finish what an exiting process cannot wait for.
import { waitFor } from "../waiting.ts";
import { removeCluster } from "./leftovers.ts";
import { findRuntime } from "./runtime.ts";

const [run] = process.argv.slice(2);
if (run) {
  const { docker } = await findRuntime(process.env);
  // Repeated, because a removal that the parent had begun makes ours fail until it is over.
  const removed = () => removeCluster(docker, run).then(() => true);
  await waitFor("the cluster's removal", removed, { timeoutMs: 120_000, intervalMs: 500 });
}
