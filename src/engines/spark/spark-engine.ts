import { freeDiskBytes, usableMemoryBytes } from "../../cluster/machine.ts";
import type { Engine } from "../engine.ts";
import { design } from "./design.ts";
import { readEvidence } from "./evidence.ts";
import { install } from "./install.ts";
import { findPrerequisites, Unmet } from "./prerequisites.ts";
import { dialect } from "./sql.ts";

export const spark: Engine = {
  name: "spark",
  summary: "Apache Spark as local processes: Hive-style buckets and a real shuffle, without Docker",
  shuffles: true,
  defaultNodes: 1,
  // The table, and the shuffle files of its load, which stay until the JVM collects them.
  storageFactor: 4,
  dialect,
  design,
  readEvidence,

  async check(request) {
    try {
      const { java, source } = await findPrerequisites(request);
      return {
        available: true,
        how: `Java ${java.major} and ${source.how} found`,
        freeDiskBytes: await freeDiskBytes(request.cacheFolder),
        memoryBytes: usableMemoryBytes(),
      };
    } catch (error) {
      if (error instanceof Unmet) return { available: false, reason: error.reason, fix: error.fix };
      throw error;
    }
  },

  async start(request, context) {
    const { java, source, sizing } = await findPrerequisites(request);
    const { home } = "home" in source ? source : await install(source.client, source.version, request, context);
    // Imported here, so that designing layouts and reading evidence do not load the Thrift client.
    const { startLocalCluster } = await import("./local-cluster.ts");
    return startLocalCluster({ home, java, sizing }, request, context);
  },
};
