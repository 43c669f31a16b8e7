import type { Row, Value } from "../../common/table.ts";

const SPECIAL = /[\\\t\n\r]/g;
const ESCAPES: Record<string, string> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

const field = (value: Value) => (value === null ? "\\N" : value.replace(SPECIAL, (mark) => ESCAPES[mark] ?? mark));

/** The text that both `COPY` and `LOAD DATA` read by default. */
export async function* tabText(batches: AsyncIterable<Row[]>): AsyncGenerator<string> {
  for await (const rows of batches) {
    if (rows.length > 0) yield rows.map((row) => `${row.map(field).join("\t")}\n`).join("");
  }
}
