import type { TableLayout } from "../common/table.ts";

/** A user called like a table or a column must not blot that name out of the plans. */
export function spareSchemaNames(privateText: Map<string, string>, user: string, tables: TableLayout[]): void {
  const inSchema = tables.some(({ name, columns }) => name === user || columns.some((column) => column.name === user));
  if (inSchema && privateText.get(user) === "<user>") privateText.delete(user);
}
