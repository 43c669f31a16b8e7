import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { findByName, sameName } from "../common/suggest.ts";
import { readTextFile } from "../common/text-file.ts";
import { isAggregateState } from "../engines/ddl/columns.ts";
import { canBeDefinition, definitionText } from "../engines/ddl/definition.ts";
import { type DeclaredTable, readDdl } from "../engines/ddl/read-ddl.ts";
import { readingsOf } from "../sql/read-only.ts";
import { isSymbol } from "../sql/tokens.ts";
import { besideScenario } from "./resolve-query.ts";
import type { ScenarioTable } from "./scenario.ts";
import { MAX_FILE_BYTES, type ScenarioFile } from "./scenario-file.ts";
import type { TableInput } from "./schema.ts";

/** The columns that only one of the two has. Data need not hold a generated column. */
export function unmatchedColumns(declared: DeclaredTable, columns: readonly { name: string }[]): string[] {
  const lacking = declared.columns.filter(({ name, generated }) => !generated && !findByName(columns, name));
  const undeclared = columns.filter(({ name }) => !findByName(declared.columns, name));
  return [...lacking, ...undeclared].map(({ name }) => name);
}

function readDefinition(text: string, path: string, isCopy: boolean): DeclaredTable {
  const [declared, ...others] = readDdl(text, path);
  if (!declared || others.length > 0 || !canBeDefinition(declared)) {
    throw new InputError(`${path} must hold one CREATE TABLE of StarRocks or Doris. Save SHOW CREATE TABLE in it.`);
  }
  return { ...declared, columns: declared.columns.filter(({ typeName }) => !(isCopy && isAggregateState(typeName))) };
}

/** Both engines run every statement of a text, and may end a string or a comment where the file's reading did not. */
function isAmbiguous(sql: string, path: string): boolean {
  const tokens = readingsOf(sql).flat();
  if (tokens.some((token) => isSymbol(token, ";") || token.kind === "nested-comment")) return true;
  return String(readDdl(sql, path).map(definitionText)) !== sql;
}

/** Reads a table's `definition`, and marks those of its columns that it gives a type such as JSON. */
export function resolveDefinition(
  file: ScenarioFile,
  { definition: path, primaryKey }: TableInput,
  { columns, origin }: Pick<ScenarioTable, "columns" | "origin">,
): ScenarioTable["definition"] {
  if (!path) return undefined;
  const text = readTextFile(besideScenario(file, path), MAX_FILE_BYTES);
  const declared = readDefinition(text, path, origin !== undefined);
  const unmatched = unmatchedColumns(declared, columns);
  if (unmatched.length > 0) {
    throw new InputError(`Only one of ${path} and the data has ${formatList(unmatched)}. Give both the same columns.`);
  }
  if (primaryKey && !sameName(String(primaryKey), String(declared.key))) {
    throw new InputError(`${path} gives the table's key, and primaryKey names another. Remove one of the two.`);
  }
  const sql = definitionText(declared);
  if (isAmbiguous(sql, path)) {
    throw new InputError(
      `An engine might read ${path} as another statement, or as several. Remove its backslashes before quotes, and any comment inside a comment.`,
    );
  }
  for (const column of columns) if (!findByName(declared.columns, column.name)?.type) column.opaque = true;
  return { sql, engines: declared.engines };
}
