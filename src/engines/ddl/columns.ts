import type { ColumnType } from "../../common/table.ts";
import { isSymbol, wordOf } from "../../sql/tokens.ts";
import { layoutType } from "../table-reader.ts";
import { isName, type Part } from "./parts.ts";

export interface DeclaredColumn {
  name: string;
  /** Undefined for a type that layouts do not support. */
  type: ColumnType | undefined;
}

export interface WrittenColumn extends DeclaredColumn {
  /** The first word of its type in upper case, which is how the engine's plans spell it. */
  typeName: string;
}

/** PostgreSQL's and Spark's names. Lengths and precisions after them make no difference. */
const SYNONYMS: [RegExp, ColumnType][] = [
  [/^BOOL$/, "BOOLEAN"],
  [/^BYTE$/, "TINYINT"],
  [/^(INT2|SMALLSERIAL|SHORT)$/, "SMALLINT"],
  [/^(INT4|SERIAL)$/, "INTEGER"],
  [/^(INT8|BIGSERIAL|LONG)$/, "BIGINT"],
  [/^(REAL|FLOAT4)$/, "FLOAT"],
  [/^FLOAT8$/, "DOUBLE"],
  [/^(CHARACTER|BPCHAR|CITEXT|UUID)$/, "VARCHAR"],
  [/^TIMESTAMP(TZ)?$/, "TIMESTAMP"],
];

function typeOf([head, ...rest]: Part[]): ColumnType | undefined {
  if (rest.some((part) => isSymbol(part, "[")) || isSymbol(rest[0], "<")) return undefined;
  const word = wordOf(head).replace(/^NUMERIC$/, "DECIMAL");
  const size = rest[0]?.inner ? `(${rest[0].inner.map(({ text }) => text).join("")})` : "";
  // Engines give a bare DECIMAL anything from (10,0) to this, which holds the values of each.
  if (/^DECIMAL(V[23])?$/.test(word) && !size) return "DECIMAL(38,9)";
  return SYNONYMS.find(([pattern]) => pattern.test(word))?.[1] ?? layoutType(word + size);
}

/** Undefined for a constraint or an index. `key` and `index` are also common names of columns. */
export function readColumn([name, ...rest]: Part[]): WrittenColumn | undefined {
  if (!isName(name) || !isName(rest[0])) return undefined;
  const type = typeOf(rest);
  const mayBeConstraint = /^(CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|EXCLUDE|INDEX|KEY)$/.test(wordOf(name));
  if (mayBeConstraint && !type && rest.some((part) => isSymbol(part, "("))) return undefined;
  return { name: name.text, type, typeName: rest[0].text.toUpperCase() };
}
