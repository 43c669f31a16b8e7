import { formatList, formatWhole, plural } from "../../common/format.ts";
import { isWithin } from "../../common/lists.ts";
import { isFloat, type Value } from "../../common/table.ts";
import { judgeSkew } from "../../skew/judge-skew.ts";
import type { Skew, ValueShare } from "../../skew/measure-skew.ts";
import type { Arrangement, KnownTable } from "../tables/tables.ts";
import { randomBuckets, saltedKey } from "./alternatives.ts";
import type { Rejection } from "./choice.ts";
import { type Keyed, keyTypes, percent, rehashed, type Setting, uniqueKeyOf } from "./setting.ts";

export type Veto = Pick<Rejection, "cause" | "reason">;

/** Few buckets hide a hot value. One with this share fills a bucket twice over at about 20, whatever the count is now. */
const HOT_SHARE = 0.05;
/** A hot value has this many times the median value's rows. */
const HOT_OVER_USUAL = 5;
/** A few per cent of NULLs are ordinary in a foreign key, so they are borne further than a hot value. */
const MOST_NULL_SHARE = 0.1;
const MOST_NULL_OVER_MEAN = 5;
const VALUES_PER_NODE = 1000;
const VALUES_PER_BUCKET = 2;

const count = (figure: number) => formatWhole(Math.round(figure));
const isNull = (value: Value[]) => value.every((part) => part === null);

export const nullGroup = (skew: Skew): ValueShare | undefined => skew.top.find(({ value }) => isNull(value));

export function whyUnsupported({ name, columns }: KnownTable, arrangement: Arrangement, { engine }: Setting) {
  return engine.design({ database: "advice", tables: [{ name, columns, ...arrangement }], settings: {} }).unsupported;
}

export function engineVeto(keyed: Keyed, buckets: number, setting: Setting): Veto | undefined {
  const { table, key } = keyed;
  const refuse = (reason: string | undefined) => (reason ? { cause: "engine" as const, reason } : undefined);
  const types = keyTypes(keyed);
  const unfit = types.findIndex((type) => !type || isFloat(type) || !setting.bucketing.hash.step(type));
  if (unfit >= 0) {
    return refuse(
      `${key[unfit]} is ${types[unfit] ?? "of a type"}, which cannot be a bucket key. Store it as an integer, a DECIMAL or a text.`,
    );
  }
  const unique = uniqueKeyOf(table);
  if (unique && !isWithin(key, unique)) {
    return refuse(
      `The table's model lets it be hashed only on columns of its key, ${formatList(unique)}. Another hash key takes a copy of the table with duplicate keys.`,
    );
  }
  return refuse(whyUnsupported(table, rehashed(keyed, buckets), setting));
}

async function nullsVeto(keyed: Keyed, share: number, buckets: number, { tables }: Setting): Promise<Veto> {
  const nulls = keyed.key.map(() => null);
  const cause = `It is NULL in ${percent(share)} of the rows, which all go to one of the ${plural(buckets, "bucket")}.`;
  const reason = `${cause} ${randomBuckets(keyed, buckets)} ${await saltedKey(keyed, nulls, buckets, tables)}`;
  return { cause: "nulls", reason: reason.trim() };
}

function fewValuesVeto(keyed: Keyed, distinct: number, buckets: number, { shape }: Setting): Veto | undefined {
  // A small table cannot have thousands of values a node, and may be a sample of one that has.
  const byNodes = Math.min(VALUES_PER_NODE * shape.nodes, Math.sqrt(keyed.table.rows));
  const needed = Math.ceil(Math.max(VALUES_PER_BUCKET * buckets, byNodes));
  if (distinct >= needed) return undefined;
  const remedy =
    keyed.table.rows < VALUES_PER_NODE
      ? "Advise on more rows."
      : `Add a column to the key. ${randomBuckets(keyed, buckets)}`;
  return {
    cause: "few-values",
    reason: `It has ${count(distinct)} distinct values, and ${count(keyed.table.rows)} rows in ${plural(buckets, "bucket")} on ${plural(shape.nodes, "node")} need ${count(needed)} to spread evenly. ${remedy}`,
  };
}

/** What the engine and the column statistics have against a key. It is cheap beside measuring skew. */
export async function quickVeto(keyed: Keyed, buckets: number, setting: Setting): Promise<Veto | undefined> {
  const { table, key } = keyed;
  const refused = engineVeto(keyed, buckets, setting);
  if (refused || table.rows === 0) return refused;
  const columns = await Promise.all(key.map((column) => setting.tables.statistics(table.name, column)));
  // At least this share of rows is NULL in every column.
  const nullShare = 1 - columns.reduce((sum, each) => sum + 1 - (each.nullShare ?? 0), 0);
  if (nullShare >= MOST_NULL_SHARE) return nullsVeto(keyed, nullShare, buckets, setting);
  const isEnough = ({ distinct }: (typeof columns)[number]) =>
    distinct !== null && !fewValuesVeto(keyed, distinct, buckets, setting);
  if (columns.some(isEnough)) return undefined;
  const distinct = key.length === 1 ? (columns[0]?.distinct ?? null) : await setting.tables.distinct(table.name, key);
  return distinct === null ? undefined : fewValuesVeto(keyed, distinct, buckets, setting);
}

/** `skew` is of the whole table, so a query's filter on the key neither causes nor hides a veto. */
export async function skewVeto(keyed: Keyed, skew: Skew, setting: Setting): Promise<Veto | undefined> {
  const { top, spread, distinct, maxOverMean } = skew;
  const buckets = skew.bucketRows.length;
  const { verdict, cause, culprit } = judgeSkew(skew);
  const nullShare = nullGroup(skew)?.share ?? 0;
  if (nullShare >= MOST_NULL_SHARE || (cause === "nulls" && maxOverMean >= MOST_NULL_OVER_MEAN)) {
    return nullsVeto(keyed, nullShare, buckets, setting);
  }
  const fullest = `the fullest of ${plural(buckets, "bucket")} holds ${maxOverMean.toFixed(1)} times the mean`;
  const hidden = top.find(
    ({ value, share, rows }) => !isNull(value) && share >= HOT_SHARE && rows > HOT_OVER_USUAL * (spread?.median ?? 0),
  );
  const hot = hidden ?? (verdict === "skewed" && cause === "hot-value" ? culprit : null);
  if (hot) {
    const value = hot.value.map((part) => part ?? "NULL").join(", ");
    const worse = verdict === "skewed" ? "" : ", and more buckets would make that worse";
    const instead = `${randomBuckets(keyed, buckets)} ${await saltedKey(keyed, hot.value, buckets, setting.tables)}`;
    const reason = `The value ${value} has ${percent(hot.share)} of the rows: ${fullest}${worse}. ${instead}`;
    return { cause: "skewed", reason: reason.trim() };
  }
  if (verdict !== "skewed" || cause === "nulls") return fewValuesVeto(keyed, distinct, buckets, setting);
  return {
    cause: cause === "few-values" ? cause : "skewed",
    reason: `Its ${count(distinct)} values fall unevenly under ${setting.bucketing.hash.name}: ${fullest}. Add a column to the key. ${randomBuckets(keyed, buckets)}`,
  };
}
