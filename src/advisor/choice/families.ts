import { adviseBuckets, RULES } from "../../buckets/bucket-count.ts";
import { GB } from "../../buckets/sizes.ts";
import { formatBytes, formatList, plural } from "../../common/format.ts";
import { MAX_BUCKETS } from "../../scenario/schema.ts";
import type { KnownTable } from "../tables/tables.ts";
import { idOf, type Keyed, keyTypes, type Setting } from "./setting.ts";

/** Keys by which tables can meet in place, with the count and group that they then share. */
export interface Family {
  members: Keyed[];
  buckets: number;
  whyBuckets: string;
  /** Undefined on an engine without colocation groups. */
  group: string | undefined;
}

/** Joined tables share the smallest count, but a table this many times smaller than the largest has no say. */
const SIZE_SPREAD = 15;
/** A partition this large is at a scenario's limit by either rule. */
const HUGE_PARTITION_BYTES = 4000 * GB;

/** Gives, for a key, the keys that its table's partners in joins and writes need to match it. */
export function matcher({ demands, used, engine }: Setting): (keyed: Keyed) => Keyed[] {
  type Side = { table: string; columns: (string | null)[] };
  const pairs = new Map<string, [Side, Side]>();
  for (const { table, columns, partners } of demands) {
    for (const partner of partners) {
      const own = { table, columns };
      pairs.set(JSON.stringify([own, partner]), [own, partner]).set(JSON.stringify([partner, own]), [partner, own]);
    }
  }
  const links = [...pairs.values()];
  return (keyed) =>
    links.flatMap(([own, other]) => {
      const table = own.table === keyed.table.name && used.find(({ name }) => name === other.table);
      if (!table) return [];
      const key = keyed.key.flatMap((column) => other.columns[own.columns.indexOf(column)] ?? []);
      const fits =
        new Set(key).size === keyed.key.length &&
        String(keyTypes({ table, key })) === String(keyTypes(keyed)) &&
        (!engine.bucketing.planner.groupForJoins || table.current.replicas === keyed.table.current.replicas);
      return fits ? [{ table, key }] : [];
    });
}

function countBuckets(tables: KnownTable[], { bucketing: { rule }, shape }: Setting) {
  const partitionBytes = ({ storedBytes, partitions }: KnownTable) => storedBytes / partitions;
  const largest = Math.max(...tables.map(partitionBytes));
  const deciding = tables.filter((table) => partitionBytes(table) * SIZE_SPREAD >= largest);
  const { buckets } = adviseBuckets(rule, {
    tables: deciding.map((table) => ({
      rawBytes: Math.min(partitionBytes(table), HUGE_PARTITION_BYTES),
      partitions: 1,
    })),
    compression: 1,
    nodes: shape.nodes,
  });
  const sizes = deciding.map(
    ({ name, storedBytes, partitions }) =>
      `${name} (${formatBytes(storedBytes)}${partitions > 1 ? ` in ${partitions} partitions` : ""})`,
  );
  const { title, sharesBuckets } = RULES[rule];
  const byRule = `The ${title} gives ${plural(buckets, "bucket")} for ${formatList(sizes)} on ${plural(shape.nodes, "node")}`;
  if (Math.max(buckets, sharesBuckets ? 0 : shape.cores) > MAX_BUCKETS) {
    const whyBuckets = `It gets ${MAX_BUCKETS} buckets, the most that a scenario takes. ${formatList(sizes)} on this cluster could use more: see layoutbench buckets.`;
    return { buckets: MAX_BUCKETS, whyBuckets };
  }
  if (sharesBuckets || buckets >= shape.cores) return { buckets, whyBuckets: `${byRule}.` };
  return {
    buckets: shape.cores,
    whyBuckets: `${byRule}, raised to ${shape.cores} so that every core has one to read.`,
  };
}

/** Sorts keys into families, and gives each key its own. */
export function withFamilies<T extends Keyed>(keys: readonly T[], setting: Setting): (T & { family: Family })[] {
  const matches = matcher(setting);
  const left = new Map(keys.map((keyed) => [idOf(keyed.table.name, keyed.key), keyed]));
  const take = ({ table, key }: Keyed) => {
    const keyed = left.get(idOf(table.name, key));
    left.delete(idOf(table.name, key));
    return keyed ? [keyed] : [];
  };
  const groups = new Set(setting.tables.list.map(({ current }) => current.colocate));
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
    for (const member of members) members.push(...matches(member).flatMap(take));
    const family: Family = {
      members,
      ...countBuckets([...new Set(members.map(({ table }) => table))], setting),
      group: setting.engine.bucketing.planner.groupForJoins ? newGroup(first.key) : undefined,
    };
    return members.map((member) => ({ ...member, family }));
  });
}
