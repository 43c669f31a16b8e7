import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { findByName } from "../../common/suggest.ts";
import { type Partition, type PartitionRule, partitionColumns, partitionCount } from "../../common/table.ts";
import { type DatasetTable, isOnServer } from "../../dataset/dataset.ts";
import { readDdl } from "../../engines/ddl/read-ddl.ts";
import { checkShape } from "../../scenario/check-shape.ts";
import { type DatasetInput, largestSample } from "../../scenario/dataset-schema.ts";
import { loadScenario } from "../../scenario/load-scenario.ts";
import type { ScenarioTable } from "../../scenario/scenario.ts";
import { ScenarioFile } from "../../scenario/scenario-file.ts";
import { findScenario } from "../../scenario/shipped.ts";
import { asDeclared, splitColumns } from "./declared-layout.ts";
import { fileTables } from "./file-tables.ts";
import { datasetFiles } from "./folder-tables.ts";
import { scanServerTables } from "./server-tables.ts";
import { isNamed, type OpenTables, type TableSource, type TablesRequest } from "./table-source.ts";
import { type KnownTable, PLAIN_TABLE } from "./tables.ts";

export function datasetSection(path: string): DatasetInput {
  const { dataset } = checkShape(new ScenarioFile(path));
  for (const table of Object.values(dataset.files ?? {})) {
    table.path = [table.path].flat().map((pattern) => resolve(realpathSync(dirname(path)), pattern));
  }
  // Advice is verified at one size.
  if (Array.isArray(dataset.sample)) dataset.sample = largestSample(dataset);
  return dataset;
}

function ruleOf(partition: Partition): PartitionRule {
  if ("bounds" in partition) return partition;
  const [column = "", ...alsoBy] = partition.columns;
  return { column, by: "value", ...(alsoBy.length > 0 && { alsoBy }) };
}

/** The layout gives the distribution, and not the statement. */
function withDefinition(table: KnownTable, { definition }: ScenarioTable, notes: string[]): KnownTable {
  const [read] = readDdl(definition?.sql ?? "", `The definition of ${table.name}`);
  if (!definition || !read) return table;
  notes.push(`A scenario keeps only the storage properties of ${table.name}, so advice.sql lacks any others.`);
  const clauses = read.clauses.filter(({ kind }) => kind !== "distribution");
  return asDeclared(
    table,
    { ...read, engines: definition.engines, clauses, hash: undefined, buckets: undefined },
    notes,
  );
}

/** The workload runs on the dataset's own columns, so a key on a derived one does not count. */
function underBaseline(table: KnownTable, baseline: ScenarioTable[], notes: string[]): KnownTable {
  const inBaseline = findByName(baseline, table.name);
  if (!inBaseline) return table;
  const { name, hash, buckets, bucketSize, colocate, partition, sort, primaryKey, replicas, derived } = inBaseline;
  const isDerived = (names: string[] = []) => derived.some(([column]) => names.includes(column));
  const own = (names?: string[]) => (isDerived(names) ? undefined : names);
  if (derived.length > 0)
    notes.push(`The baseline derives columns of ${name}. They are left out, with any key on them.`);
  const defined = derived.length > 0 ? table : withDefinition(table, inBaseline, notes);
  const current = {
    hash: own(hash) ?? defined.current.primaryKey,
    buckets,
    bucketSize,
    colocate: isDerived(hash) ? undefined : colocate,
    partition: partition && !isDerived(partitionColumns(partition)) ? ruleOf(partition) : undefined,
    sort: own(sort) ?? defined.current.sort,
    primaryKey: own(primaryKey) ?? defined.current.primaryKey,
    replicas,
  };
  const keyMustBeWithin = defined.keyMustBeWithin ?? current.primaryKey;
  return { ...defined, current, partitions: partitionCount(partition), ...(keyMustBeWithin && { keyMustBeWithin }) };
}

function onServer({ name, columns, origin, rows, bytes }: DatasetTable) {
  const typed = splitColumns(columns.map(({ name, type, opaque }) => ({ name, type: opaque ? undefined : type })));
  return { ...PLAIN_TABLE, name, ...typed, rows: 0, storedBytes: 0, from: origin?.from, estimates: { rows, bytes } };
}

/** A scenario's dataset, laid out as its baseline. */
export async function scenarioTables(
  { scenario: given, scale, seed, server }: Extract<TableSource, { kind: "scenario" }>,
  request: TablesRequest,
): Promise<OpenTables> {
  const path = findScenario(given);
  const section = datasetSection(path);
  const notes: string[] = [];
  if (section.sample !== undefined)
    notes.push("Estimates are for the whole tables. Only a run takes the scenario's sample.");
  const { cacheFolder, signal } = request;
  const onlyTables = new Set(request.names.flatMap((parts) => parts.at(-1)?.toLowerCase() ?? []));
  async function load(mayScan: boolean) {
    const access = server && { open: () => server.open(), mayScan };
    const sample = section.sample === undefined ? undefined : 1;
    const options = { scale, seed, sample, cacheFolder, signal, server: access, onlyTables };
    const { scenario, dataset } = await loadScenario(path, options);
    return { dataset, baseline: scenario.layouts.find(({ name }) => name === scenario.baseline)?.tables ?? [] };
  }
  const { dataset, baseline } = await load(false);
  notes.push(...(dataset.identity.notes ?? []));

  if (!isOnServer(dataset)) {
    const list = (await datasetFiles(dataset, request)).map((table) => underBaseline(table, baseline, notes));
    const scenarioData = { dataset: section, ...(!section.files && { scale, seed }) };
    return { ...(await fileTables(dataset.identity.description, list, request)), scenarioData, notes };
  }

  const found = dataset.tables.filter(({ name }) => isNamed(request, name)).map(onServer);
  const tables = await scanServerTables(server as NonNullable<typeof server>, found, notes);
  // Partitions by month or year take a scan, to which the user has agreed by now.
  const settled = dataset.provisional && found.length > 0 ? (await load(true)).baseline : baseline;
  const list = tables.list.map((table) => underBaseline(table, settled, notes));
  return { ...tables, list, scenarioData: { dataset: section }, notes, [Symbol.asyncDispose]: async () => {} };
}
