import { adviseBuckets, RULES } from "../../buckets/bucket-count.ts";
import { GB } from "../../buckets/sizes.ts";
import { formatBytes, formatList, plural } from "../../common/format.ts";
import { MAX_BUCKETS } from "../../scenario/schema.ts";
import type { KeyColumns } from "../movement/movement.ts";
import { groupKeyTypes } from "../tables/design-rules.ts";
import type { KnownTable } from "../tables/tables.ts";
import { type ChoiceContext, idOf, type TableAndKey } from "./context.ts";

/** Keys on which tables could be colocated, and the bucket count that they would then share. */
export interface ColocationGroup {
  members: TableAndKey[];
  buckets: number;
  whyBuckets: string;
  /** Undefined on an engine without colocation groups. */
  name: string | undefined;
}

/** Colocated tables share the smallest bucket count, ignoring any table this many times smaller than the largest. */
const MAX_SIZE_RATIO = 15;
/** By either rule, a partition this large already gets the most buckets that a scenario allows. */
const HUGE_PARTITION_BYTES = 4000 * GB;

/** Returns a function that finds, for a key, the matching keys of the tables that its table is joined or written with. */
export function partnerKeyFinder(context: ChoiceContext): (candidateKey: TableAndKey) => TableAndKey[] {
  const { requirements, used, rules } = context;
  const pairs = new Map<string, [KeyColumns, KeyColumns]>();
  for (const { table, columns, partners } of requirements) {
    for (const partner of partners) {
      const own = { table, columns };
      pairs.set(JSON.stringify([own, partner]), [own, partner]);
      pairs.set(JSON.stringify([partner, own]), [partner, own]);
    }
  }
  const links = [...pairs.values()];
  return (candidateKey) =>
    links.flatMap(([own, other]) => {
      if (own.table !== candidateKey.table.name) return [];
      const table = used.find(({ name }) => name === other.table);
      if (!table) return [];
      const key = candidateKey.key.flatMap((column) => other.columns[own.columns.indexOf(column)] ?? []);
      const fits =
        key.length > 0 &&
        new Set(key).size === candidateKey.key.length &&
        String(groupKeyTypes(table, key)) === String(groupKeyTypes(candidateKey.table, candidateKey.key)) &&
        (!rules.groupForJoins || table.current.replicas === candidateKey.table.current.replicas);
      return fits ? [{ table, key }] : [];
    });
}

export function countBuckets(tables: KnownTable[], { engine, cluster }: ChoiceContext) {
  const { rule } = engine.bucketing;
  const partitionBytes = ({ storedBytes, partitions }: KnownTable) => storedBytes / partitions;
  const largest = Math.max(...tables.map(partitionBytes));
  const deciding = tables.filter((table) => partitionBytes(table) * MAX_SIZE_RATIO >= largest);
  const { buckets } = adviseBuckets(rule, {
    tables: deciding.map((table) => ({
      rawBytes: Math.min(partitionBytes(table), HUGE_PARTITION_BYTES),
      partitions: 1,
    })),
    compression: 1,
    nodes: cluster.nodes,
  });
  const sizes = deciding.map(
    ({ name, storedBytes, partitions }) =>
      `${name} (${formatBytes(storedBytes)}${partitions > 1 ? ` in ${partitions} partitions` : ""})`,
  );
  const { title, sharesBuckets } = RULES[rule];
  const byRule = `The ${title} gives ${plural(buckets, "bucket")} for ${formatList(sizes)} on ${plural(cluster.nodes, "node")}`;
  if (Math.max(buckets, sharesBuckets ? 0 : cluster.cores) > MAX_BUCKETS) {
    const most = MAX_BUCKETS - (MAX_BUCKETS % cluster.nodes) || MAX_BUCKETS;
    const whyBuckets = `The count is capped at ${most}, the largest that a scenario allows and that divides evenly over the nodes. ${formatList(sizes)} on this cluster could use more: see layoutbench buckets.`;
    return { buckets: most, whyBuckets };
  }
  if (sharesBuckets || buckets >= cluster.cores) return { buckets, whyBuckets: `${byRule}.` };
  return {
    buckets: cluster.cores,
    whyBuckets: `${byRule}. That is raised to ${cluster.cores}, so that every core has a bucket to read.`,
  };
}

/** Groups the keys that match each other, and returns each key with its group. */
export function withColocationGroups<T extends TableAndKey>(
  keys: readonly T[],
  context: ChoiceContext,
): (T & { colocation: ColocationGroup })[] {
  const matches = partnerKeyFinder(context);
  const ungrouped = new Map(
    keys.map((candidateKey) => [idOf(candidateKey.table.name, candidateKey.key), candidateKey]),
  );
  const take = ({ table, key }: TableAndKey) => {
    const candidateKey = ungrouped.get(idOf(table.name, key));
    ungrouped.delete(idOf(table.name, key));
    return candidateKey ? [candidateKey] : [];
  };
  const groups = new Set(context.tables.list.map(({ current }) => current.colocate));
  const newGroup = (key: string[]) => {
    const stem = `by_${key.join("_").toLowerCase().replace(/\W+/g, "_").slice(0, 40)}`;
    let name = stem;
    for (let number = 2; groups.has(name); number++) name = `${stem}_${number}`;
    groups.add(name);
    return name;
  };
  return keys.flatMap((first) => {
    const members = take(first);
    if (members.length === 0) return [];
    // The loop also visits the members that it adds.
    for (const member of members) members.push(...matches(member).flatMap(take));
    const colocation: ColocationGroup = {
      members,
      ...countBuckets([...new Set(members.map(({ table }) => table))], context),
      name: context.rules.groupForJoins && first.key.length > 0 ? newGroup(first.key) : undefined,
    };
    return members.map((member) => ({ ...member, colocation }));
  });
}
