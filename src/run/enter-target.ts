import type { Target } from "../engines/choose-engine.ts";
import type { Cluster } from "../engines/engine.ts";
import { passed } from "../record/measurement.ts";
import type { CellRecord, RunRecord, TargetRecord, VariantRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import type { Layout, Query } from "../scenario/scenario.ts";
import { copyScript, copyStatements, ddlScript, designLayout, physicalIdentity } from "./layout-design.ts";
import { ManagedEngine } from "./managed-engine.ts";
import type { RunContext } from "./run-and-record.ts";

/** A layout on a target, with its entries in the record. */
export interface Variant {
  layout: Layout;
  record: VariantRecord;
  cells: Map<Query, CellRecord>;
}

/** A target with its entries in the record, and its engine, which is yet to be started. */
export interface EnteredTarget extends Target {
  record: TargetRecord;
  variants: Variant[];
  managed: ManagedEngine<Cluster>;
  run: RunContext<RunRecord>;
}

/** Not unsupported, and not failed earlier in a run that is being resumed. */
export const isOpen = (cell: Pick<CellRecord, "status">): boolean => cell.status === null || passed(cell);

/** Adds `entry`, unless a resumed run already has one with the same keys. */
function enter<Entry>(entries: Entry[], entry: Entry, keys: (keyof Entry)[]): Entry {
  const earlier = entries.find((other) => keys.every((key) => other[key] === entry[key]));
  if (!earlier) entries.push(entry);
  return earlier ?? entry;
}

function enterVariant(target: Target, layout: Layout, run: RunRecord, store: RunStore): Variant {
  const { label } = target;
  const design = designLayout(target, layout, { queries: run.scenario.queries });
  const record: VariantRecord = {
    target: label,
    name: layout.name,
    physical: physicalIdentity(target, layout, run.scenario),
    ddl: `ddl/${fileName(label)}/${fileName(layout.name)}.sql`,
    adaptations: design.adaptations,
    notes: [],
    settings: {},
    tables: null,
  };
  const newCell = (query: Query): CellRecord => ({
    target: label,
    variant: layout.name,
    task: query.name,
    status: design.unsupported ? "unsupported" : null,
    reason: design.unsupported ?? null,
    samples: [],
    bursts: [],
    evidence: {},
    probeFailure: null,
    interfaceBytes: null,
  });
  const cells = new Map(
    run.scenario.queries.map((query) => [query, enter(run.cells, newCell(query), ["target", "variant", "task"])]),
  );
  const entered = enter(run.variants, record, ["target", "name"]);
  store.write(record.ddl, ddlScript(layout, design));
  return { layout, record: entered, cells };
}

/** Enters a target, its variants and its cells in the record, before anything has run. */
export function enterTarget(target: Target, run: RunContext<RunRecord>): EnteredTarget {
  const { scenario, targets } = run.record;
  const fresh: TargetRecord = {
    id: target.label,
    engine: target.engine.name,
    version: null,
    topology: null,
    nodes: target.request.nodes,
    sharedHost: false,
    memoryBytes: target.room.memoryBytes,
    bucketSlots: null,
    floorMs: null,
    shuffles: target.engine.shuffles(target.request.nodes),
    settings: target.settings,
    defaults: {},
    notes: [],
    failure: null,
    done: false,
  };
  const copying = copyStatements(target, scenario);
  if (copying.length > 0) run.store.write(`ddl/${fileName(target.label)}.copy.sql`, copyScript(copying));
  const record = enter(targets, fresh, ["id"]);
  const variants = scenario.layouts.map((layout) => enterVariant(target, layout, run.record, run.store));
  return { ...target, record, variants, managed: new ManagedEngine<Cluster>(record, run), run };
}
