import { type Column, isDecimal, isFloat, isInteger, isTime, type Partition, type TimeUnit } from "../common/table.ts";
import type { ScannedColumn } from "../dataset/column-scans.ts";
import { calendarBounds, dateOfJulianDay, hourBounds } from "./calendar-bounds.ts";
import type { Resolving } from "./resolve-query.ts";
import type { ScenarioTable } from "./scenario.ts";
import type { KeyPath } from "./scenario-file.ts";
import type { TableInput } from "./schema.ts";

export const MAX_PARTITIONS = 4096;
/** The years 1858 to 2132. Integers outside are not taken for days: 20240131 is another spelling. */
const JULIAN_DAYS = { from: 2_400_000, to: 2_500_000 };

type Bounds = (number | string)[];

interface Request extends Resolving {
  table: Pick<ScenarioTable, "name" | "derived">;
  refuse(at: KeyPath, message: string): undefined;
}

/** An expression is only worth evaluating once it is known to be sound. */
function withExpression({ table, file }: Request, column: Column): ScannedColumn {
  const expression = new Map(table.derived).get(column.name);
  if (expression) file.throwProblems();
  return { ...column, expression };
}

async function byValue(request: Request, columns: Column[]): Promise<Partition | undefined> {
  const unfit = columns.find(({ type }) => isFloat(type) || isDecimal(type));
  if (unfit) {
    return request.refuse(
      [],
      `"${unfit.name}" is ${unfit.type}. Partition by the values of whole numbers, text or dates.`,
    );
  }
  if (new Set(columns).size < columns.length)
    return request.refuse(["alsoBy"], "A column is listed twice. Remove one.");
  const sources = columns.map((column) => withExpression(request, column));
  const values = await request.dataset.values(request.table.name, sources, MAX_PARTITIONS + 1, request.signal);
  if (values.length <= MAX_PARTITIONS) return { columns: columns.map(({ name }) => name), values };
  return request.refuse(
    [],
    `This makes over ${MAX_PARTITIONS} partitions, the limit. Use a column with fewer values, or ranges.`,
  );
}

async function unitBounds(request: Request, column: Column, unit: TimeUnit): Promise<Bounds | undefined> {
  const { name, type } = column;
  if (unit === "hour" && type !== "TIMESTAMP") {
    return request.refuse(["by"], `"${name}" is ${type}, which has no hours. Use day, or a TIMESTAMP column.`);
  }
  const range = await request.dataset.range(request.table.name, withExpression(request, column), request.signal);
  if (!range || (isInteger(type) && (range[0] < JULIAN_DAYS.from || range[1] > JULIAN_DAYS.to))) {
    return request.refuse(
      ["by"],
      `"${name}" holds no dates or Julian day numbers. Give bounds, or derive a DATE under columns.`,
    );
  }
  if (unit === "hour") {
    const days = range[1] - range[0] + 1;
    if (days * 24 <= MAX_PARTITIONS) return hourBounds(range);
    return request.refuse(
      [],
      `${days} days make ${days * 24} partitions, and the limit is ${MAX_PARTITIONS}. Use a wider unit.`,
    );
  }
  // Data within one unit still gets a bound, so that it is a partitioned table on every engine.
  const days = calendarBounds(range, unit);
  if (days.length === 0) days.push(range[1] + 1);
  return isInteger(type) ? days : days.map((day) => dateOfJulianDay(day).toISOString().slice(0, 10));
}

function whyUnfit({ name, type }: Column, bound: number | string, previous: number | string | undefined) {
  const hasTime = String(bound).includes(" ");
  if ((typeof bound === "number") !== isInteger(type) || (hasTime && type !== "TIMESTAMP")) {
    return `"${name}" is ${type}. Write ${bound} as ${isInteger(type) ? "a whole number" : "YYYY-MM-DD"}.`;
  }
  if (previous === undefined || bound > previous) return undefined;
  return `Bound ${bound} is not above ${previous}. List the bounds in ascending order, each once.`;
}

/** `columns` are those that `input` names, `column` first. */
export async function resolvePartition(
  context: Resolving,
  path: KeyPath,
  table: Request["table"],
  [column, ...others]: [Column, ...Column[]],
  { by, bounds: given = [] }: NonNullable<TableInput["partition"]>,
): Promise<Partition | undefined> {
  const refuse = (at: KeyPath, message: string) => void context.file.report([...path, ...at], message);
  const request = { ...context, table, refuse };
  if (by !== "value" && !isInteger(column.type) && !isTime(column.type)) {
    const fix = "Partition on an integer, DATE or TIMESTAMP column, or by: value.";
    return refuse(["column"], `"${column.name}" is ${column.type}. ${fix}`);
  }
  if (Boolean(by) === given.length > 0) return refuse([], "A partition needs one rule. Give either by or bounds.");
  if (by === "value") return byValue(request, [column, ...others]);
  if (others.length > 0) return refuse(["alsoBy"], "Ranges are of one column. Remove alsoBy, or use by: value.");

  const withoutMidnight = given.map((bound) => (typeof bound === "string" ? bound.replace(" 00:00:00", "") : bound));
  const bounds = by ? await unitBounds(request, column, by) : withoutMidnight;
  if (!bounds) return undefined;
  if (bounds.length >= MAX_PARTITIONS) {
    // One stand-in such as 9999-12-31 is enough, and then no unit is wide enough.
    const fix = by
      ? `Its bounds run from ${bounds[0]} to ${bounds.at(-1)}. Use a wider unit, or give bounds.`
      : "Use wider ones.";
    return refuse([], `This makes ${bounds.length + 1} partitions, and the limit is ${MAX_PARTITIONS}. ${fix}`);
  }
  for (const [index, bound] of bounds.entries()) {
    const problem = whyUnfit(column, bound, bounds[index - 1]);
    if (problem) return refuse(["bounds", index], problem);
  }
  return { column: column.name, bounds };
}
