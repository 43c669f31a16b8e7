import { unlessAborted } from "../cluster/waiting.ts";
import { messageOf } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { databaseName } from "../engines/database-name.ts";
import type { Cluster, Session } from "../engines/engine.ts";
import { isSwitchOrNumber } from "../engines/private-settings.ts";
import type { Layout } from "../scenario/scenario.ts";
import { type EnteredTarget, isOpen, type Variant } from "./enter-target.ts";
import { designLayout } from "./layout-design.ts";
import { ChangedByLoad, loadLayout } from "./load-layout.ts";
import { failCell } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import { serverLimitSeconds } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";

/** Loads every layout that still has work to do, and gives the sessions of those that hold the source's rows. */
export async function loadVariants(
  target: EnteredTarget,
  cluster: Cluster,
  sources: Sources,
): Promise<Map<Variant, Session>> {
  const { engine, record, variants, managed, run } = target;
  const { progress, timing } = run;
  const { watchdog, signal, scrub } = managed;
  const copyDatabase = databaseName(managed.id, 0);
  const sessions = new Map<Variant, Session>();

  async function open(layout: Layout, suffix: number | "warm"): Promise<Session> {
    const design = designLayout(target, layout, {
      database: databaseName(managed.id, suffix),
      version: cluster.version,
      copy: copyDatabase,
      queries: run.record.scenario.queries,
    });
    // The version, known only now, may rule out what the engine as such can do.
    if (design.unsupported) throw new Error(design.unsupported);
    return cluster.open(design, signal);
  }

  /** Otherwise the first layout's load time would include the engine's own warming up. */
  async function warm(layout: Layout): Promise<void> {
    let session: Session | undefined;
    try {
      session = await open(layout, "warm");
      for (const table of layout.tables) await sources.warm(session, table, signal);
    } catch (error) {
      // The real load of this layout will meet the same fault and report it.
      managed.rethrowIfFatal(error);
    }
    if (session) await unlessAborted(session.drop(), signal);
  }

  async function load(variant: Variant, suffix: number, update: (status: string) => void): Promise<void> {
    try {
      const session = await watchdog.during(() => open(variant.layout, suffix));
      const loading = { session, sources, dialect: engine.dialect, signal, scrub, update };
      await watchdog.during(() => loadLayout(variant.layout, variant.record, loading));
      await watchdog.during(async () => session.limitQueries?.(serverLimitSeconds(timing.method.timeoutMs), signal));
      sessions.set(variant, session);
      record.defaults = Object.fromEntries(
        Object.entries(session.defaults ?? {}).filter(([, value]) => isSwitchOrNumber(value)),
      );
    } catch (error) {
      managed.rethrowIfFatal(error);
      const changed = error instanceof ChangedByLoad;
      // It loaded before this resume, so its rounds stand and another resume can try again.
      if (variant.record.tables && !changed) throw error;
      const reason = scrub(changed ? error.message : `The load failed: ${messageOf(error)}`);
      for (const cell of [...variant.cells.values()].filter(isOpen))
        failCell(cell, changed ? "wrong-answer" : "error", reason);
    }
  }

  const wanted = variants.filter(({ cells }) => [...cells.values()].some(isOpen));
  const copying = wanted.length > 0 && sources.copy?.bind(sources, cluster, copyDatabase);
  const copy =
    copying &&
    (await progress.step("Copy the source tables", (update) => watchdog.during(() => copying({ signal, update }))));

  await progress.step(`Load ${plural(wanted.length, "layout")}`, async (update) => {
    const last = wanted.at(-1);
    if (last && timing.method.rounds > 0) {
      update("warming the engine");
      await watchdog.during(() => warm(last.layout));
    }
    const left = new TimeLeft(wanted.length);
    for (const [index, variant] of wanted.entries()) {
      const estimate = String(left);
      await load(variant, index + 1, (status) => update(`${variant.layout.name}: ${status}${estimate}`));
      left.advance();
      timing.save();
    }
    if (copy) await watchdog.during(() => unlessAborted(copy.drop(), signal));
  });
  return sessions;
}
