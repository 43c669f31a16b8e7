import { formatList } from "../../common/format.ts";
import {
  isFloat,
  type PartitionRule,
  type PhysicalDesign,
  type TableLayout,
  type TimeUnit,
  UNIT_DAYS,
} from "../../common/table.ts";
import { type DeclaredTable, propertyOf, type TableName } from "../ddl/declared.ts";
import { type PropertyEdits, writeDdl } from "../ddl/write-ddl.ts";
import {
  copiedColumns,
  countBoth,
  keepsDistribution,
  keepsPartitions,
  needsRewrite,
  newName,
  oldName,
  type Rewrite,
  type TableChange,
  withoutOwnStatement,
} from "../rewrite.ts";
import { columnList, identifier, setStatement, useDatabase } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { distributionClause, keyEdits } from "./own-statement.ts";
import { createTable, partitionClause } from "./table-sql.ts";

const LONGEST_DAYS = { ...UNIT_DAYS, month: 31, quarter: 92, year: 366 };
const SHORTEST_DAYS = { ...UNIT_DAYS, month: 28, quarter: 89, year: 365 };
const RETENTION_COUNTS = ["partition_live_number", "partition.retention_count"];
/** Where Doris keeps the value by which it orders the versions of a row. */
const SEQUENCE_COLUMN = "__DORIS_SEQUENCE_COL__";

interface Creation {
  create: string;
  /** A statement to run before the copy. */
  wait?: string;
  remarks: string[];
}

const qualified = ({ database }: Pick<TableName, "database">, name: string) =>
  [...(database ? [database] : []), name].map(identifier).join(".");

/** Counts of partitions to keep, in the new unit. They reach at least as far back, even as a new partition begins. */
function retention(declared: DeclaredTable, from: TimeUnit, to: TimeUnit): PropertyEdits {
  const counts = RETENTION_COUNTS.map((name) => [name, Number(propertyOf(declared, name))] as const);
  const converted = (count: number) => Math.ceil((count * LONGEST_DAYS[from]) / SHORTEST_DAYS[to]) + 1;
  return Object.fromEntries(counts.flatMap(([name, count]) => (count > 0 ? [[name, converted(count)]] : [])));
}

function partitionChanges(flavor: Flavor, change: TableChange, declared: DeclaredTable) {
  const { name, current, advised } = change;
  const { partitioning } = declared;
  if (advised.partition && !(partitioning && keepsPartitions(current.partition, advised.partition))) {
    const [from, to] = [current.partition?.by, advised.partition.by];
    const properties = from && to && from !== "value" && to !== "value" ? retention(declared, from, to) : {};
    const remarks = [
      ...Object.entries(properties).map(
        ([key, count]) =>
          `${name} gets ${key} = ${count}, which keeps at least as much history as today, provided that every ${from} has rows.`,
      ),
      ...(partitioning ? [`The partitions of ${name} get other names. Check statements that name one.`] : []),
    ];
    return { clause: ruleClause(flavor, advised.partition, change), properties, remarks };
  }
  if (partitioning?.form !== "dynamic" && partitioning?.form !== "listed") return { properties: {}, remarks: [] };
  if (partitioning.form === "dynamic" && partitioning.listed === 0 && partitioning.kept) {
    const { properties, wait } = flavor.ddl.pastPartitions(partitioning.kept - 1);
    const remark = `${name} gets ${formatList(Object.keys(properties))}, as its rows need the past partitions. If the copy comes before them and fails, repeat the INSERT.`;
    return { properties, wait, remarks: [remark] };
  }
  const remark = `The copy of ${name} fails on a row that has no partition. List any that were added since its statement was saved.`;
  return { properties: {}, remarks: [remark] };
}

/** Properties that would keep the old distribution, or that the engine refuses beside the new one. */
function distributionProperties(advised: PhysicalDesign, declared: DeclaredTable): PropertyEdits {
  const count = typeof advised.buckets === "number" ? advised.buckets : null;
  // In a colocation group, dynamic partitions must state their count.
  const isDynamicInGroup = advised.colocate && propertyOf(declared, "dynamic_partition.time_unit");
  const statesDynamicCount = isDynamicInGroup || propertyOf(declared, "dynamic_partition.buckets");
  return {
    ...(statesDynamicCount && { "dynamic_partition.buckets": count }),
    ...(advised.hash?.length && { bucket_size: null, mutable_bucket_num: null }),
    ...(count && { estimate_partition_size: null }),
  };
}

