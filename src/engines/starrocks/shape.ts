import { type ColumnType, isDecimal, isFloat, type TableLayout } from "../../common/table.ts";
import { columnList } from "../mpp/dialect.ts";
import type { Flavor } from "../mpp/flavor.ts";
import { ROW_COLUMN } from "../mpp/names.ts";
import { hashKey, typeOf } from "../mpp/table-sql.ts";
import type { Settings } from "../settings.ts";

/** The least that StarRocks itself gives a hashed table without partitions. */
const GROUP_BUCKETS = 16;

/** `STRING` would end at 65,533 bytes. The declared length takes no space. */
const TYPES: Partial<Record<ColumnType, string>> = {
  INTEGER: "INT",
  VARCHAR: "VARCHAR(1048576)",
  TIMESTAMP: "DATETIME",
};

export const columnType: Flavor["columnType"] = (type) => TYPES[type] ?? type;

/** Random buckets grow in number by default, which must not undo a count that the layout gives. */
function growth(table: TableLayout): Settings {
  if (table.bucketSize !== undefined) return { bucket_size: table.bucketSize };
  return !hashKey(table) && typeof table.buckets === "number" ? { bucket_size: 0 } : {};
}

export const shape: Flavor["shape"] = (table) => {
  const { primaryKey, sort = [] } = table;
  const refuse = (column: string, role: string) => ({
    unsupported: `StarRocks cannot have the ${typeOf(table, column)} column ${column} ${role} of ${table.name}.`,
  });
  const isFloatColumn = (column: string) => isFloat(typeOf(table, column));
  const buckets = table.colocate && typeof table.buckets !== "number" ? GROUP_BUCKETS : undefined;
  const adaptations = buckets
    ? [`StarRocks refuses a second table with no bucket count in a colocation group, so ${buckets} is used.`]
    : [];
  const common = { buckets, properties: growth(table), adaptations };
  const orderClause = sort.length > 0 ? `ORDER BY ${columnList(sort)}` : undefined;

  if (primaryKey) {
    const unfit = [...primaryKey, ...sort].find((column) => isFloatColumn(column) || isDecimal(typeOf(table, column)));
    if (unfit) return refuse(unfit, "in the primary key, or in the sort key of a primary key table,");
    const keyClause = `PRIMARY KEY ${columnList(primaryKey)}`;
    return { ...common, leading: primaryKey, notNull: primaryKey, keyClause, orderClause };
  }

  const [first] = sort;
  if (first === undefined) {
    return {
      ...common,
      leading: [ROW_COLUMN],
      notNull: [ROW_COLUMN],
      keyClause: `DUPLICATE KEY ${columnList([ROW_COLUMN])}`,
      adaptations: [
        ...adaptations,
        `StarRocks sorts every table, by its first columns unless told otherwise. A table with no sort key is sorted by an added row number, ${ROW_COLUMN}, which keeps the source order and counts in the stored bytes.`,
      ],
    };
  }
  if (isFloatColumn(first)) return refuse(first, "first in the sort key");
  // A key takes no floating-point column, but ORDER BY does.
  const leading = sort.some(isFloatColumn) ? [first] : sort;
  return {
    ...common,
    leading,
    keyClause: `DUPLICATE KEY ${columnList(leading)}`,
    orderClause: leading === sort ? undefined : orderClause,
  };
};
