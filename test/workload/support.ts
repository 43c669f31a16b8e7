import { readWorkload } from "../../src/workload/read-workload.ts";
import { tempFolder } from "../support/folders.ts";

export const read = (files, options) => readWorkload([tempFolder(files)], options);
export const runsOf = (list) => list.map((each) => each.usage?.runs ?? each.runs);
export const reasons = (list) =>
  Object.fromEntries(list.map(({ reason, runs }) => [reason.split(/[.,(]/)[0].trim(), runs]));

let ids = 0;
const defaults = () => ({
  at: "2025-03-01 10:00:00",
  tag: "query",
  db: "shop",
  state: "EOF",
  ms: 20,
  id: `id-${++ids}`,
});

export function starrocks(sql, given = {}) {
  const { at, tag, db, state, ms, id } = { ...defaults(), ...given };
  return `${at}.123+08:00 [${tag}] |User=ann|Catalog=default_catalog|Db=${db}|State=${state}|Time=${ms}|CpuCostNs=3000000|QueryId=${id}|IsQuery=false|Stmt=${sql}|Digest=|TransmittedBytes=500\n`;
}

export function doris(sql, given = {}) {
  const { at, tag, db, state, ms, id } = { ...defaults(), ...given };
  return `${at},123 [${tag}] |User=ann|Ctl=internal|Db=${db}|State=${state}|Time(ms)=${ms}|QueryId=${id}|Stmt=${sql}|CpuTimeMS=3|ShuffleSendBytes=-1|SqlDigest=\n`;
}
