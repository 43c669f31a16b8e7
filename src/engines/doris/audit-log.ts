import type { AuditLog } from "../audit-log.ts";

export const auditLog: AuditLog = {
  file: {
    statement: ["Stmt"],
    id: ["QueryId"],
    time: ["Timestamp"],
    catalog: ["Ctl"],
    database: ["Db"],
    state: ["State"],
    latencyMs: ["Time(ms)", "Time"],
    cpu: ["CpuTimeMS"],
    shuffleBytes: ["ShuffleSendBytes"],
    internal: ["IsInternal"],
    command: ["CommandType"],
  },
  table: {
    statement: ["stmt"],
    id: ["query_id"],
    time: ["time"],
    catalog: ["catalog"],
    database: ["db"],
    state: ["state"],
    latencyMs: ["query_time"],
    cpu: ["cpu_time_ms"],
    shuffleBytes: ["shuffle_send_bytes"],
    internal: ["is_internal"],
    command: [],
  },
  keyAfterStatement: "CpuTimeMS",
  cpuUnitsPerMs: 1,
  ownCatalog: "internal",
  internalDatabases: ["information_schema", "__internal_schema"],
  loads: [
    { tables: "TableList", label: "Label", start: "LoadStartTime", finish: "LoadFinishTime" },
    {
      tables: "Table",
      label: "Label",
      start: "StartTime",
      finish: "FinishTime",
      status: { field: "Status", good: ["Success", "Publish Timeout"] },
    },
  ],
};
