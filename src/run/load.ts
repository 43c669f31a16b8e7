// A load from top to bottom. `Sources` gives the rows, and `check-load.ts` the checksums.

import { unlessAborted } from "../cluster/waiting.ts";
import { messageOf } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import type { Progress } from "../common/progress.ts";
import type { Scrub } from "../common/scrub.ts";
import { databaseName } from "../engines/database-name.ts";
import type { Cluster, Session } from "../engines/engine.ts";
import { isSwitchOrNumber } from "../engines/private-settings.ts";
import type { LoadedTable, VariantRecord } from "../record/record.ts";
import type { Layout, Query } from "../scenario/scenario.ts";
import { summaryDifference, summarySql } from "./check-load.ts";
import { type EnteredTarget, isOpen, type Variant } from "./enter-target.ts";
import { FIXED_COST_ROWS } from "./fixed-cost.ts";
import { type DesignTarget, designLayout } from "./layout-design.ts";
import { failCell } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import { serverLimitSeconds } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";
import type { Watchdog } from "./watchdog.ts";

/** A running engine and the rows to load into it. */
export interface Loading {
  target: DesignTarget;
  cluster: Cluster;
  /** Names the databases. */
  runId: string;
  sources: Sources;
  /** All that will run on the layouts, where that is known. */
  queries?: readonly Query[];
  watchdog: Watchdog;
  scrub: Scrub;
}

export type Loaded = Pick<VariantRecord, "notes" | "settings" | "tables">;
type Update = (status: string) => void;

/** The engine's version, which is known only once it runs, rules the layout out. */
export class UnsupportedLayout extends Error {}

/** The engine took the rows, but what it holds is not what it was given. */
class ChangedByLoad extends Error {}

/** The database with this number holds the copy of the user's tables. Layouts are numbered from 1. */
const COPY = 0;
const WARMING_ROWS = 100_000;

export interface LoadedVariants {
  /** Of the layouts that hold the source's rows. */
  sessions: Map<Variant, Session>;
  /** The baseline with only the first rows of each table, in a timed run that has layouts to compare. */
  small?: Session;
}

/** Loads every layout that still has work to do. */
export async function loadVariants(target: EnteredTarget, cluster: Cluster, sources: Sources): Promise<LoadedVariants> {
  const { managed, run } = target;
  const { watchdog, signal, scrub } = managed;
  const loading = {
    target,
    cluster,
    runId: managed.id,
    sources,
    queries: run.record.scenario.queries,
    watchdog,
    scrub,
  };
  const wanted = target.variants.filter(({ cells }) => [...cells.values()].some(isOpen));
  const sessions = new Map<Variant, Session>();

  const copy = wanted.length > 0 ? await copySourceTables(loading, run.progress) : undefined;
  const timed = run.record.method.rounds > 0;
  const small = await run.progress.step(`Load ${plural(wanted.length, "layout")}`, async (update) => {
    const last = wanted.at(-1);
    if (last && timed) {
      update("warming the engine");
      await watchdog.during(() => warmUp(target, loading, last.layout));
    }
    const left = new TimeLeft(wanted.length);
    for (const [index, variant] of wanted.entries()) {
      const estimate = String(left);
      const show = (status: string) => update(`${variant.layout.name}: ${status}${estimate}`);
      try {
        const session = await watchdog.during(() => openLayout(loading, variant.layout, index + 1));
        await watchdog.during(() => loadLayout(loading, session, variant.layout, variant.record, show));
        await watchdog.during(() => readyForTiming(target, session));
        sessions.set(variant, session);
      } catch (error) {
        recordFailure(target, variant, error);
      }
      left.advance();
      run.timing.save();
    }
    const baseline = [...sessions.keys()].find(({ layout }) => layout.name === run.record.scenario.baseline);
    const compares = baseline && timed && sessions.size > 1;
    const session = compares
      ? await watchdog.during(() => loadSmallBaseline(target, loading, baseline.layout))
      : undefined;
    if (copy) await watchdog.during(() => unlessAborted(copy.drop(), signal));
    return session;
  });
  return { sessions, small };
}

/** Tables on the user's cluster are first copied there once. Undefined for files. */
export async function copySourceTables(loading: Loading, progress: Progress): Promise<Session | undefined> {
  const { cluster, runId, watchdog } = loading;
  const { copy } = loading.sources;
  if (!copy) return undefined;
  return progress.step("Copy the source tables", (update) =>
    watchdog.during(() => copy(cluster, databaseName(runId, COPY), { signal: watchdog.signal, update })),
  );
}

