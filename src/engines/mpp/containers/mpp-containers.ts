import { existsSync, readFileSync } from "node:fs";
import { MORE_DISK } from "../../../cluster/containers/causes.ts";
import { chooseImages } from "../../../cluster/containers/images.ts";
import { findRuntime, type Runtime, runtimeText } from "../../../cluster/containers/runtime.ts";
import { LOOPBACK } from "../../../cluster/ports.ts";
import { Unavailable } from "../../../common/errors.ts";
import { formatBytes, plural } from "../../../common/format.ts";
import { asAvailability, availableInContainers } from "../../availability.ts";
import type { Available, EngineRequest, StartContext } from "../../engine.ts";
import type { MppContainers, MppServers } from "../servers.ts";
import type { Recipe, Role } from "./recipe.ts";
import { type Sizing, sizeCluster } from "./sizing.ts";
import { containerSpecs, PORT } from "./specs.ts";
import { resolveTag } from "./versions.ts";

interface Plan {
  runtime: Runtime;
  images: Record<Role, string>;
  sizing: Sizing;
}

/** False where it cannot be known, as on macOS. A BE that dies of it then says so. */
function lacksAvx2({ architecture }: Runtime): boolean {
  const cpus = "/proc/cpuinfo";
  return (
    architecture === "amd64" &&
    process.arch === "x64" &&
    existsSync(cpus) &&
    !/\bavx2\b/.test(readFileSync(cpus, "utf8"))
  );
}

async function plan(recipe: Recipe, request: EngineRequest): Promise<Plan> {
  const tag = resolveTag(recipe, request.version);
  const official = { fe: recipe.image("fe", tag), be: recipe.image("be", tag) };
  const images = chooseImages(official, request.images);
  const runtime = await findRuntime(request.env);
  if (images.be === official.be && lacksAvx2(runtime)) {
    throw new Unavailable(
      `The ${recipe.title} BE needs AVX2, which this processor or virtual machine lacks.`,
      "Use another machine, or name a build without AVX2 with --image be=IMAGE.",
    );
  }
  if (runtime.freeDiskBytes !== null && runtime.freeDiskBytes <= recipe.reservedDiskBytes) {
    throw new Unavailable(
      `${recipe.title} needs ${formatBytes(recipe.reservedDiskBytes)} of free disk beside its tables, and ${runtime.name} has ${formatBytes(runtime.freeDiskBytes)}.`,
      MORE_DISK,
    );
  }
  return { runtime, images, sizing: sizeCluster(recipe, request, runtime) };
}

async function check(recipe: Recipe, request: EngineRequest): Promise<Available> {
  const { runtime, images } = await plan(recipe, request);
  return {
    ...availableInContainers(runtime, Object.values(images)),
    freeDiskBytes: runtime.freeDiskBytes && runtime.freeDiskBytes - recipe.reservedDiskBytes,
    diskFactors: recipe.diskFactors,
  };
}

async function start(recipe: Recipe, request: EngineRequest, context: StartContext): Promise<MppServers> {
  // Planned afresh: an earlier engine of this run, or another program, may have changed what is free.
  const { runtime, images, sizing } = await plan(recipe, request);
  const { ContainerSet } = await import("../../../cluster/containers/container-set.ts");
  const containers = containerSpecs(recipe, images, request.nodes, sizing);
  const { keep, limiterImage } = request;
  const set = await ContainerSet.start({ runtime, engine: recipe.name, containers, keep, limiterImage }, context);
  const frontEnd = set.get("fe");
  const backEnds = set.containers.filter((container) => container !== frontEnd);
  const mysqlPort = frontEnd.port(PORT.mysql);
  return {
    frontEnd: { host: LOOPBACK, mysqlPort, httpPort: frontEnd.port(PORT.frontEndHttp) },
    backEnds: backEnds.map((node) => ({
      address: node.address,
      host: LOOPBACK,
      httpPort: node.port(PORT.backEndHttp),
    })),
    topology: `1 FE and ${plural(request.nodes, "BE")} in containers, on ${runtimeText(runtime)}`,
    notes: [
      `The shipped configuration of ${recipe.title} was changed to an FE heap of ${sizing.frontEndHeap} MiB, a memory limit of ${sizing.backEndLimit} MiB per BE, a lower minimum of open files, ${recipe.confSummary}.`,
    ],
    privateText: set.privateText,
    failure: set.failure,
    kept: set.kept(`Connect with: mysql -h ${LOOPBACK} -P ${mysqlPort} -u root`),
    links: set.links,
    ready: () => set.ready(),
    stop: () => set.stop(),
  };
}

export function mppContainers(recipe: Recipe): MppContainers {
  return {
    check: (request) => check(recipe, request).catch(asAvailability),
    start: (request, context) => start(recipe, request, context),
  };
}
