import { type PartitionRule, UNIT_DAYS } from "../../common/table.ts";
import type { Partitioning } from "../../engines/ddl/partitions.ts";
import type { KnownTable, Tables } from "./tables.ts";

const GUESSED_DAYS = 365;
/** Of a column's values or ranges. */
const GUESSED_PARTITIONS = 30;

type Count = Pick<KnownTable, "partitions" | "partitionsGuessed">;

/** How many units of time the column's values touch. */
async function unitsSpanned(tables: Tables, table: string, { column, by }: PartitionRule): Promise<number | null> {
  if (!by || by === "value") return null;
  const { range, distinct } = await tables.statistics(table, column);
  if (!range) return null;
  const months = { month: 1, quarter: 3, year: 12 }[by as string];
  const unitOf = (days: number) => {
    const date = new Date(days * 86_400_000);
    return Math.floor(months ? (date.getUTCFullYear() * 12 + date.getUTCMonth()) / months : days / UNIT_DAYS[by]);
  };
  return Math.min(unitOf(range[1]) - unitOf(range[0]) + 1, distinct ?? Number.POSITIVE_INFINITY);
}

async function count(tables: Tables, table: KnownTable, { form, listed, kept }: Partitioning): Promise<Count> {
  const rule = table.current.partition;
  if (form === "listed") return { partitions: Math.max(1, listed), partitionsGuessed: listed === 0 };
  const isByTime = rule?.by !== undefined && rule.by !== "value";
  const valueColumns = [...(rule?.by === "value" ? [rule.column] : []), ...(rule?.alsoBy ?? [])];
  const values = valueColumns.length > 0 ? await tables.distinct(table.name, valueColumns) : 1;
  const spanned = rule?.by === "value" ? 1 : rule && (await unitsSpanned(tables, table.name, rule));
  const ofData = spanned && values ? spanned * values : null;
  const derived = ofData ? Math.min(ofData, kept ?? ofData) : Math.max(listed, kept ?? 0);
  if (derived) return { partitions: Math.min(table.rows, derived) };

  const units = isByTime ? Math.ceil(GUESSED_DAYS / UNIT_DAYS[rule.by as keyof typeof UNIT_DAYS]) : GUESSED_PARTITIONS;
  return {
    partitions: Math.min(table.rows, (spanned || units) * (values ?? GUESSED_PARTITIONS)),
    partitionsGuessed: true,
  };
}

/** Sets how many partitions with rows each table has. */
export async function countPartitions(tables: Tables, notes: string[]): Promise<void> {
  for (const table of tables.list) {
    const partitioning = table.declared?.partitioning;
    if (!partitioning || !table.rows) continue;
    Object.assign(table, await count(tables, table, partitioning));
    if (!table.partitionsGuessed) continue;
    notes.push(
      `The partitions of ${table.name} could not be counted, so ${table.partitions} is a guess. In a statistics file, give its partitions.`,
    );
  }
}
