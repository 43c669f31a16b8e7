import { messageOf } from "../../common/errors.ts";
import type { Column, ColumnType } from "../../common/table.ts";
import { SqlText } from "../../sql/sql-text.ts";
import { isAggregateState } from "../ddl/columns.ts";
import type { EngineRequest } from "../engine.ts";
import { layoutType, type TableReader } from "../table-reader.ts";
import { dialect, identifier, literal } from "./dialect.ts";
import type { Flavor } from "./flavor.ts";
import { applySettings } from "./settings.ts";
import { rethrowIfFatal } from "./settle.ts";
import { parseBackEnd } from "./show.ts";
import { signInTo } from "./survey.ts";

const WIDTHS: Partial<Record<ColumnType, number>> = { TINYINT: 1, SMALLINT: 2, INTEGER: 4, BIGINT: 8 };

/** The bytes that `crcHash` takes for a value, as hexadecimal digits. */
function hexBytes({ name, type }: Column): string | undefined {
  const width = WIDTHS[type];
  if (!width && type !== "VARCHAR") return undefined;
  const digits = `lpad(hex(CAST(${name} AS BIGINT)), 16, '0')`;
  const lowFirst = Array.from({ length: width ?? 0 }, (_, byte) => `substr(${digits}, ${15 - 2 * byte}, 2)`);
  const bytes = width ? `concat(${lowFirst.join(", ")})` : `hex(${name})`;
  return `CASE WHEN ${name} IS NULL THEN '00000000' ELSE ${bytes} END`;
}

/** `crc32` takes only a string, so the key's bytes are spelt out as one. */
function bucketSql(key: readonly Column[], buckets: number): string | undefined {
  const parts = key.map(hexBytes);
  return parts.includes(undefined) ? undefined : `coalesce(crc32(unhex(concat(${parts.join(", ")}))), 0) % ${buckets}`;
}

/** The type of an expression that is one `CAST(… AS TYPE)`. */
function castType(expression: string): string | undefined {
  const text = new SqlText(expression, dialect);
  const argument = text.inside(1);
  if (text.word(0) !== "CAST" || argument.to !== text.whole.to - 1) return undefined;
  const as = text.outermost(argument).findLast((index) => text.word(index) === "AS");
  return as === undefined ? undefined : text.text({ from: as + 1, to: argument.to });
}

/** What is not known, such as the size of a view, is given as 0, -1 or NULL. */
const estimate = (text: string | null | undefined) => (Number(text) > 0 ? Number(text) : null);

export async function openTableReader(
  flavor: Flavor,
  request: EngineRequest,
  signal: AbortSignal,
): Promise<TableReader> {
  const { connection } = await signInTo(flavor, request, signal);
  const nothing = { database: "", tables: [], settings: {} };
  await applySettings(flavor, connection, nothing, request.resourceGroup, signal).catch((error) => {
    connection.close();
    throw error;
  });
  return {
    query: (sql, signal) => connection.rows(sql, signal),
    async describe(name, signal) {
      const fields = await connection.fields(`DESCRIBE ${name.map(identifier).join(".")}`, signal);
      const [database = "", table = ""] = name.slice(-2);
      const catalog = [...name.slice(0, -2).map(identifier), "information_schema.tables"].join(".");
      const sizes = `SELECT TABLE_ROWS, DATA_LENGTH FROM ${catalog} WHERE TABLE_SCHEMA = ${literal(database)} AND TABLE_NAME = ${literal(table)}`;
      const [[rows, bytes] = []] = await connection.rows(sizes, signal).catch((error) => {
        rethrowIfFatal(error, signal);
        return [];
      });
      const columns = fields.map(({ Field, Type }) => {
        const type = Type ?? "";
        const isCopiedAsItIs = !layoutType(type) && !isAggregateState(type);
        return { name: Field ?? "", type, ...(isCopiedAsItIs && { declared: type, opaque: true }) };
      });
      return { columns, rows: estimate(rows), bytes: estimate(bytes) };
    },
    async definition(name, signal) {
      const show = (kind: string) => connection.rows(`SHOW CREATE ${kind} ${name.map(identifier).join(".")}`, signal);
      const rows = await show("TABLE").catch((error) => {
        // Doris refers to the other statement.
        if (/materialized view/i.test(messageOf(error))) return show("MATERIALIZED VIEW");
        throw error;
      });
      return rows[0]?.[1] ?? null;
    },
    async typeOf(expression, select, signal) {
      await connection.rows(`${select} LIMIT 0`, signal);
      // The protocol's own types lose a decimal's precision, and do not tell BOOLEAN from TINYINT.
      const type = castType(expression);
      if (!type) throw new Error(`${flavor.title} does not tell its type; write it as CAST(… AS TYPE)`);
      return type;
    },
    typeName: (type) => flavor.columnType(type, false),
    bucketSql,
    async nodeCores(signal) {
      const liveNodes = async (show: string) =>
        (await connection.fields(show, signal)).filter((row) => parseBackEnd(row).alive);
      try {
        let nodes = await liveNodes("SHOW BACKENDS");
        if (nodes.length === 0 && flavor.showComputeNodes) nodes = await liveNodes(flavor.showComputeNodes);
        return nodes.map(({ CpuCores }) => estimate(CpuCores));
      } catch (error) {
        rethrowIfFatal(error, signal);
        return [];
      }
    },
    close: () => connection.close(),
  };
}
