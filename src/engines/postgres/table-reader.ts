import { quoteIdentifier } from "../../common/duckdb.ts";
import { type Column, isDecimal } from "../../common/table.ts";
import { LAST_DAY } from "../bucket-hash.ts";
import type { EngineRequest } from "../engine.ts";
import type { Connection } from "../row-servers/connection.ts";
import { surveyTheirs } from "../row-servers/server-set.ts";
import type { TableDescription, TableReader } from "../table-reader.ts";
import { COMBINE_CONSTANT, PARTITION_SEED } from "./bucket-hash.ts";
import { columnsOf, definitionOf, readRows, TREE } from "./catalog.ts";
import { typeName } from "./names.ts";
import { ReadOnlyConnection } from "./read-only-connection.ts";
import { dbms } from "./server/dbms.ts";
import { translateNames } from "./translate.ts";
import { whyVolatile } from "./volatile.ts";

const SPELLINGS: [RegExp, string][] = [
  [/^double precision$/, "DOUBLE"],
  [/^real$/, "FLOAT"],
  [/^numeric(?=\()/, "DECIMAL"],
  [/^character( varying)?(\(\d+\))?$/, "VARCHAR"],
  [/^timestamp(\(\d\))? with(out)? time zone$/, "TIMESTAMP"],
];
const commonSpelling = (type: string) => SPELLINGS.reduce((text, [own, common]) => text.replace(own, common), type);

function valueHashSql({ name, type }: Column): string {
  const call = (hash: string, value: string) => `${hash}(${value}, ${PARTITION_SEED})`;
  if (isDecimal(type)) return call("hash_numeric_extended", name);
  if (type === "VARCHAR") return call("hashtextextended", `${name}::text COLLATE "C"`);
  if (type === "BOOLEAN") return call("hashint4extended", `${name}::integer`);
  if (type === "DATE") {
    const infinities = `WHEN 'infinity' THEN ${LAST_DAY} WHEN '-infinity' THEN ${-LAST_DAY - 1n}`;
    return call("hashint4extended", `CASE ${name} ${infinities} ELSE ${name} - DATE '2000-01-01' END`);
  }
  if (type === "TIMESTAMP") return call("timestamp_hash_extended", `${name}::timestamp`);
  return call(type === "FLOAT" || type === "DOUBLE" ? "hashfloat8extended" : "hashint8extended", name);
}

/** `hash_combine64`. Sums go through NUMERIC, since a BIGINT would refuse to wrap. */
export function bucketSql(key: readonly Column[], buckets: number): string {
  const [half, whole] = [2n ** 63n, 2n ** 64n];
  const hash = key.reduce((earlier, column) => {
    const sum = `${valueHashSql(column)}::numeric + ${COMBINE_CONSTANT} + (h << 54) + ((h >> 7) & ${2n ** 57n - 1n})`;
    const wrapped = `((${sum} + ${half + 2n * whole}) % ${whole} - ${half})::bigint`;
    return `(SELECT coalesce(h # ${wrapped}, h) FROM (SELECT ${earlier} AS h OFFSET 0) earlier)`;
  }, "0::bigint");
  return `((${hash}::numeric + ${whole}) % ${whole} % ${buckets})::integer`;
}

async function describe(connection: Connection, table: string, signal: AbortSignal): Promise<TableDescription> {
  // The catalog would also describe a table that this user may not read.
  await connection.run(`SELECT FROM ${table} LIMIT 0`, signal);
  const columns = await columnsOf(connection, table, signal);
  const [[rows, bytes] = []] = await connection.query(
    `${TREE} SELECT CASE WHEN bool_and(reltuples >= 0) THEN sum(reltuples::numeric) END,
      CASE WHEN bool_and(relkind IN ('r', 'm')) THEN sum(pg_table_size(oid)) END
    FROM tree JOIN pg_class USING (oid) WHERE relkind <> 'p'`,
    signal,
    [table],
  );
  return {
    columns: columns.map(([name, type, declared]) => ({
      name: name ?? "",
      type: commonSpelling(type ?? ""),
      declared: declared ?? "",
    })),
    rows: rows ? Math.round(Number(rows)) : null,
    bytes: bytes ? Number(bytes) : null,
  };
}

async function typeOf(connection: Connection, select: string, signal: AbortSignal): Promise<string> {
  const { types } = await connection.run(`${select}\nLIMIT 0`, signal, { single: true });
  return commonSpelling((await connection.query("SELECT format_type($1, $2)", signal, types[0]))[0]?.[0] ?? "");
}

export async function openTableReader(request: EngineRequest, signal: AbortSignal): Promise<TableReader> {
  const { server } = await surveyTheirs(dbms, { ...request, withoutFiles: true }, signal);
  const reader = new ReadOnlyConnection(await server.connect(undefined, signal));
  const quoted = (name: readonly string[]) => name.map(quoteIdentifier).join(".");
  return {
    query: (sql, signal) => reader.run(sql, signal, (connection) => readRows(connection, translateNames(sql), signal)),
    whyRefused: (sql, signal) => reader.transaction(signal, (connection) => whyVolatile(connection, sql, signal)),
    // The name is checked too, since a view may call any function.
    describe: (name, signal) =>
      reader.run(quoted(name), signal, (connection) => describe(connection, quoted(name), signal)),
    definition: (name, signal) =>
      reader.transaction(signal, (connection) => definitionOf(connection, quoted(name), signal)),
    typeOf: (_expression, select, signal) =>
      reader.run(select, signal, (connection) => typeOf(connection, select, signal)),
    typeName,
    bucketSql,
    close: () => server.close(),
  };
}
