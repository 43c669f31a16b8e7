import type { AnyDataset } from "../dataset/dataset.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { Layout } from "../scenario/scenario.ts";
import { spaceNeeded } from "./capacity.ts";
import { supportedLayouts } from "./layout-design.ts";

/** The rest is for the system and the harness. */
const MEMORY_SHARE = 0.8;

/** Whether several engines can be up at once, with all their layouts in the page cache, and so share their rounds. */
export function fitTogether(targets: readonly Target[], layouts: readonly Layout[], dataset: AnyDataset): boolean {
  const here = targets.filter(({ request }) => !request.url);
  if (targets.length < 2 || here.length < 2) return targets.length > 1;
  let memory = 0;
  let disk = 0;
  for (const target of here) {
    const { stored, peak } = spaceNeeded(supportedLayouts(target, layouts), dataset, target);
    // An engine that does not say has sized itself to take all there is.
    memory += (target.room.footprintBytes ?? Number.POSITIVE_INFINITY) + stored;
    disk += peak;
  }
  return here.every(
    ({ room }) => memory <= MEMORY_SHARE * (room.memoryBytes ?? 0) && disk <= (room.freeDiskBytes ?? disk),
  );
}
