import { formatBytes, formatList, plural } from "../../common/format.ts";
import { findByName } from "../../common/suggest.ts";
import { type Aggregate, type Join, operatorsOf, type QueryFacts, type Scan } from "../../engines/facts.ts";
import type { PlannerRules } from "../../engines/planner-rules.ts";
import type { Cause } from "../../scenario/causes.ts";
import { type Column, type Key, placeOf, traceKey, withEqualColumns } from "./keys.ts";
import { type OperatorInput, PlanGraph } from "./plan-graph.ts";

export interface Diagnosis {
  cause: Cause;
  /** What happened, why, and the fix. */
  text: string;
}

/** A table as the engine says it is, not as the scenario asked for it. */
export interface StoredTable {
  name: string;
  /** Its name on the engine, which may have had to differ. */
  storedAs: string;
  columns: Column[];
  rows: number | null;
  /** Empty when it is not hashed. */
  hash: string[];
  buckets: number | null;
  colocation: { group: string; stable: boolean | null } | null;
}

export interface Circumstances {
  /** The tables that the query reads. */
  tables: StoredTable[];
  settings: Record<string, string>;
  rules: PlannerRules;
}

interface Input {
  moved: boolean;
  grouped: boolean;
  scanOnly: boolean;
  keys: Key[];
  /** Of the tables read here, the one whose buckets come nearest to serving the keys. */
  table: StoredTable | undefined;
  partitionsRead: number | null;
}

type Hashed = Input & { table: StoredTable };
type Finding = [cause: Cause, text: string];

const isNamed = (column: Column | undefined, name: string) => column?.name.toLowerCase() === name.toLowerCase();
const isHashed = (input: Input): input is Hashed => Boolean(input.table?.hash.length);
const places = ({ table, keys }: Hashed) => table.hash.map((column) => placeOf(column, keys));
const covers = (input: Input): input is Hashed => isHashed(input) && !places(input).includes(-1);
/** Whether a bucket column is among the keys at all, even inside a cast or a function. */
const sharesAColumn = (input: Input): input is Hashed =>
  isHashed(input) &&
  input.table.hash.some(
    (name) => placeOf(name, input.keys) >= 0 || input.keys.some(({ column }) => isNamed(column, name)),
  );
const keyList = (keys: readonly Key[]) => `(${keys.map(({ text }) => text).join(", ")})`;

export const tableOfScan = ({ table }: Scan, tables: readonly StoredTable[]): StoredTable | undefined =>
  findByName(tables, table ?? "") ?? tables.find(({ storedAs }) => table && storedAs.startsWith(`${table}__`));

function inputOf(side: OperatorInput, keyTexts: string[], { tables }: Circumstances): Input {
  const read = side.scans.flatMap((scan) => {
    const table = tableOfScan(scan, tables);
    return table ? [{ table, partitionsRead: scan.partitions?.[0] ?? null }] : [];
  });
  // A name that two tables have is this side's own.
  const columns = [...read.map(({ table }) => table), ...tables].flatMap((table) => table.columns);
  const equalities = side.equalities.map((pair) => pair.map((text) => traceKey(text, columns)));
  const base = {
    moved: side.shuffle !== undefined,
    grouped: side.grouped,
    scanOnly: side.scanOnly,
    keys: keyTexts.map((text) => withEqualColumns(traceKey(text, columns), equalities)),
  };
  const served = (input: Hashed) => places(input).filter((place) => place >= 0).length;
  const candidates = read
    .map((each) => ({ ...base, ...each }))
    .sort((a, b) => served(b) - served(a) || (b.table.rows ?? 0) - (a.table.rows ?? 0));
  return (
    candidates.find(covers) ??
    candidates.find(isHashed) ??
    candidates[0] ?? { ...base, table: undefined, partitionsRead: null }
  );
}

