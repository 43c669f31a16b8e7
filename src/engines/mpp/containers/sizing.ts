import { MORE_MEMORY } from "../../../cluster/containers/causes.ts";
import type { Runtime } from "../../../cluster/containers/runtime.ts";
import { Unavailable } from "../../../common/errors.ts";
import { formatBytes, plural } from "../../../common/format.ts";
import type { EngineRequest } from "../../engine.ts";
import type { Recipe, Role } from "./recipe.ts";

export const MIB = 2 ** 20;
/** Coarse, so that runs on one machine get the same sizes although other containers' memory drifts. */
const STEP_MIB = 128;
/** The FE only plans queries and holds metadata. */
const MOST_FRONT_END_MIB = 4096;

/** In MiB. */
export interface Sizing {
  share: Record<Role, number>;
  frontEndHeap: number;
  backEndLimit: number;
}

const inSteps = (mib: number) => Math.floor(mib / STEP_MIB) * STEP_MIB;

/** Divides the runtime's spare memory among the containers, or says what would fit. */
export function sizeCluster(
  { name, title, memory }: Recipe,
  { nodes, version }: Pick<EngineRequest, "nodes" | "version">,
  runtime: Pick<Runtime, "name" | "memoryBytes" | "spareMemoryBytes">,
): Sizing {
  const { leastShare: least } = memory;
  const spare = runtime.spareMemoryBytes / MIB;
  const needed = least.fe + nodes * least.be;
  if (spare < needed) {
    const fitting = Math.floor((spare - least.fe) / least.be);
    const command = `layoutbench run --engine ${version ? `${name}@${version}` : name} --nodes ${fitting}`;
    const smaller = fitting === 1 ? `${command} (one node shuffles nothing over the network)` : command;
    throw new Unavailable(
      `${title} with ${plural(nodes, "BE")} needs ${formatBytes(needed * MIB)} of memory. ${runtime.name} has ${formatBytes(runtime.memoryBytes)}, of which the system and running containers leave ${formatBytes(runtime.spareMemoryBytes)}.`,
      `${MORE_MEMORY}, stop other containers, or run: ${fitting > 0 ? smaller : "layoutbench run --engine duckdb"}`,
      fitting > 0 ? fitting : undefined,
    );
  }
  const fe = least.fe + inSteps(Math.min((spare - needed) / (nodes + 1), MOST_FRONT_END_MIB - least.fe));
  const be = inSteps((spare - fe) / nodes);
  return { share: { fe, be }, frontEndHeap: memory.frontEndHeap(fe), backEndLimit: memory.backEndLimit(be) };
}
