import { InputError, messageOf } from "../common/errors.ts";
import { findByName } from "../common/suggest.ts";
import { type DeclaredTable, readDdl } from "../engines/ddl/read-ddl.ts";
import type { Engine, Evidence } from "../engines/engine.ts";
import { type QueryFacts, unknownFacts } from "../engines/facts.ts";
import { ENGINES } from "../engines/registry.ts";
import type { CellRecord, LoadedTable, RunRecord, TargetRecord } from "../record/record.ts";
import { balanceOf } from "./balance.ts";
import type { Diagnosis } from "./why-not/diagnose.ts";
import { diagnose, type StoredTable } from "./why-not/diagnose.ts";

export type EvidenceOf = (cell: CellRecord) => Evidence;

/** What the evidence says of one cell, apart from its times. */
export interface Explanation {
  facts: QueryFacts;
  diagnoses: Diagnosis[];
  /** False where the plan is not the one that a cluster would get. */
  clusterPlan: boolean;
  /** The tables that its query reads, as loaded. */
  tables: LoadedTable[];
  /** Of the least even of those. */
  maxOverMean: number | null;
}

function factsOf(cell: CellRecord, engine: Engine | undefined, evidenceOf: EvidenceOf): QueryFacts {
  if (cell.probeFailure) return unknownFacts(`The plan could not be collected: ${cell.probeFailure}`);
  if (Object.keys(cell.evidence).length === 0) return unknownFacts("No plan was collected.");
  try {
    return engine?.readEvidence(evidenceOf(cell)) ?? unknownFacts("This layoutbench does not know the run's engine.");
  } catch (error) {
    return unknownFacts(`The plan could not be read: ${messageOf(error)}`);
  }
}

/** A definition that cannot be read costs the diagnosis, and not the report. */
function declaredBy(definition: string | null): DeclaredTable | undefined {
  try {
    return readDdl(definition ?? "", "A stored definition")[0];
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function storedTable({ name, definition, rows, buckets, groupStable }: LoadedTable): StoredTable[] {
  const declared = declaredBy(definition);
  if (!declared) return [];
  const { name: storedAs, hash = [], colocate } = declared;
  const columns = declared.columns.map((column) => ({ name: column.name, type: column.typeName }));
  const colocation = colocate === undefined ? null : { group: colocate, stable: groupStable };
  return [{ name, storedAs, columns, hash, rows, buckets, colocation }];
}

export function explainCell(
  record: RunRecord,
  target: TargetRecord,
  cell: CellRecord,
  evidenceOf: EvidenceOf,
): Explanation {
  const engine = ENGINES.find(({ name }) => name === target.engine);
  const variant = record.variants.find((each) => each.target === target.id && each.name === cell.variant);
  const query = record.scenario.queries.find(({ name }) => name === cell.task);
  const tables = query?.tables.flatMap((name) => findByName(variant?.tables ?? [], name) ?? []) ?? [];
  const facts = factsOf(cell, engine, evidenceOf);
  const imbalances = tables.flatMap(({ bucketRows }) => balanceOf(bucketRows)?.maxOverMean ?? []);
  const rules = engine?.bucketing?.planner;
  return {
    facts,
    clusterPlan: !(rules?.simplifiesOnOneNode && target.nodes === 1),
    diagnoses:
      rules && variant
        ? diagnose(facts, { tables: tables.flatMap(storedTable), settings: variant.settings, rules })
        : [],
    tables,
    maxOverMean: imbalances.length > 0 ? Math.max(...imbalances) : null,
  };
}