function settingInTheWay(
  blocks: PlannerRules["settings"][number]["blocks"],
  { rules, settings }: Circumstances,
): Finding | undefined {
  const rule = rules.settings.find(
    (each) => each.blocks === blocks && settings[each.name]?.toLowerCase() === each.value,
  );
  return rule && ["setting", `${rule.name} is ${rule.value}, ${rule.effect} ${rule.fix}`];
}

/** What keeps one hashed table's own buckets from serving the keys. `other` is a join's other side. */
function ownObstacle(input: Hashed, other: Input | undefined, circumstances: Circumstances): Finding | undefined {
  const { table, keys, partitionsRead } = input;
  const missing = table.hash.filter((column) => placeOf(column, keys) < 0);
  const wrapped = keys.findIndex(({ column }) => missing.some((name) => isNamed(column, name)));
  const key = keys[wrapped];

  if (key?.column && key.form === "cast") {
    const partner = other?.keys[wrapped]?.column;
    const types = partner
      ? `${key.column.name} is ${key.column.type} and ${partner.name} is ${partner.type}`
      : `${key.column.name} is ${key.column.type}`;
    return [
      "cast",
      `${types}, and the key is ${key.text}, which hashes differently. Store the key in one type everywhere, and drop the cast.`,
    ];
  }
  if (key)
    return [
      "missing-column",
      `the key is ${key.text}, not the bucket column itself. Store that expression as a column and hash on it.`,
    ];
  if (missing.length > 0) {
    // A key that could not be traced may be the bucket column under another name.
    if (keys.length === 0 || keys.some(({ column }) => !column)) return undefined;
    return [
      "missing-column",
      `${table.name} is hashed on (${table.hash.join(", ")}), and the keys ${keyList(keys)} lack ${formatList(missing)}. Hash the table only on columns among those keys, provided they have many distinct values.`,
    ];
  }
  if (circumstances.rules.groupAcrossPartitions && !table.colocation && (partitionsRead ?? 0) > 1) {
    return [
      "partitions-without-group",
      `${partitionsRead} partitions of ${table.name} are read, and without a colocation group the engine uses its buckets only when a single partition is read. Give it a colocate group.`,
    ];
  }
  if (table.colocation?.stable === false) {
    return [
      "unstable-group",
      `the colocation group of ${table.name} is unstable while its buckets move. Wait until it is stable, and run again.`,
    ];
  }
  return other && keys.length > table.hash.length ? settingInTheWay("subset-joins", circumstances) : undefined;
}

/** What keeps two tables, each hashed on the join's keys, from meeting bucket by bucket. */
function pairObstacle(left: Hashed, right: Hashed, circumstances: Circumstances): Finding | undefined {
  const [a, b] = [left.table, right.table];
  if (places(left).join() !== places(right).join()) {
    return [
      "unpaired-keys",
      `${a.name} is hashed on (${a.hash.join(", ")}) and ${b.name} on (${b.hash.join(", ")}), and the join does not compare these columns with each other in this order. Hash both on matching columns in the same order.`,
    ];
  }
  const types = (input: Hashed) => places(input).map((place) => input.keys[place]?.column?.type);
  if (circumstances.rules.equalKeyTypes && types(left).join() !== types(right).join()) {
    return [
      "cast",
      `the bucket key of ${a.name} is (${types(left).join(", ")}) and that of ${b.name} is (${types(right).join(", ")}). Store the key in one type everywhere.`,
    ];
  }
  if (a.buckets !== null && b.buckets !== null && a.buckets !== b.buckets) {
    return [
      "unequal-buckets",
      `${a.name} has ${a.buckets} buckets and ${b.name} has ${b.buckets}. Give both the same count.`,
    ];
  }
  if (circumstances.rules.groupForJoins && a !== b && (!a.colocation || a.colocation.group !== b.colocation?.group)) {
    return [
      "no-group",
      `${a.name} and ${b.name} are not in one colocation group, so equal buckets may lie on different nodes. Give both the same colocate group.`,
    ];
  }
  return settingInTheWay("colocated-joins", circumstances);
}

