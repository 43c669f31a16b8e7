import { InputError } from "../../common/errors.ts";
import { sameName } from "../../common/suggest.ts";
import { isSymbol, wordOf } from "../../sql/tokens.ts";
import { type DeclaredTable, type DeclaredView, type TableName, tableName } from "./declared.ts";
import { after, isName, namesIn, type Part, textOf } from "./parts.ts";
import { type CreateStatement, readTable } from "./read-table.ts";
import { MODIFIER, type Statement, statementsOf } from "./statements.ts";
import { tablesMentioned, viewColumns } from "./view-columns.ts";

export type { DeclaredTable };

export interface Declarations {
  /** With the materialized views. */
  tables: DeclaredTable[];
  views: DeclaredView[];
}

/** Takes `[IF [NOT] EXISTS] [ONLY] [catalog.][database.]table` off the front, and gives the name's parts. */
function takeName(parts: Part[]): string[] {
  if (wordOf(parts[0]) === "IF") parts.splice(0, wordOf(parts[1]) === "NOT" ? 3 : 2);
  if (wordOf(parts[0]) === "ONLY" && isName(parts[1])) parts.shift();
  const names: string[] = [];
  do names.push(parts.shift()?.text ?? "");
  while (isSymbol(parts[0], ".") && names.length < 4 && parts.shift());
  return names;
}

const idOf = ({ catalog, database, name }: TableName) => JSON.stringify([catalog, database, name]).toLowerCase();

/** Gathers what the statements of one file say about each table. */
class DeclarationReader {
  readonly tables: CreateStatement[] = [];
  readonly views: DeclaredView[] = [];
  readonly #byId = new Map<string, CreateStatement>();
  /** The catalog and database of the last `USE`. */
  #current: string[] = [];
  /** From a `SHOW CREATE TABLE` that was pasted with its output, which names no database. */
  #shown: string[] = [];

  add(statement: Statement): void {
    const { parts } = statement;
    const verb = wordOf(parts[0]);
    if (verb === "USE") this.#current = takeName(parts.slice(1));
    const kindAt = parts.findIndex((part, index) => index > 0 && !MODIFIER.test(wordOf(part)));
    const rest = parts.slice(kindAt + 1);
    const action = `${verb} ${wordOf(parts[kindAt])}`;
    if (action === "SHOW CREATE") this.#shown = takeName(after(rest, "TABLE") ?? after(rest, "VIEW") ?? []);
    else if (action === "ALTER TABLE") this.#alter(statement, rest);
    else if (action === "CREATE INDEX") this.#index(statement, rest, wordOf(parts[1]) === "UNIQUE");
    else if (action === "CREATE TABLE" && isName(rest[0])) this.#table(statement, rest, false);
    else if (action !== "CREATE VIEW") return;
    else if (wordOf(parts[kindAt - 1]) === "MATERIALIZED") this.#table(statement, rest, true);
    else this.#view(statement, rest);
  }

  #name(rest: Part[]): TableName {
    const parts = takeName(rest);
    if (parts.length > 1) return tableName(parts);
    const wasShown = this.#shown.length > 1 && sameName(this.#shown.at(-1), parts[0]);
    return tableName([...(wasShown ? this.#shown.slice(0, -1) : this.#current), ...parts]);
  }

  #named(rest: Part[]): CreateStatement | undefined {
    return this.#byId.get(idOf(this.#name(rest)));
  }

  /** A child's own partitions are not followed. */
  #adopt(parent: CreateStatement | undefined, rest: Part[]): void {
    const start = rest.findIndex((part) => /^(FOR|DEFAULT)$/.test(wordOf(part)));
    const end = rest.findIndex((part, index) => index > start && wordOf(part) === "PARTITION");
    if (start < 0 || !parent) return;
    parent.children.push(rest.slice(start, end < 0 ? undefined : end));
    parent.altered ||= end >= 0;
  }

  #table({ sql, place }: Statement, rest: Part[], isMaterialized: boolean): void {
    const name = this.#name(rest);
    if (after(rest.slice(0, 2), "PARTITION OF")) {
      const ofParent = rest.slice(2);
      this.#adopt(this.#named(ofParent), ofParent);
    }
    const list = isSymbol(rest[0], "(") ? rest.shift() : undefined;
    if (!list && !isMaterialized) return;
    if ((rest.at(-1) ?? list)?.unclosed) {
      throw new InputError(`${place}: A bracket in the table ${name.name} is not closed. Paste the whole statement.`);
    }
    const table = { name, sql, place, list, rest, isMaterialized, children: [], added: [], altered: false };
    this.tables.push(table);
    this.#byId.set(idOf(name), table);
  }

  #view({ sql, place }: Statement, rest: Part[]): void {
    const name = this.#name(rest);
    const query = after(rest, "AS");
    if (query?.length) this.views.push({ ...name, place, columns: namesIn(rest[0]) ?? [], sql: textOf(sql, query) });
  }

  #alter({ sql }: Statement, rest: Part[]): void {
    const table = this.#named(rest);
    if (!table) return;
    const isConstraint = wordOf(rest[0]) === "ADD" && /^(CONSTRAINT|PRIMARY|UNIQUE|INDEX)$/.test(wordOf(rest[1]));
    if (after(rest, "ATTACH PARTITION")) this.#adopt(table, rest);
    else if (isConstraint) table.added.push({ parts: rest.slice(1), text: textOf(sql, rest.slice(1)) });
    else if (/^(ADD|DROP|MODIFY|CHANGE|RENAME|REPLACE) COLUMNS?$/.test(rest.slice(0, 2).map(wordOf).join(" ")))
      table.columnsAltered = true;
    else table.altered = true;
  }

  #index({ sql, parts }: Statement, rest: Part[], isUnique: boolean): void {
    const columns = after(rest, "ON") ?? [];
    const name = rest.slice(0, rest.length - columns.length - 1).slice(-1);
    const table = this.#named(columns);
    const text = `INDEX ${textOf(sql, name)} ${textOf(sql, columns)}`;
    table?.added.push({ parts: [parts[isUnique ? 1 : 0] as Part, ...columns], text });
  }
}

/** The tables that have a list of columns, and the views. Other statements are passed over. `source` is for messages. */
export function readDeclarations(files: readonly { text: string; source: string }[]): Declarations {
  const readers = files.map(({ text, source }) => {
    const reader = new DeclarationReader();
    for (const statement of statementsOf(text, source)) reader.add(statement);
    return reader;
  });
  const written = readers.flatMap(({ tables }) => tables);
  const tables = written.flatMap((table) => (table.isMaterialized ? [] : readTable(table)));
  for (const view of written.filter(({ isMaterialized }) => isMaterialized)) {
    const query = after(view.rest, "AS") ?? [];
    const sources = tablesMentioned(textOf(view.sql, query), tables);
    const table = readTable(view, viewColumns(namesIn(view.list), query, sources));
    for (const { dependents } of sources) dependents.push({ ...view.name, fixed: table.fixed });
    tables.push(table);
  }
  return { tables: tables.filter(({ columns }) => columns.length > 0), views: readers.flatMap(({ views }) => views) };
}

export const readDdl = (text: string, source: string): DeclaredTable[] => readDeclarations([{ text, source }]).tables;
