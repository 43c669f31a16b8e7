import type { AuditLog } from "../audit-log.ts";

const file = {
  statement: ["Stmt"],
  id: ["QueryId"],
  time: ["Timestamp"],
  catalog: ["Catalog"],
  database: ["Db"],
  state: ["State"],
  latencyMs: ["Time"],
  cpu: ["CpuCostNs"],
  shuffleBytes: ["TransmittedBytes"],
  internal: [],
  command: ["Command"],
};

export const auditLog: AuditLog = {
  file,
  table: { ...file, latencyMs: ["queryTime"] },
  keyAfterStatement: "Digest",
  cpuUnitsPerMs: 1e6,
  ownCatalog: "default_catalog",
  internalDatabases: ["information_schema", "_statistics_", "starrocks_audit_db__"],
  loads: [],
};