/**
 * Loads the first rows of each table, and hands the session to `finish`. Undefined if either fails, which costs no
 * result: the layout's real load reports a fault that it has too.
 */
async function loadFirstRows(
  { managed }: EnteredTarget,
  loading: Loading,
  { layout, suffix, rows }: { layout: Layout; suffix: "warm" | "small"; rows: number },
  finish?: (session: Session) => Promise<void>,
): Promise<Session | undefined> {
  let session: Session | undefined;
  try {
    session = await openLayout(loading, layout, suffix);
    for (const table of layout.tables) await loading.sources.fillFirst(session, table, rows, managed.signal);
    await finish?.(session);
    return session;
  } catch (error) {
    managed.rethrowIfFatal(error);
    if (session) await unlessAborted(session.drop(), managed.signal);
    return undefined;
  }
}

/** Without this, the first layout's load time would include the engine's own warming up. */
async function warmUp(target: EnteredTarget, loading: Loading, layout: Layout): Promise<void> {
  const session = await loadFirstRows(target, loading, { layout, suffix: "warm", rows: WARMING_ROWS });
  if (session) await unlessAborted(session.drop(), target.managed.signal);
}

function loadSmallBaseline(target: EnteredTarget, loading: Loading, layout: Layout) {
  return loadFirstRows(target, loading, { layout, suffix: "small", rows: FIXED_COST_ROWS }, async (session) => {
    // It will be queried, so it needs statistics as any layout does.
    await session.settle(target.managed.signal);
    await readyForTiming(target, session);
  });
}

/** Creates the layout's database, and a session on it. */
export async function openLayout(
  loading: Loading,
  layout: Layout,
  suffix: number | "warm" | "small",
): Promise<Session> {
  const { target, cluster, runId, queries, watchdog } = loading;
  const design = designLayout(target, layout, {
    database: databaseName(runId, suffix),
    version: cluster.version,
    copy: databaseName(runId, COPY),
    queries,
  });
  if (design.unsupported) throw new UnsupportedLayout(design.unsupported);
  return cluster.open(design, watchdog.signal);
}

/** Fills a layout's tables, lets the engine settle, checks them against the source, and records them in `loaded`. */
export async function loadLayout(
  loading: Loading,
  session: Session,
  layout: Layout,
  loaded: Loaded,
  update: Update,
): Promise<void> {
  const { sources, scrub } = loading;
  const { signal } = loading.watchdog;
  const { identifier } = loading.target.engine.dialect;
  const filled = [];
  for (const table of layout.tables) {
    update(`loading ${table.name}`);
    filled.push({ table, ...(await sources.fill(session, table, signal)) });
  }

  update("collecting statistics");
  const warnings = await session.settle(signal);
  loaded.notes.push(...[...session.notes, ...warnings].map(scrub));
  loaded.settings = Object.fromEntries(Object.entries(session.settings).map(([name, value]) => [name, scrub(value)]));

  const tables: LoadedTable[] = [];
  for (const { table, load, summary } of filled) {
    update(`checking ${table.name}`);
    const [stored = []] = await session.query(summarySql(table.columns, identifier(table.name), identifier), signal);
    const difference = summaryDifference(table.columns, summary, stored);
    if (difference) throw new ChangedByLoad(`The load changed ${table.name}: ${difference}.`);
    const storage = await session.storage(table, signal);
    const definition = storage.definition && scrub(storage.definition);
    const figures = { rows: Number(stored[0]), loadMs: load.ms, loadShuffleBytes: load.shuffleBytes };
    tables.push({ name: table.name, ...figures, ...storage, definition, groupStable: storage.groupStable ?? null });
  }
  loaded.tables = tables;
}

async function readyForTiming({ record, managed, run }: EnteredTarget, session: Session): Promise<void> {
  await session.limitQueries?.(serverLimitSeconds(run.record.method.timeoutMs), managed.signal);
  const defaults = Object.entries(session.defaults ?? {});
  record.defaults = Object.fromEntries(defaults.filter(([, value]) => isSwitchOrNumber(value)));
}

/** Fails the layout's cells, so that the other layouts go on. Throws what is not this layout's fault. */
function recordFailure({ managed }: EnteredTarget, variant: Variant, error: unknown): void {
  managed.rethrowIfFatal(error);
  const changed = error instanceof ChangedByLoad;
  // It loaded before this resume, so its rounds stand and another resume can try again.
  if (variant.record.tables && !changed) throw error;
  const reason = managed.scrub(changed ? error.message : `The load failed: ${messageOf(error)}`);
  for (const cell of [...variant.cells.values()].filter(isOpen)) {
    failCell(cell, changed ? "wrong-answer" : "error", reason);
  }
}
