import { stringify } from "yaml";
import { quoteIdentifier, quoteString } from "../../common/duckdb.ts";
import { findByName } from "../../common/suggest.ts";
import { isDecimal, isInteger, type Value } from "../../common/table.ts";
import type { Tables } from "../tables/tables.ts";
import { keyTypes, type TableAndKey } from "./context.ts";

const SALTS = 256;

/** Bare where it can be, as the engines do not quote alike. */
const columnSql = (name: string) => (/^[a-z_]\w*$/i.test(name) ? name : quoteIdentifier(name));

/** An entry of a layout's `tables`, on one line. */
const scenarioText = (table: string, layout: object) => {
  const mapping = stringify({ [table]: layout }, { collectionStyle: "flow", lineWidth: 0 }).trim();
  const withoutBraces = mapping.slice("{ ".length, -" }".length);
  return `\`${withoutBraces}\``;
};

export function randomBuckets({ table }: TableAndKey, buckets: number): string {
  if (table.keyMustBeWithin) return "A table with a unique key can be hashed only on columns of that key.";
  return `Random buckets are even, but every join and aggregate then shuffles. In a scenario: ${scenarioText(table.name, { buckets })}.`;
}

/** A key that distributes one value over many buckets. Empty where the table cannot have one. */
export async function saltedKey(
  candidateKey: TableAndKey,
  hot: Value[],
  buckets: number,
  tables: Tables,
): Promise<string> {
  const { table, key } = candidateKey;
  if (table.keyMustBeWithin) return "";
  const others = table.columns.filter(({ name }) => !key.includes(name));
  const integers = others.filter(({ type }) => isInteger(type));
  const sources = await Promise.all(
    (integers.length > 0 ? integers : others).map(async ({ name }) => ({
      name,
      distinct: (await tables.statistics(table.name, name)).distinct ?? 0,
    })),
  );
  const [source] = sources.sort((a, b) => b.distinct - a.distinct);
  if (!source) return "";

  const isHot = keyTypes(candidateKey).map((type = "VARCHAR", index) => {
    const [column, value = null] = [columnSql(key[index] as string), hot[index]];
    if (value === null) return `${column} IS NULL`;
    return `${column} = ${isInteger(type) || isDecimal(type) ? value : quoteString(value)}`;
  });
  const number = `${integers.length > 0 ? "abs" : "hash"}(${columnSql(source.name)})`;
  let salt = "salt";
  while (findByName(table.columns, salt)) salt += "_";
  const columns = { [salt]: `CASE WHEN ${isHot.join(" AND ")} THEN CAST(${number} % ${SALTS} AS INTEGER) ELSE 0 END` };
  const text = scenarioText(table.name, { columns, hash: [...key, salt], buckets });
  return `A salted key distributes that value over many buckets, but joins then shuffle, and so do aggregates unless they group by ${salt} first. In a scenario: ${text}.`;
}