/** It holds whatever the keys are, which a subquery may have renamed. */
function groupedFirst(inputs: Input[], { rules }: Circumstances): Finding | undefined {
  const table = rules.joinsOnlyTables && inputs.find(({ grouped }) => grouped)?.table;
  if (!table) return undefined;
  return [
    "grouped-first",
    `${table.name} is grouped before the join, and this engine runs a colocate join only directly on tables. The grouping runs within each bucket, so only its results are shuffled. To shuffle less, join first and group afterwards.`,
  ];
}

/** Why the left side moved as well, although the right could have been sent to its buckets. */
function noBucketShuffle(join: Join, left: Input, right: Input, circumstances: Circumstances): Finding | undefined {
  const { bucketShuffleMinimum } = circumstances.rules;
  // Older planners never keep the left side in place for these.
  if (/right outer|right anti|full/.test(join.type ?? "")) return undefined;
  if (!left.moved || !right.moved || !covers(left) || ownObstacle(left, right, circumstances)) return undefined;
  const setting = settingInTheWay("bucket-shuffle-joins", circumstances);
  if (setting || !bucketShuffleMinimum) return setting;
  const [fewest] = [left, right]
    .flatMap(({ table, scanOnly, partitionsRead }) =>
      scanOnly && table?.buckets ? { name: table.name, buckets: table.buckets * (partitionsRead ?? 1) } : [],
    )
    .sort((a, b) => a.buckets - b.buckets);
  if (!fewest) return undefined;
  return [
    "too-few-buckets",
    `it reads ${plural(fewest.buckets, "bucket")} of ${fewest.name}, and a bucket-shuffle join, which would not shuffle ${left.table.name}, needs at least ${bucketShuffleMinimum.formula} in each table. Give both tables that many buckets, or colocate them.`,
  ];
}

const UNKNOWN: Finding = ["unknown", "the cause is not known. See the stored plan."];

/** Spark joins `a <=> b` on `coalesce(a, 0)` and `isnull(a)`, and shuffles on both. */
function nullSafeKey(input: Input): Finding | undefined {
  const isServed = !isHashed(input) || !places(input).includes(-1);
  if (isServed) return undefined;
  const texts = input.keys.map(({ text }) => text);
  const compared = texts
    .flatMap((text) => /^isnull\((.+)\)$/i.exec(text)?.[1] ?? [])
    .find((name) => texts.some((text) => text.startsWith(`coalesce(${name},`)));
  if (!compared) return undefined;
  return [
    "null-safe",
    `${compared} is compared with <=>, as in IS NOT DISTINCT FROM, INTERSECT and EXCEPT, and this engine turns that into a join on two expressions, which cannot use any buckets. Join with = instead. If NULLs must match, store a value in their place, and hash and join on that column.`,
  ];
}

function joinObstacle(left: Input, right: Input, circumstances: Circumstances): Finding | undefined {
  const own = (input: Input, other: Input) => (isHashed(input) ? ownObstacle(input, other, circumstances) : undefined);
  const found =
    settingInTheWay("buckets", circumstances) ??
    nullSafeKey(left) ??
    nullSafeKey(right) ??
    own(left, right) ??
    own(right, left);
  if (found) return found;
  if (covers(left) && covers(right)) return pairObstacle(left, right, circumstances);
  const plain = [left, right].find((input) => input.moved && input.table && !isHashed(input));
  if (!plain?.table || ![left, right].some(covers)) return undefined;
  return [
    "not-hashed",
    `${plain.table.name} is not hashed, so its rows have to be shuffled. Hash it on ${keyList(plain.keys)} like the other side.`,
  ];
}