function fromOwnStatement(flavor: Flavor, change: TableChange, declared: DeclaredTable, name: string): Creation {
  const { current } = change;
  // A key of a type such as LARGEINT is in no design, and stays.
  const keepsOwnKey = !current.hash && !change.advised.hash?.length;
  const advised = keepsOwnKey ? { ...change.advised, hash: declared.hash } : change.advised;
  const partitions = partitionChanges(flavor, change, declared);
  const redistributed = !keepsDistribution(declared, advised);
  const properties = {
    ...partitions.properties,
    ...((redistributed || advised.colocate) && distributionProperties(advised, declared)),
    ...((redistributed || advised.colocate || current.colocate) && { colocate_with: advised.colocate ?? null }),
  };
  const keys = keyEdits(flavor, declared, advised, { properties });
  const distribution = redistributed ? distributionClause(advised) : undefined;
  const numbered = declared.columns.filter((column) => column.numbered).map((column) => column.name);
  return {
    create: writeDdl(declared, name, { ...keys.edits, distribution, partition: partitions.clause }),
    wait: partitions.wait,
    remarks: [
      ...keys.remarks,
      ...partitions.remarks,
      ...numbered.map(
        (column) =>
          `The counter of ${change.name}.${column} starts anew, and would repeat values that were copied. Set it above the largest copied value before you load rows without that column.`,
      ),
    ],
  };
}

function ruleClause(flavor: Flavor, rule: PartitionRule | undefined, { columns }: TableChange): string | undefined {
  if (rule?.bounds) return partitionClause({ column: rule.column, bounds: rule.bounds }, columns);
  return rule?.by && flavor.ddl.automaticPartitions(rule);
}

function fromColumns(flavor: Flavor, change: TableChange, name: string): Creation | { unsupported: string } {
  const { partition, ...design } = change.advised;
  const { columns } = change;
  // To keep rows in source order, as a run does, is of no use in a warehouse.
  const firstColumn = columns.flatMap((column) => (isFloat(column.type) ? [] : column.name)).slice(0, 1);
  const sort = design.primaryKey || design.sort?.length ? design.sort : firstColumn;
  const table: TableLayout = { ...design, name: change.name, columns, sort };
  const shape = flavor.shape(table, undefined);
  if ("unsupported" in shape) return shape;
  const create = createTable(flavor, table, shape, {
    name,
    // One replica also stands for "not stated", and must not replace the cluster's default.
    replicas: design.replicas > 1 ? design.replicas : null,
    group: design.colocate,
    partitions: { clause: ruleClause(flavor, partition, change), rule: partition },
  });
  const isReordered = shape.leading.some((column, index) => column !== columns[index]?.name);
  const remarks = [
    ...withoutOwnStatement(change, flavor.title),
    ...shape.adaptations,
    ...(sort === design.sort ? [] : [`${table.name} has no advised order, and is sorted by ${sort}.`]),
    ...(isReordered ? [`Key columns move to the front of ${table.name}. Check loads and SELECT *.`] : []),
  ];
  return { create, remarks };
}

function joinGroup(change: TableChange): Rewrite {
  const group = JSON.stringify(change.advised.colocate ?? "");
  const table = qualified(change, change.name);
  return {
    copy: [],
    swap: [`ALTER TABLE ${table} SET ("colocate_with" = ${group})`],
    table,
    remarks: [
      `${change.name} is not copied: only its colocation group changes, and its tablets may move to other BEs.`,
    ],
  };
}

export function rewrite(flavor: Flavor, change: TableChange): Rewrite {
  if (!needsRewrite(change, change.advised)) return joinGroup(change);
  const declared = change.declared?.engines.includes(flavor.name) ? change.declared : undefined;
  const [source, target] = [qualified(change, change.name), qualified(change, newName(change.name))];
  const creation = declared ? fromOwnStatement(flavor, change, declared, target) : fromColumns(flavor, change, target);
  if ("unsupported" in creation) return { copy: [], swap: [], remarks: [`Left out: ${creation.unsupported}`] };

  const isView = declared?.query !== undefined;
  const hidden = declared && propertyOf(declared, "function_column.sequence_type") ? [SEQUENCE_COLUMN] : [];
  const columns = [...copiedColumns(declared ?? change), ...hidden];
  const insert = `INSERT INTO ${target} ${columnList(columns)}\nSELECT ${columns.map(identifier).join(", ")}\nFROM ${source}`;
  const needs = flavor.needs?.([{ name: change.name, columns: change.columns, replicas: 1 }]) ?? {};
  const kind = isView ? "MATERIALIZED VIEW" : "TABLE";
  const dependents = declared?.dependents ?? [];
  return {
    copy: [
      ...Object.entries(needs).map(([name, value]) => setStatement(name, value)),
      // Its query may name tables without their database.
      ...(isView && change.database ? [useDatabase(change.database)] : []),
      creation.create,
      ...(creation.wait ? [creation.wait] : []),
      isView ? flavor.ddl.refresh(target) : insert,
      countBoth(source, target),
    ],
    swap: [
      flavor.ddl.swap(kind, source, identifier(newName(change.name))),
      `ALTER ${kind} ${target} RENAME ${identifier(oldName(change.name))}`,
      ...dependents.flatMap((view) =>
        view.fixed ? [] : flavor.ddl.reactivate(qualified(view.database ? view : change, view.name)),
      ),
    ],
    table: source,
    remarks: [
      ...creation.remarks,
      ...dependents.flatMap((view) => (view.fixed ? `Create ${view.name} again: it stays with the old table.` : [])),
      "After a swap, check the table's grants, load jobs and materialized views.",
    ],
  };
}
