import type { Dialect } from "../engine.ts";

const ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\0": "0" };

export const identifier = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** Quotes are doubled, not escaped: StarRocks halves every pair of quotes before it reads backslashes. */
export const literal = (text: string): string =>
  `'${text.replace(/[\\\n\r\t\0]/g, (mark) => `\\${ESCAPES[mark] ?? mark}`).replaceAll("'", "''")}'`;

export const dialect: Dialect = { identifier, string: literal, instantType: "DATETIME" };

export const columnList = (names: readonly string[]): string => `(${names.map(identifier).join(", ")})`;