function diagnoseJoin(join: Join, graph: PlanGraph, circumstances: Circumstances): Diagnosis[] {
  const [left, right] = graph.sides(join).map((side, index) =>
    inputOf(
      side,
      join.keys.map((pair) => pair[index] ?? ""),
      circumstances,
    ),
  );
  if (!left || !right || ![left, right].some(isHashed)) return [];
  const names = [left, right].map(({ table }) => table?.name ?? "an earlier result");
  const subject = `The join of ${names.join(" and ")}`;

  if (left.moved || right.moved) {
    // Rows that an earlier shuffle has already spread owe nothing to any layout.
    if (![left, right].some(({ moved, table }) => moved && table)) return [];
    // What has reached the coordinator is joined there, and the step that brought it there has the cause.
    if (join.strategy === "coordinator" && !(left.table && right.table)) return [];
    const [cause, text] =
      joinObstacle(left, right, circumstances) ?? groupedFirst([left, right], circumstances) ?? UNKNOWN;
    const found = [{ cause, text: `${subject} still shuffles: ${text}` }];
    const both = noBucketShuffle(join, left, right, circumstances);
    return both ? [...found, { cause: both[0], text: `${subject} shuffles both sides: ${both[1]}` }] : found;
  }
  return join.strategy === "broadcast" ? diagnoseBroadcast(subject, left, right, circumstances) : [];
}

/** A dimension that is joined on some other column was never meant to be colocated, so nothing is said of it. */
function diagnoseBroadcast(subject: string, left: Input, right: Input, circumstances: Circumstances): Diagnosis[] {
  if (!sharesAColumn(left) || !sharesAColumn(right)) return [];
  const found: Diagnosis[] = [];
  if (covers(left) && covers(right)) {
    found.push({
      cause: "broadcast",
      text: `${subject} is a broadcast: the planner judged one side small enough to copy to every node, so the join does not use the buckets. Try a larger scale, or ${circumstances.rules.broadcastFix}.`,
    });
  }
  const obstacle = joinObstacle(left, right, circumstances);
  if (obstacle) {
    const [cause, text] = obstacle;
    found.push({ cause, text: `${subject} is a broadcast, and without one it would shuffle: ${text}` });
  }
  return found;
}

/** An aggregate with few groups moves almost nothing, whatever the layout. */
const SLIGHT_BYTES = 100_000;

function diagnoseAggregate(
  aggregate: Aggregate,
  graph: PlanGraph,
  circumstances: Circumstances,
): Diagnosis | undefined {
  const [side] = graph.sides(aggregate);
  if (!side?.shuffle) return undefined;
  const input = inputOf(side, side.shuffle.keys.length > 0 ? side.shuffle.keys : aggregate.keys, circumstances);
  if (!isHashed(input)) return undefined;
  const [cause, text] =
    settingInTheWay("buckets", circumstances) ?? ownObstacle(input, undefined, circumstances) ?? UNKNOWN;
  const { bytes } = side.shuffle;
  const slight =
    typeof bytes === "number" && bytes < SLIGHT_BYTES
      ? ` It moves only ${formatBytes(bytes)} here, so there is little to gain.`
      : "";
  return { cause, text: `The aggregate over ${input.table.name} still shuffles: ${text}${slight}` };
}

/** For each join or aggregate over a hashed table that made no use of its buckets: the cause and the fix. */
export function diagnose(facts: Pick<QueryFacts, "operators">, circumstances: Circumstances): Diagnosis[] {
  const { tables } = circumstances;
  if (!tables.some(({ hash }) => hash.length > 0)) return [];
  const empty = tables.filter(({ rows }) => rows === 0);
  if (empty.length > 0) {
    const names = formatList(empty.map(({ name }) => name));
    return [
      {
        cause: "empty-table",
        text: `There are no rows in ${names}, so the plan says nothing about the layout. Load representative rows.`,
      },
    ];
  }
  const graph = new PlanGraph(facts.operators);
  const found = [
    ...operatorsOf(facts, "join").flatMap((join) => diagnoseJoin(join, graph, circumstances)),
    ...operatorsOf(facts, "aggregate").map((aggregate) => diagnoseAggregate(aggregate, graph, circumstances)),
  ];
  return [...new Map(found.flatMap((each) => (each ? [[each.text, each]] : []))).values()];
}
