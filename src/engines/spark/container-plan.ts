import { MORE_MEMORY } from "../../cluster/containers/causes.ts";
import { chooseImages } from "../../cluster/containers/images.ts";
import { findRuntime, type Runtime } from "../../cluster/containers/runtime.ts";
import { Unavailable } from "../../common/errors.ts";
import { formatBytes, plural } from "../../common/format.ts";
import type { EngineRequest } from "../engine.ts";
import { type Sizing, sizeContainers, standaloneMemory } from "./sizing.ts";
import { DEFAULT_VERSION, requireRecent, requireVersionSyntax } from "./versions.ts";

/** The image has no tags for a line, so a line stands for the release of it that has been tried, or else its first. */
const TRIED = [DEFAULT_VERSION, "4.0.1"];

export function imageFor({ version = DEFAULT_VERSION, images }: Pick<EngineRequest, "version" | "images">): string {
  requireVersionSyntax(version);
  requireRecent(version, "Use 4.0 or later.");
  const isLine = version.split(".").length === 2;
  const tag = isLine ? (TRIED.find((tried) => tried.startsWith(`${version}.`)) ?? `${version}.0`) : version;
  return chooseImages({ spark: `apache/spark:${tag}` }, images).spark;
}

export interface ContainerPlan {
  runtime: Runtime;
  image: string;
  sizing: Sizing;
}

/** What Spark in containers will run on. Throws `Unavailable`. */
export async function planContainers(request: EngineRequest): Promise<ContainerPlan> {
  const image = imageFor(request);
  const runtime = await findRuntime(request.env);
  const { nodes } = request;
  const spare = runtime.spareMemoryBytes;
  const sizing = sizeContainers(nodes, runtime.cpus, spare);
  if (sizing) return { runtime, image, sizing };
  let fitting = 0;
  while (standaloneMemory(fitting + 1) <= spare) fitting++;
  throw new Unavailable(
    `Spark with ${plural(nodes, "worker")} needs ${formatBytes(standaloneMemory(nodes))} of memory, and ${runtime.name} can spare ${formatBytes(spare)}`,
    `${MORE_MEMORY}, or ${fitting > 0 ? `use --nodes ${fitting}` : "leave out --containers"}.`,
  );
}
