import { parse } from "node:path";
import { InputError } from "../common/errors.ts";
import { suggest } from "../common/suggest.ts";
import { type AnyDataset, isOnServer } from "../dataset/dataset.ts";
import { checkShape } from "./check-shape.ts";
import { openEmptyTables } from "./empty-tables.ts";
import { type DatasetOptions, openDataset } from "./open-dataset.ts";
import { keyColumns } from "./parameters.ts";
import { quotedNames } from "./quoted-names.ts";
import { expandedNames, resolveLayouts } from "./resolve-layout.ts";
import { checkQueryFiles, mentionedNames, resolveQuery } from "./resolve-query.ts";
import { joinsOffSampleKeys } from "./sampled-joins.ts";
import type { Layout, Query, Scenario } from "./scenario.ts";
import { ScenarioFile } from "./scenario-file.ts";
import { EMPTY_LAYOUT } from "./schema.ts";

export const MAX_LAYOUTS = 100;
export const MAX_QUERIES = 500;

export interface ScenarioOptions extends DatasetOptions {
  /** Keep only these; the baseline always stays. A layout with a list of bucket counts stands for them all. */
  layouts?: string[];
  queries?: string[];
  /** For a caller with queries of its own: the tables that they name, in lower case. The scenario's are left out. */
  onlyTables?: ReadonlySet<string>;
}

/** Names become file names, and some file systems ignore letter case. */
function checkNames(file: ScenarioFile, section: string, names: [key: string, name: string][], limit: number): void {
  if (names.length === 0) file.report([section], `There are no ${section}. Add at least one.`);
  if (names.length > limit) {
    file.report([section], `There are ${names.length} ${section}, and the limit is ${limit}. Split the scenario.`);
  }
  const seen = new Set<string>();
  for (const [key, name] of names) {
    if (seen.has(name.toLowerCase()))
      file.report([section, key], `Two ${section} are named "${name}". Rename or remove one.`);
    seen.add(name.toLowerCase());
  }
}

function checkFilter(option: string, wanted: string[], known: string[]): void {
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`The scenario has no ${option} "${unknown}". ${suggest(unknown, known)}`);
}

/** Reads and validates a scenario file. It starts no engine, and throws every problem at once, each with its line. */
export async function loadScenario(
  path: string,
  options: ScenarioOptions,
): Promise<{ scenario: Scenario; dataset: AnyDataset }> {
  const file = new ScenarioFile(path);
  const input = checkShape(file);
  const queryInputs = file.inOrder(["queries"], input.queries);
  const layoutInputs = file
    .inOrder(["layouts"], input.layouts)
    .map(([key, layout]) => [key, layout ?? EMPTY_LAYOUT] as const);
  const steps = layoutInputs.flatMap(([key, layout]) =>
    expandedNames(key, layout).map((name): [string, string] => [key, name]),
  );
  checkNames(
    file,
    "queries",
    queryInputs.map(([name]) => [name, name]),
    MAX_QUERIES,
  );
  checkNames(file, "layouts", steps, MAX_LAYOUTS);
  checkQueryFiles(file, Object.values(input.queries));
  file.throwProblems();

  const layoutNames = steps.map(([, name]) => name);
  const stepsOf = (given: string) => steps.filter((step) => step.includes(given)).map(([, name]) => name);
  const anyLayoutName = [...new Set(steps.flat())];
  const baseline = input.baseline ?? layoutNames[0] ?? "";
  if (!layoutNames.includes(baseline))
    file.report(["baseline"], `There is no layout "${baseline}". ${suggest(baseline, layoutNames)}`);

  const { onlyTables } = options;
  const readsFiles = input.dataset.files !== undefined || options.data !== undefined;
  const mentioned = readsFiles ? (onlyTables ?? mentionedNames(file, Object.values(input.queries))) : undefined;
  const dataset = await openDataset(file, input.dataset, { ...options, mentioned });
  using duck = await openEmptyTables(dataset.tables);
  // Without columns a table is not laid out, and so not scanned for its partitions.
  const tables = dataset.tables.map((table) =>
    onlyTables?.has(table.name.toLowerCase()) === false ? { ...table, columns: [] } : table,
  );
  const context = { file, dataset: { ...dataset, tables }, duck, signal: options.signal };
  let queries: Query[] = [];
  for (const [name, given] of onlyTables ? [] : queryInputs) {
    const query = await resolveQuery(context, name, given, anyLayoutName);
    const variants = query.variants.flatMap((variant) =>
      variant.layout ? stepsOf(variant.layout).map((layout) => ({ ...variant, layout })) : [variant],
    );
    queries.push({ ...query, variants });
  }
  let layouts: Layout[] = [];
  for (const [name, given] of layoutInputs) layouts.push(...(await resolveLayouts(context, input, name, given)));
  file.throwProblems();

  const { queries: wantedQueries = [], layouts: wantedLayouts = [] } = options;
  checkFilter(
    "query",
    wantedQueries,
    queries.map(({ name }) => name),
  );
  checkFilter("layout", wantedLayouts, anyLayoutName);
  if (wantedQueries.length > 0) queries = queries.filter(({ name }) => wantedQueries.includes(name));
  if (wantedLayouts.length > 0) {
    layouts = layouts.filter(({ name }) => name === baseline || wantedLayouts.flatMap(stepsOf).includes(name));
  }

  const used = new Set(queries.flatMap(({ tables }) => tables));
  if (used.size === 0 && !onlyTables)
    file.report(
      ["queries"],
      "No query reads a table of the dataset, so no layout could matter. Check the table names.",
    );
  file.throwProblems();
  for (const { table } of queries.flatMap(keyColumns)) used.add(table);
  const isKept = ({ name }: { name: string }) => onlyTables?.has(name.toLowerCase()) ?? used.has(name);
  layouts = layouts.map((layout) => ({ ...layout, tables: layout.tables.filter(isKept) }));
  if (isOnServer(dataset)) queries = queries.map((query) => ({ ...query, quotedNames: quotedNames(query, layouts) }));
  const offKeys = queries.filter((query) => joinsOffSampleKeys(query, dataset.tables));
  if (offKeys.length > 0) dataset.identity.offSampleKeys = offKeys.map(({ name }) => name);
  return { scenario: { name: parse(path).name, description: input.description, baseline, queries, layouts }, dataset };
}
