import { parseStatement } from "./parse.ts";

/** The parts of each table's name, once each and without CTEs. Throws `Unreadable`. */
export async function namedTables(sql: string): Promise<{ reads: string[][]; writes: string[] | null }> {
  const { tableReferences, written } = await parseStatement(sql);
  const names = tableReferences.filter(({ isCte }) => !isCte).map(({ name }) => name);
  const reads = new Map(names.map((name) => [JSON.stringify(name).toLowerCase(), name]));
  return { reads: [...reads.values()], writes: written?.name ?? null };
}
