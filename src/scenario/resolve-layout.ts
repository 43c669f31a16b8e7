import { findByName, suggest } from "../common/suggest.ts";
import { whyPrivate } from "../engines/private-settings.ts";
import type { Settings } from "../engines/settings.ts";
import type { Resolving } from "./resolve-query.ts";
import { resolveTable } from "./resolve-table.ts";
import type { Checks, Expectation, Layout, ScenarioTable } from "./scenario.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";
import { EMPTY_TABLE, type LayoutInput, type ScenarioInput } from "./schema.ts";

interface Placed {
  path: KeyPath;
  table: ScenarioTable;
}

const keyTypes = ({ hash = [], columns }: ScenarioTable) =>
  hash.map((name) => findByName(columns, name)?.type ?? "?").join(", ");

function checkColocation(file: ScenarioFile, tables: Placed[]): void {
  for (const { path, table } of tables) {
    const first = tables.find((other) => other.table.colocate === table.colocate)?.table;
    if (!table.colocate || !first) continue;
    const differs = (key: string, what: string, read: (each: ScenarioTable) => unknown, fix: string) => {
      const [ours, theirs] = [String(read(table)), String(read(first))];
      if (ours === theirs || `${ours}${theirs}`.includes("?")) return;
      file.report(
        [...path, key],
        `Colocation group "${table.colocate}" has unequal ${what}: ${theirs} for ${first.name} and ${ours} for ${table.name}. ${fix}`,
      );
    };
    differs("buckets", "bucket counts", (each) => each.buckets ?? "auto", "Give both the same count.");
    differs(
      "hash",
      "key types",
      keyTypes,
      "Hash on columns of the same types in the same order, or cast one under columns.",
    );
    differs("replicas", "replica counts", (each) => each.replicas, "Give both the same count.");
  }
}

function resolveExpectations(file: ScenarioFile, path: KeyPath, input: LayoutInput, queries: string[]): Expectation[] {
  return Object.entries(input.expect).map(([query, { shuffle, join, cause, maxScanned, maxOverMean, ...engines }]) => {
    if (!queries.includes(query))
      file.report([...path, "expect", query], `There is no query "${query}". ${suggest(query, queries)}`);
    return {
      query,
      checks: { shuffle, join, cause, maxScanned, maxOverMean },
      engines: engines as Record<string, Checks>,
    };
  });
}

/** The names of the layouts that one entry stands for: its own, or one per step of its bucket lists. */
export function expandedNames(name: string, input: LayoutInput): string[] {
  const steps = Object.values(input.tables).find((table) => Array.isArray(table?.buckets))?.buckets;
  return Array.isArray(steps) ? steps.map((count) => `${name}-${count}`) : [name];
}

export async function resolveLayouts(
  context: Resolving,
  scenario: ScenarioInput,
  name: string,
  input: LayoutInput,
): Promise<Layout[]> {
  const { file, dataset } = context;
  const path = ["layouts", name];
  const names = expandedNames(name, input);
  const known = dataset.tables.map((table) => table.name);

  const named: (Placed & { counts: (typeof EMPTY_TABLE)["buckets"] })[] = [];
  for (const [tableName, given] of file.inOrder([...path, "tables"], input.tables)) {
    const at = [...path, "tables", tableName];
    const source = findByName(dataset.tables, tableName);
    const counts = given?.buckets;
    if (!source) file.report(at, `The dataset has no table "${tableName}". ${suggest(tableName, known)}`);
    else if (source.columns.length === 0) continue;
    else if (named.some(({ table }) => table.name === source.name))
      file.report(at, `${source.name} is laid out twice. Remove one.`);
    else if (Array.isArray(counts) && counts.length !== names.length) {
      file.report(
        [...at, "buckets"],
        `The lists of bucket counts in one layout are paired by position. Give this one ${names.length} counts too.`,
      );
    } else named.push({ path: at, counts, table: await resolveTable(context, at, source, given ?? EMPTY_TABLE) });
  }

  const engines = Object.keys({ ...scenario.settings, ...input.settings });
  const settings: Record<string, Settings> = Object.fromEntries(
    engines.map((engine) => [engine, { ...scenario.settings[engine], ...input.settings[engine] }]),
  );
  for (const [engine, values] of Object.entries(settings)) {
    for (const [setting, value] of Object.entries(values)) {
      const owner = input.settings[engine]?.[setting] === undefined ? [] : path;
      const secret = whyPrivate([setting, value]);
      if (secret) file.report([...owner, "settings", engine, setting], secret);
    }
  }
  const expect = resolveExpectations(file, path, input, Object.keys(scenario.queries));

  return names.map((stepName, step) => {
    const placed = named.map(({ path, table, counts }) => ({
      path,
      table: { ...table, buckets: Array.isArray(counts) ? counts[step] : counts },
    }));
    checkColocation(file, placed);
    const tables = dataset.tables.map(
      ({ name, columns, origin }) =>
        placed.find(({ table }) => table.name === name)?.table ?? { name, columns, origin, derived: [], replicas: 1 },
    );
    const sweep = stepName === name ? undefined : name;
    return { name: stepName, description: input.description, sweep, engines: input.engines, tables, settings, expect };
  });
}
