import { digest } from "../common/digest.ts";
import { messageOf } from "../common/errors.ts";
import type { Row, TableLayout } from "../common/table.ts";
import type { OnServer } from "../dataset/server-rows.ts";
import type { FillingSession, Load, Session } from "../engines/engine.ts";
import type { RunRecord } from "../record/record.ts";
import type { ScenarioTable } from "../scenario/scenario.ts";
import { pinClock } from "../sql/clock.ts";
import { summarySql } from "./check-load.ts";
import { type DesignTarget, designOn } from "./layout-design.ts";
import { copyRequest, fillSql, fromServer } from "./source-copy.ts";
import type { Sources } from "./sources.ts";

function insert(session: Session, table: TableLayout, select: string, signal: AbortSignal): Promise<Load> {
  // Only an engine with `server` can open such a dataset, and `Engine` makes its sessions fill.
  return (session as FillingSession).fill(table, select, signal);
}

/** Fills layouts from one copy of the tables on the cluster, and enters what was copied in `record`. */
export function serverSources(
  target: DesignTarget,
  record: Pick<RunRecord, "scenario" | "dataset">,
  instant = new Date().toISOString(),
): Sources {
  const { dialect } = target.engine;
  const tables = fromServer(record.scenario.layouts[0]?.tables ?? []);
  const summaries = new Map<string, Row>();
  let copy: { session: Session; database: string };

  const rowsOf = (table: OnServer<ScenarioTable>) => pinClock(fillSql(table, dialect, copy.database), instant, dialect);

  async function summaryOf(table: OnServer<ScenarioTable>, signal: AbortSignal): Promise<Row> {
    const sql = summarySql(table.columns, `(${rowsOf(table)}) copied`, dialect.identifier);
    const summary = summaries.get(sql) ?? (await copy.session.query(sql, signal))[0] ?? [];
    summaries.set(sql, summary);
    return summary;
  }

  return {
    async copy(cluster, database, { signal, update }) {
      const request = { ...copyRequest(tables, dialect, database), version: cluster.version };
      copy = { session: await cluster.open(designOn(target, request), signal), database };
      const copied: Row[] = [];
      for (const [index, table] of tables.entries()) {
        update(table.name);
        const [layout, select] = [request.tables[index] as TableLayout, request.fills?.[index] as string];
        await insert(copy.session, layout, select, signal).catch((error) => {
          // Where the source's files are is not known, so no scrubber would hide it.
          const cause = messageOf(error).replace(/\b[a-z][\w+.-]*:\/\S+/gi, "<location>");
          throw new Error(`Could not copy ${table.origin.from.join(".")}: ${cause}`);
        });
        const summary = await summaryOf({ ...table, columns: table.origin.columns, derived: [] }, signal);
        record.dataset.tables.push({ name: table.name, rows: Number(summary[0]), bytes: null });
        copied.push(summary);
      }
      record.dataset.fingerprint = digest([tables.map(({ name, origin }) => [name, origin]), copied]);
      return copy.session;
    },
    async fill(session, table, signal) {
      const summary = await summaryOf(table as OnServer<ScenarioTable>, signal);
      const load = await insert(session, table, rowsOf(table as OnServer<ScenarioTable>), signal);
      return { load, summary };
    },
    async fillFirst(session, table, rows, signal) {
      const select = rowsOf(table as OnServer<ScenarioTable>);
      await insert(session, table, `${select} LIMIT ${rows}`, signal);
    },
  };
}
