import { placementOf } from "../../src/advisor/choice/forecast.ts";
import {
  bytesOf,
  type Machine,
  type Placements,
  type QueryMovement,
  type Work,
} from "../../src/advisor/movement/movement.ts";
import { workSteps } from "../../src/advisor/movement/time.ts";
import { traceMovement } from "../../src/advisor/movement/trace-movement.ts";
import { planQuery } from "../../src/advisor/plan/plan-query.ts";
import { openTables } from "../../src/advisor/tables/open-tables.ts";
import type { PhysicalDesign } from "../../src/advisor/tables/tables.ts";
import { joinEstimates } from "../../src/advisor/verification/judge-keys.ts";
import type { CellAnalysis } from "../../src/analysis/analyse-run.ts";
import { storedTable } from "../../src/analysis/explain-query.ts";
import { median } from "../../src/analysis/statistics.ts";
import { cacheFolder } from "../../src/common/cache.ts";
import { sumOf } from "../../src/common/lists.ts";
import { isAdvisable } from "../../src/engines/engine.ts";
import { ENGINES } from "../../src/engines/registry.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import { analyseFolder } from "../../src/report/stored-run.ts";

/** One query under one layout, as measured and as the advisor sees it. */
export interface Cell {
  measured: CellAnalysis;
  /** The cells that share it were timed in the same rounds. */
  queryInRun: string;
  work: Work[];
  bytes: number;
  /** With the engine's own estimates of the joins, from its plan under the baseline. */
  bytesWithEngine: number;
}

/** Estimates every cell of a stored run on generated data, for the machine that it ran on. */
export async function estimateRun(path: string) {
  const { record, targets } = analyseFolder(RunFolder.open(path));
  const [target] = targets;
  const engine = ENGINES.filter(isAdvisable).find(({ name }) => name === target?.target.engine);
  const [{ scale }, { seed }] = [record.dataset, record.method];
  if (!target || !engine || scale === null) {
    throw new Error(`${path} is not a run on generated data and on an engine that advise knows.`);
  }
  const names = record.scenario.layouts.flatMap((layout) => layout.tables.map(({ name }) => [name]));
  const work = { signal: new AbortController().signal, update() {} };
  await using tables = await openTables(
    { kind: "generator", scale, seed },
    { names, cacheFolder: cacheFolder(process.env), ...work },
  );

  const { movement: defaults } = engine.bucketing.advice;
  const maxBytes = record.scenario.layouts[0]?.settings[engine.name]?.["spark.sql.autoBroadcastJoinThreshold"];
  const rules = {
    ...defaults,
    broadcast: { ...defaults.broadcast, ...(typeof maxBytes === "number" && { maxBytes }) },
  };
  const machine: Machine = { rules, cluster: { nodes: target.target.nodes ?? 1, cores: record.hardware.cores } };

  const loaded = target.layouts.filter(({ variant }) => variant.tables);
  const layouts = loaded.map(({ name, cells }) => {
    const designs = record.scenario.layouts.find((each) => each.name === name)?.tables ?? [];
    const placed = new Map(
      tables.list.map((table) => {
        const design = (designs.find((each) => each.name === table.name) ?? table.current) as PhysicalDesign;
        return [table.name, placementOf(table, design, machine)];
      }),
    );
    return { cells, placements: ((table) => placed.get(table)) satisfies Placements };
  });

  const cells: Cell[] = [];
  const [baseline] = loaded;
  for (const { name, sql } of record.scenario.queries) {
    const plan = await planQuery(sql, tables.list, null);
    const facts = baseline?.cells.find(({ query }) => query === name)?.facts;
    const engineJoins = facts && joinEstimates(facts, baseline?.variant.tables?.flatMap(storedTable) ?? []);
    const ours = await traceMovement(plan, tables, rules, machine.cluster);
    const theirs = await traceMovement(plan, { ...tables, engineJoins }, rules, machine.cluster);
    for (const { cells: measuredCells, placements } of layouts) {
      const measured = measuredCells.find(({ query, status }) => query === name && status === "ok");
      const bytes = ({ steps }: QueryMovement) => bytesOf(steps.flatMap((step) => step.at(placements)));
      const work = workSteps(ours, machine).flatMap((step) => step.at(placements));
      const queryInRun = `${name} at scale ${scale}`;
      if (measured) cells.push({ measured, queryInRun, work, bytes: bytes(ours), bytesWithEngine: bytes(theirs) });
    }
  }
  const storedBytes = sumOf(tables.list, (table) => table.storedBytes);
  const loads = loaded.flatMap(({ loadMs }) => (loadMs === null ? [] : (loadMs * machine.cluster.cores) / storedBytes));
  return { record, target, machine, cells, rewrittenByte: loads.length > 0 ? median(loads) : null };
}
