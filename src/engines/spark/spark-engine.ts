import { asAvailability, availableInContainers, availableLocally } from "../availability.ts";
import type { Available, Engine, EngineRequest } from "../engine.ts";
import { bucketHash } from "./bucket-hash.ts";
import { design } from "./design.ts";
import { readEvidence } from "./evidence.ts";
import { inspect } from "./inspect.ts";
import { sparkHome } from "./install.ts";
import { movement } from "./movement.ts";
import { planner } from "./planner.ts";
import { findPrerequisites } from "./prerequisites.ts";
import { rewrite } from "./rewrite.ts";
import { footprintBytes } from "./sizing.ts";
import { dialect } from "./sql.ts";

// Each way to run is imported when it is asked for, so that designing layouts and reading evidence load no client.

const inContainers = ({ containers, images }: EngineRequest) => containers || Boolean(images?.length);

async function checkOurs(request: EngineRequest): Promise<Available> {
  if (inContainers(request)) {
    const { runtime, image } = await (await import("./container-plan.ts")).planContainers(request);
    return availableInContainers(runtime, [image]);
  }
  const { java, source, sizing } = await findPrerequisites(request);
  return availableLocally(`Java ${java.major} and ${source.how} found`, request.cacheFolder, footprintBytes(sizing));
}

export const spark: Engine = {
  name: "spark",
  summary:
    "Apache Spark as local processes, in containers or on your Thrift server: Hive-style buckets, a real shuffle",
  shuffles: () => true,
  defaultNodes: 1,
  // A load's shuffle files stay until the JVM collects them.
  diskFactors: { stored: 1.3, lingering: 2 },
  dialect,
  bucketing: { hash: bucketHash, rule: "argodb", planner, advice: { movement, rewrite } },
  design,
  readEvidence,
  inspect,

  async check(request) {
    if (request.url !== undefined) return (await import("./user-cluster.ts")).checkUserCluster(request);
    return checkOurs(request).catch(asAvailability);
  },

  async start(request, context) {
    if (request.url !== undefined) return (await import("./user-cluster.ts")).startUserCluster(request, context);
    if (inContainers(request)) {
      const plan = await (await import("./container-plan.ts")).planContainers(request);
      return (await import("./container-cluster.ts")).startContainerCluster(plan, request, context);
    }
    const { java, source, sizing } = await findPrerequisites(request);
    const home = await sparkHome(source, request, context);
    return (await import("./local-cluster.ts")).startLocalCluster({ home, java, sizing }, request, context);
  },

  server: {
    readTables: async (request, signal) => (await import("./table-reader.ts")).openTableReader(request, signal),
    leftovers: async (request, signal) => (await import("./databases.ts")).findLeftovers(request, signal),
  },
};
