import type { EngineRequest } from "../engine.ts";
import type { TableDescription, TableReader } from "../table-reader.ts";
import { BYTE_UNITS } from "./metrics.ts";
import { isOn } from "./server-survey.ts";
import { dialect, settingStatements, typeName } from "./sql.ts";
import { prelude, reach } from "./user-cluster.ts";

/**
 * The planner's figures for the top of an `EXPLAIN COST`. It says 8 EiB for a size that it does not know, and its
 * estimate for a view over a join is the product of the two sizes.
 */
export function estimates(plan: string): Pick<TableDescription, "rows" | "bytes"> {
  const [, size, unit = "", rows] =
    plan.match(/Statistics\(sizeInBytes=([\d.E+]+) (\w+)(?:, rowCount=([\d.E+]+))?/) ?? [];
  const known = BYTE_UNITS.includes(unit) && !plan.includes(" EiB") && !/^[ :+-]*Join /m.test(plan);
  return {
    rows: known && rows ? Number(rows) : null,
    bytes: known ? Math.round(Number(size) * 1024 ** BYTE_UNITS.indexOf(unit)) : null,
  };
}

export async function openTableReader(request: EngineRequest, signal: AbortSignal): Promise<TableReader> {
  const { thrift, session, survey, rest } = await reach({ ...request, withoutFiles: true }, signal);
  try {
    // As in a layout's session, so that names and times mean the same in both.
    for (const sql of [...prelude(request), ...settingStatements({ database: "", tables: [], settings: {} })]) {
      await session.run(sql, signal);
    }
  } catch (error) {
    thrift.close();
    throw error;
  }
  const columnsOf = async (select: string, signal: AbortSignal) =>
    (await session.run(`DESCRIBE QUERY ${select}`, signal)).map(([name, type]) => ({
      name: name ?? "",
      type: type ?? "",
    }));
  return {
    query: (sql, signal) => session.run(sql, signal),
    async describe(name, signal) {
      const select = `SELECT * FROM ${name.map(dialect.identifier).join(".")}`;
      const columns = await columnsOf(select, signal);
      return { columns, ...estimates((await session.run(`EXPLAIN COST ${select}`, signal))[0]?.[0] ?? "") };
    },
    definition: async (name, signal) =>
      (await session.run(`SHOW CREATE TABLE ${name.map(dialect.identifier).join(".")}`, signal))[0]?.[0] ?? null,
    typeOf: async (_expression, select, signal) => (await columnsOf(select, signal))[0]?.type ?? "",
    typeName,
    bucketSql: (key, buckets) => `pmod(hash(${key.map(({ name }) => name).join(", ")}), ${buckets})`,
    async nodeCores(signal) {
      // With dynamic allocation, the executors of an idle server are not those that a query gets.
      if (typeof rest === "string" || isOn(survey["spark.dynamicAllocation.enabled"])) return [];
      const executors = await rest.executors(signal).catch(() => []);
      signal.throwIfAborted();
      return executors.map(({ cores }) => cores);
    },
    close: () => thrift.close(),
  };
}
