import { definitionText } from "../ddl/definition.ts";
import type { Bucketing, Engine } from "../engine.ts";
import type { MovementRules } from "../movement-rules.ts";
import { design } from "./design.ts";
import { dialect } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { withViewNames } from "./names.ts";
import { REFUSALS } from "./refusals.ts";
import { rewrite } from "./rewrite.ts";
import type { MppContainers } from "./servers.ts";

interface EngineParts
  extends Pick<Engine, "summary" | "auditLog" | "inspect" | "onlyWhenNamed">,
    Pick<Bucketing, "hash" | "planner"> {
  movement: MovementRules;
}

/** Clients are imported on use, so that designing layouts and reading evidence do not load them. */
export function mppEngine(
  flavor: Flavor,
  containers: () => Promise<MppContainers>,
  { hash, planner, movement, ...own }: EngineParts,
): Engine {
  const theirs = () => import("./user-cluster.ts");
  return {
    name: flavor.name,
    shuffles: () => true,
    defaultNodes: 3,
    // LZ4 columns, and the rowsets that a compaction has replaced but not yet deleted.
    diskFactors: { stored: 1.5, lingering: 1.5 },
    dialect: { ...dialect, refusals: REFUSALS },
    ...own,
    design: (layout) => design(flavor, layout),
    bucketing: {
      hash,
      rule: "starrocks",
      planner,
      advice: {
        movement,
        rewrite: (change) => rewrite(flavor, change),
        timePartitions: { units: ["hour", "day", "month", "year"], nullable: flavor.ddl.nullableTimePartitions },
        definition: definitionText,
      },
    },
    readEvidence: (evidence) => withViewNames(flavor.readEvidence(evidence)),

    async check(request) {
      return request.url === undefined ? (await containers()).check(request) : (await theirs()).check(flavor, request);
    },

    async start(request, context) {
      if (request.url !== undefined) return (await theirs()).start(flavor, request, context);
      const { startOwnCluster } = await import("./own-cluster.ts");
      return startOwnCluster(flavor, await containers(), request, context);
    },

    server: {
      readTables: async (request, signal) =>
        (await import("./table-reader.ts")).openTableReader(flavor, request, signal),
      leftovers: async (request, signal) => (await theirs()).leftovers(flavor, request, signal),
    },
  };
}
