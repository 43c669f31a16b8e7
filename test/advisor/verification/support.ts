import { join } from "node:path";
import { retailDataset } from "../../../src/dataset/retail-dataset.ts";
import { testCache } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { silentProgress } from "../../support/progress.ts";

export const options = { scale: 0.01, seed: 42, cacheFolder: testCache };
export const dataset = { generator: "retail" };

export const tables = retailDataset(options, testCache).tables.map(({ name, columns }) => ({
  name,
  columns,
  database: null,
  otherColumns: [],
  partitions: 1,
  current: { replicas: 1 },
}));

export const traced = (name, select, { runs = 1, writes = false } = {}) => ({
  pattern: { name, usage: { runs } },
  plan: { select, writes, external: [] },
  movement: {
    scans: [],
    reads: tables.map((table) => table.name).filter((table) => new RegExp(`\\b${table}\\b`).test(select)),
  },
});

export const recommend = (table, key, helps, more = {}) => ({
  table,
  key,
  helps,
  keyHelps: helps,
  arrangement: { hash: key, buckets: 2, replicas: 1, ...more },
});

export const shuffle = (bytes, operator = "join") => ({ kind: "shuffle", operator, bytes });

/** Each query is predicted to go from 1,000 bytes to 100. */
export const choiceOf = (queries, recommendations, more = {}) => ({
  recommendations,
  settings: {},
  alternatives: {},
  forecasts: queries.map(({ pattern }) => ({
    name: pattern.name,
    runs: pattern.usage.runs,
    time: { before: 20, after: 10 },
    before: [shuffle(1000)],
    after: [shuffle(100)],
    fromLog: false,
  })),
  ...more,
});

export const writeScenario = ({ yaml, files }) => join(tempFolder({ "advice.yaml": yaml, ...files }), "advice.yaml");

export const whatIfRequest = (target, queries) => ({
  target,
  rules: target.engine.bucketing.planner,
  queries,
  tables,
  dataset,
  options,
  progress: silentProgress,
  signal: new AbortController().signal,
});
