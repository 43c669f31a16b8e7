import type { Row, Value } from "../../common/table.ts";
import type { GroupKey } from "../data/groups.ts";
import { ENROLMENT_COLUMNS, indexName } from "../data/schema.ts";
import type { IdRange } from "./cutting.ts";
import type { Job } from "./jobs.ts";
import type { Worker } from "./worker.ts";

const COLUMNS = ENROLMENT_COLUMNS.map(({ name }) => name).join(", ");

/** Some rows of one table. */
export interface Selection {
  table: string;
  /** The first column of the index to read through. Without it, the server chooses. */
  index?: Members["column"];
  where: string;
}

/**
 * Left to choose, MariaDB often enters an index by its equal columns alone and walks from there to the cursor, so
 * each batch is slower than the last. Told the index, it seeks. To other servers the hint is a comment.
 */
export const fromWhere = ({ table, index, where }: Selection): string =>
  `FROM ${table}${index ? ` /*! FORCE INDEX (${indexName(table, index)}) */` : ""} WHERE ${where}`;

export const selectRows = (selection: Selection): string => `SELECT ${COLUMNS} ${fromWhere(selection)}`;

/** Values reach a statement only through this, so they are exact and can be nothing but digits. */
export const toId = (value: Value | undefined): bigint => BigInt(String(value));

/** A group as the enrolments know it: they name their activity and seller, but not their promotion. */
export interface Members {
  column: "activity_id" | "seller_id";
  /** In ascending order. */
  ids: bigint[];
}

export async function membersOf({ kind, id }: GroupKey, worker: Worker): Promise<Members> {
  if (kind !== "promotion") return { column: `${kind}_id`, ids: [toId(id)] };
  const activities = await worker.query(`SELECT id FROM activities WHERE promotion_id = ${toId(id)} ORDER BY id`);
  return { column: "activity_id", ids: activities.map(([activity]) => toId(activity)) };
}

export const anyOf = ({ column, ids }: Members): string => `${column} IN (${ids.join(", ")})`;

/** Without `last`, it runs to the end. */
type Piece = Selection & Pick<IdRange, "first"> & Partial<IdRange>;

/** Reads a piece in bounded batches, with the id as cursor. */
export async function readPiece(
  piece: Piece,
  batchSize: number,
  worker: Worker,
  deliver: (rows: Row[]) => void,
): Promise<void> {
  const upTo = piece.last === undefined ? "" : ` AND id <= ${piece.last}`;
  let cursor = piece.first;
  do {
    const rows = await worker.query(`${selectRows(piece)} AND id >= ${cursor}${upTo} ORDER BY id LIMIT ${batchSize}`);
    deliver(rows);
    if (rows.length < batchSize) return;
    cursor = toId(rows.at(-1)?.[0]) + 1n;
  } while (piece.last === undefined || cursor <= piece.last);
}

/** A task that reads its pieces in turn. */
export const cursorTask =
  (pieces: readonly Piece[], batchSize: number): Job =>
  (worker) =>
    worker.task(async (deliver) => {
      for (const piece of pieces) await readPiece(piece, batchSize, worker, deliver);
    });
