import type { Scrub } from "../common/scrub.ts";
import type { Dialect, Session } from "../engines/engine.ts";
import type { LoadedTable, VariantRecord } from "../record/record.ts";
import type { Layout } from "../scenario/scenario.ts";
import { summaryDifference, summarySql } from "./check-load.ts";
import type { Sources } from "./sources.ts";

/** The engine took the rows, but what it holds is not what it was given. */
export class ChangedByLoad extends Error {}

export type Loaded = Pick<VariantRecord, "notes" | "settings" | "tables">;

export interface Loading {
  session: Session;
  sources: Sources;
  dialect: Dialect;
  signal: AbortSignal;
  scrub: Scrub;
  update(status: string): void;
}

/** Fills a layout's tables, lets the engine settle, checks them against the source and enters them in `variant`. */
export async function loadLayout(layout: Layout, variant: Loaded, loading: Loading): Promise<void> {
  const { session, sources, dialect, signal, scrub, update } = loading;
  const filled = [];
  for (const table of layout.tables) {
    update(`loading ${table.name}`);
    filled.push({ table, ...(await sources.fill(session, table, signal)) });
  }

  update("collecting statistics");
  const unsettled = await session.settle(signal);
  variant.notes.push(...[...session.notes, ...unsettled].map(scrub));
  variant.settings = Object.fromEntries(Object.entries(session.settings).map(([name, value]) => [name, scrub(value)]));

  const tables: LoadedTable[] = [];
  for (const { table, load, summary } of filled) {
    update(`checking ${table.name}`);
    const sql = summarySql(table.columns, dialect.identifier(table.name), dialect.identifier);
    const [stored = []] = await session.query(sql, signal);
    const difference = summaryDifference(table.columns, summary, stored);
    if (difference) throw new ChangedByLoad(`The load changed ${table.name}: ${difference}.`);
    const storage = await session.storage(table, signal);
    const definition = storage.definition && scrub(storage.definition);
    const figures = { rows: Number(stored[0]), loadMs: load.ms, loadShuffleBytes: load.shuffleBytes };
    tables.push({ name: table.name, ...figures, ...storage, definition, groupStable: storage.groupStable ?? null });
  }
  variant.tables = tables;
}
