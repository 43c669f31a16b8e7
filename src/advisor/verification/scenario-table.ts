import { formatList, formatWhole } from "../../common/format.ts";
import { type PartitionRule, type TimeUnit, UNIT_DAYS } from "../../common/table.ts";
import { isAggregateState } from "../../engines/ddl/columns.ts";
import type { Engine } from "../../engines/engine.ts";
import { fileName } from "../../record/run-folder.ts";
import { unmatchedColumns } from "../../scenario/resolve-definition.ts";
import { MAX_PARTITIONS } from "../../scenario/resolve-partition.ts";
import { MAX_BUCKETS } from "../../scenario/schema.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";

/** A table of the user's under one design, as a scenario has it. */
export interface ScenarioEntry {
  /** Its keys under a layout's `tables`. */
  keys: Record<string, unknown>;
  /** Its definition's text, by its path from the scenario file. */
  files: Record<string, string>;
  /** Sentences on where it is not what the design and the table's statement say. */
  differences: string[];
}

export interface ScenarioTarget {
  engine: Pick<Engine, "name" | "dialect" | "bucketing">;
  /** Where the scenario will run on a cluster of our own. */
  nodes?: number;
  /** With `tables`, the rows are copied on the user's cluster. */
  dataset?: { tables?: unknown };
}

const WIDER_UNITS: TimeUnit[] = ["day", "month", "year"];

function partitionFor(table: KnownTable, rule: PartitionRule | undefined, differences: string[]) {
  const { name, current, declared, partitions } = table;
  const instead = (what: string) => void differences.push(`${name} has ${what}.`);
  if (!rule?.by && !rule?.bounds) {
    if (rule || declared?.partitioning) instead("no partitions, as a scenario cannot express those of its statement");
    return undefined;
  }
  const { column, by, bounds, alsoBy } = rule;
  if (declared?.partitioning?.exact === false || (alsoBy && by !== "value")) {
    instead(
      by === "value"
        ? "a partition for each value, which its CREATE TABLE does not have"
        : `partitions by ${column} alone`,
    );
  }
  const tooMany = `as a scenario allows ${formatWhole(MAX_PARTITIONS)} partitions`;
  if (bounds) return bounds.length < MAX_PARTITIONS ? { column, bounds } : instead(`no partitions, ${tooMany}`);
  if (by === "value" || !by)
    return partitions <= MAX_PARTITIONS ? { column, by, alsoBy } : instead(`no partitions, ${tooMany}`);

  const today = current.partition?.by;
  const days = today && today !== "value" && !alsoBy ? partitions * UNIT_DAYS[today] : 0;
  const fitting = [by, ...WIDER_UNITS].find(
    (unit) => UNIT_DAYS[unit] >= UNIT_DAYS[by] && (days + 2) / UNIT_DAYS[unit] < MAX_PARTITIONS,
  );
  if (fitting !== by) instead(`partitions by ${fitting} and not by ${by}, ${tooMany}`);
  return { column, by: fitting };
}

/** The text of its `definition`, where the engine takes one. */
function definitionFor(
  table: KnownTable,
  { engine, dataset }: ScenarioTarget,
  differences: string[],
): string | undefined {
  const { name, declared, columns, otherColumns } = table;
  if (!declared) return undefined;
  if (declared.query !== undefined) {
    differences.push(`The materialized view ${name} is a plain table.`);
    return undefined;
  }
  const rollups = declared.clauses.some(({ kind }) => kind === "rollup") ? ["its rollups"] : [];
  const views = [...rollups, ...declared.dependents.map((view) => view.name)];
  if (views.length > 0) differences.push(`No query of ${name} is rewritten to read ${formatList(views)}.`);
  const states = declared.columns.flatMap((column) => (isAggregateState(column.typeName) ? column.name : []));
  if (dataset?.tables && states.length > 0)
    differences.push(`${name} lacks ${formatList(states)}, as a copy on the cluster cannot hold such a column.`);

  const unmatched = unmatchedColumns(declared, [...columns, ...otherColumns.map((name) => ({ name }))]);
  const isUsable = declared.engines.includes(engine.name) && unmatched.length === 0;
  const definition = isUsable ? engine.bucketing?.advice?.definition?.(declared) : undefined;
  if (definition) return definition;
  const lacking = [
    declared.model === "aggregate" && "its aggregate key",
    declared.indexed.length > (declared.model === "primary" ? 1 : 0) && "its indexes",
    otherColumns.length > 0 && `the types of ${formatList(otherColumns)}`,
  ].filter((what) => what !== false);
  const why = unmatched.length > 0 ? `, as only one of its DDL and its data has ${formatList(unmatched)}` : "";
  if (lacking.length > 0 || why)
    differences.push(`${name} lacks ${formatList(lacking) || "its declared types"}${why}.`);
  return undefined;
}

export function scenarioEntry(table: KnownTable, design: PhysicalDesign, target: ScenarioTarget): ScenarioEntry {
  const { name, declared } = table;
  const { hash, buckets, bucketSize, colocate, sort, primaryKey } = design;
  const differences: string[] = [];
  const listed = (columns?: string[]) => (columns?.length ? [...columns] : undefined);

  const isCut = typeof buckets === "number" && buckets > MAX_BUCKETS;
  if (isCut) differences.push(`The buckets of ${name} are cut to ${MAX_BUCKETS}, a scenario's limit.`);
  if (declared?.hash && !hash) differences.push(`${name} is not hashed on ${formatList(declared.hash)}.`);
  if (declared?.hash && typeof buckets !== "number") {
    differences.push(`${name} states no bucket count, so its count here may differ from that on your cluster.`);
  }
  const replicas = Math.min(design.replicas, target.nodes ?? design.replicas);
  if (replicas < design.replicas)
    differences.push("Tables have fewer replicas than declared, as there are fewer nodes.");

  const definition = definitionFor(table, target, differences);
  const path = `tables/${fileName(name)}.sql`;
  const keys = {
    definition: definition && path,
    hash: listed(hash),
    buckets: isCut ? MAX_BUCKETS : buckets,
    bucketSize: hash?.length ? undefined : bucketSize,
    colocate,
    partition: partitionFor(table, design.partition, differences),
    sort: listed(sort),
    primaryKey: listed(primaryKey),
    replicas: replicas === 1 ? undefined : replicas,
  };
  return {
    keys: Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)),
    files: definition ? { [path]: `${definition};\n` } : {},
    differences,
  };
}
