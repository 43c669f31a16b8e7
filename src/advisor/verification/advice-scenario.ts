import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { stringify } from "yaml";
import { plural } from "../../common/format.ts";
import { fileName } from "../../record/run-folder.ts";
import type { DatasetInput } from "../../scenario/dataset-schema.ts";
import { MAX_QUERIES } from "../../scenario/load-scenario.ts";
import { MAX_FILE_BYTES } from "../../scenario/scenario-file.ts";
import { whyNotReadOnly, whyRefused } from "../../sql/read-only.ts";
import { tokenize } from "../../sql/tokens.ts";
import { advisedProposal, type Choice, designIn, type Proposal, type TracedQuery } from "../choice/choice.ts";
import type { KnownTable } from "../tables/tables.ts";
import { type ScenarioTarget, scenarioEntry } from "./scenario-table.ts";

export const CURRENT = "current";
export const ADVISED = "advised";

/** `choice.settings` are for its engine. */
export interface ScenarioRequest extends ScenarioTarget {
  choice: Choice;
  queries: readonly TracedQuery[];
  tables: readonly KnownTable[];
  /** With absolute paths. */
  dataset: DatasetInput;
  /** Where the scenario will be written. Its paths are then relative to that. */
  folder?: string;
  /** Whether to add `choice.alternatives` as layouts. */
  rivals?: boolean;
}

export interface AdviceScenario {
  yaml: string;
  /** The text of each query and table definition, by its path from the scenario file. */
  files: Record<string, string>;
  /** The names of the queries in it. With none, there is nothing to run. */
  queries: string[];
  leftOut: { name: string; reason: string }[];
  notes: string[];
  /** Sentences on where its tables are not as the user's are, or as advised. */
  differences: string[];
}

/** An advice folder is passed on, so its scenario must not hold this machine's paths. */
function withPathsFrom(folder: string, dataset: DatasetInput): DatasetInput {
  const { files } = dataset;
  if (!files) return dataset;
  const fromFolder = (path: string) => relative(realpathSync(folder), path);
  const tables = Object.entries(files).map(([name, { path, ...rest }]) => [
    name,
    { path: Array.isArray(path) ? path.map(fromFolder) : fromFolder(path), ...rest },
  ]);
  return { ...dataset, files: Object.fromEntries(tables) };
}

/** Why a scenario would refuse the query. */
function whyUnfit(sql: string, { dialect }: ScenarioRequest["engine"]): string | undefined {
  if (Buffer.byteLength(sql) >= MAX_FILE_BYTES) return "Its text is longer than a scenario allows.";
  const writes = whyNotReadOnly(sql, { requoted: true }) ?? whyRefused(sql, dialect);
  if (writes) return `A scenario takes only read-only queries, and ${writes}.`;
  const hasParameter = tokenize(sql).some(({ kind }) => kind === "parameter");
  return hasParameter ? "It holds a {{parameter}} without a value." : undefined;
}

/** Those that take longest, under either layout, come first. */
function pickQueries({ choice, queries, engine }: ScenarioRequest) {
  const weights = new Map(choice.forecasts.map(({ name, runs, time }) => [name, runs * (time.before + time.after)]));
  const weight = ({ pattern }: TracedQuery) => weights.get(pattern.name) ?? 0;
  const kept = new Map<string, TracedQuery>();
  const leftOut: AdviceScenario["leftOut"] = [];
  for (const query of queries.toSorted((a, b) => weight(b) - weight(a))) {
    const { name } = query.pattern;
    const reason = [
      !weights.has(name) && "It did not count towards the advice.",
      query.plan.external.length > 0 && `It joins ${query.plan.external[0]}, which is in another catalog or database.`,
      whyUnfit(query.plan.select, engine),
      kept.has(name.toLowerCase()) && "Another query's name differs from its own only in letter case.",
      kept.size >= MAX_QUERIES &&
        `A scenario holds at most ${MAX_QUERIES} queries, and those that take longer were kept.`,
    ].find(Boolean);
    if (reason) leftOut.push({ name, reason });
    else kept.set(name.toLowerCase(), query);
  }
  return { kept: [...kept.values()], leftOut };
}

/** By the runs that counted towards the advice. */
function describeQuery({ pattern, plan }: TracedQuery, { forecasts }: Choice): string {
  const { runs } = forecasts.find(({ name }) => name === pattern.name) ?? pattern.usage;
  const spikes = runs < pattern.usage.runs ? ", without its spikes" : "";
  const writer = plan.writes ? " The statement writes, and only its SELECT is run." : "";
  return `${plural(runs, "run")} in the workload${spikes}.${writer}`;
}

/** A scenario that compares the advised layout with the current one. It writes no file itself. */
export function adviceScenario(request: ScenarioRequest): AdviceScenario {
  const { choice, dataset, folder, engine } = request;
  const { kept, leftOut } = pickQueries(request);
  const tables = request.tables.filter(({ name }) => kept.some(({ movement }) => movement.reads.includes(name)));
  const proposals = Object.entries<Proposal>({
    [CURRENT]: {},
    [ADVISED]: advisedProposal(choice),
    ...(request.rivals && choice.alternatives),
  });
  const entries = new Map(
    proposals.map(([name, proposal]) => [
      name,
      tables.map((table) => ({ name: table.name, ...scenarioEntry(table, designIn(proposal, table), request) })),
    ]),
  );
  const all = [...entries.values()].flat();
  const layoutOf = (name: string) => ({
    tables: new Map(
      entries.get(name)?.flatMap(({ name, keys }) => (Object.keys(keys).length > 0 ? [[name, keys]] : [])),
    ),
    ...(name !== CURRENT &&
      Object.keys(choice.settings).length > 0 && { settings: { [engine.name]: { ...choice.settings } } }),
  });
  const pathOf = ({ pattern }: TracedQuery) => `queries/${fileName(pattern.name)}.sql`;

  const differences = [...new Set(all.flatMap((entry) => entry.differences))];
  const notes = [
    leftOut.length > 0 && `It leaves out ${leftOut.length} of the workload's ${request.queries.length} queries.`,
    kept.some(({ plan }) => plan.writes) &&
      "For a statement that writes, only the SELECT is run, so the cost of writing is not measured.",
  ].filter((note) => note !== false);

  const yaml = stringify({
    description: ["Compares the advised layout with the current one.", ...notes, ...differences].join(" "),
    dataset: folder === undefined ? dataset : withPathsFrom(folder, dataset),
    queries: new Map(
      kept.map((query) => [
        query.pattern.name,
        // The SQL is in the engine's dialect, to which DuckDB might give another meaning.
        { description: describeQuery(query, choice), file: pathOf(query), reference: "baseline" },
      ]),
    ),
    baseline: CURRENT,
    layouts: new Map(proposals.map(([name]) => [name, layoutOf(name)])),
  });
  return {
    yaml,
    files: Object.fromEntries([
      ...kept.map((query) => [pathOf(query), `${query.plan.select}\n`]),
      ...all.flatMap(({ files }) => Object.entries(files)),
    ]),
    queries: kept.map(({ pattern }) => pattern.name),
    leftOut,
    notes,
    differences,
  };
}
