import type { Engine } from "../engine.ts";
import { bucketHash } from "./bucket-hash.ts";
import { design } from "./design.ts";
import { inspect, readEvidence } from "./evidence/index.ts";
import { dialect } from "./names.ts";
import { plainDesign } from "./plain-design.ts";
import { movement, planner } from "./rules.ts";
import { checkPostgres, POSTGRES_SCHEMES } from "./server/index.ts";

export const postgres: Engine = {
  name: "postgres",
  schemes: POSTGRES_SCHEMES,
  summary: "PostgreSQL with hash partitions as buckets: one server, or shards behind postgres_fdw",
  shuffles: true,
  oneNodeIsLocal: true,
  onlyWhenNamed: true,
  defaultNodes: 1,
  // Rows are stored uncompressed, and a load's write-ahead log stays until a checkpoint.
  diskFactors: { stored: 6, lingering: 6 },
  dialect,
  planner,
  movement,
  bucketing: { hash: bucketHash, rule: "starrocks" },
  design,
  plainDesign,
  readEvidence,
  inspect,
  check: checkPostgres,
  start: async (request, context) => (await import("./cluster.ts")).startCluster(request, context),
  readTables: async (request, signal) => (await import("./table-reader.ts")).openTableReader(request, signal),
  leftovers: async (request, signal) => (await import("./cluster.ts")).findLeftovers(request, signal),
};
