import { formatBytes, formatList, plural } from "../common/format.ts";
import type { Progress } from "../common/progress.ts";
import { isOnServer } from "../dataset/dataset.ts";
import type { Target } from "../engines/choose-engine.ts";
import { spaceNeeded } from "../run/capacity.ts";
import type { RunPlan } from "../run/run-plan.ts";
import { confirm } from "./confirm.ts";
import type { Context } from "./context.ts";
import type { RunOptions } from "./plan-run.ts";

export const freeSpace = ({ freeDiskBytes }: Target["room"]): string =>
  freeDiskBytes === null ? "its free space is unknown" : `${formatBytes(freeDiskBytes)} is free`;

export const afterwards = (keep = false): string => `They are ${keep ? "kept" : "dropped"} afterwards.`;

export const databasesText = (count: number, inSchemas = false): string =>
  inSchemas
    ? `${plural(count, "schema")} named layoutbench_… (inside your own database)`
    : `${plural(count, "database")} named layoutbench_…`;

/** The user's cluster may be production, so nothing is created on it unasked. */
export async function askForClusters(
  context: Context,
  plans: RunPlan[],
  targets: Target[],
  options: RunOptions,
  progress: Progress,
) {
  const userClusters = targets.filter(({ request }) => request.url);
  for (const target of userClusters) {
    for (const { scenario, dataset } of plans) {
      const { stored, unsized } = spaceNeeded(scenario.layouts, dataset, target);
      const size =
        unsized.length === 0
          ? `up to about ${formatBytes(stored)}`
          : `an unknown amount of space, as the server has no size for ${formatList(unsized)}`;
      const copy = isOnServer(dataset) ? 1 : 0;
      const made = databasesText(scenario.layouts.length + copy, isOnServer(dataset) && target.room.inSchemas);
      progress.notice(
        `On ${target.label}, ${scenario.name} will create ${made} that take ${size} (${freeSpace(target.room)}), and up to two small ones, to warm up and to time fixed costs. ${afterwards(options.keep)}`,
      );
      if (copy)
        progress.notice(
          `One of them is a temporary copy of ${dataset.identity.description}. The source is scanned in full, but never changed.`,
        );
    }
  }
  if (userClusters.length > 0) await confirm(context, "Load the data and run the queries there?", options.yes);
}
