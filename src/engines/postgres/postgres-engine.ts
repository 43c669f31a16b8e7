import type { Engine } from "../engine.ts";
import { checkServers } from "../row-servers/server-set.ts";
import { bucketHash } from "./bucket-hash.ts";
import { design } from "./design.ts";
import { inspect, readEvidence } from "./evidence/index.ts";
import { dialect } from "./names.ts";
import { rewrite } from "./rewrite.ts";
import { movement, planner } from "./rules.ts";
import { dbms } from "./server/dbms.ts";

export const postgres: Engine = {
  name: "postgres",
  summary: "PostgreSQL with hash partitions as buckets: one server, or shards behind postgres_fdw",
  // One node is a single server, with no shards.
  shuffles: (nodes) => nodes > 1,
  onlyWhenNamed: true,
  defaultNodes: 1,
  // Rows are stored uncompressed, and a load's write-ahead log stays until a checkpoint.
  diskFactors: { stored: 6, lingering: 6 },
  dialect,
  bucketing: { hash: bucketHash, rule: "starrocks", planner, advice: { movement, rewrite } },
  design,
  readEvidence,
  inspect,
  check: (request) => checkServers(dbms, request),
  start: async (request, context) => (await import("./cluster.ts")).startCluster(request, context),
  server: {
    schemes: dbms.url.schemes,
    readTables: async (request, signal) => (await import("./table-reader.ts")).openTableReader(request, signal),
    leftovers: async (request, signal) => (await import("./cluster.ts")).findLeftovers(request, signal),
  },
};
