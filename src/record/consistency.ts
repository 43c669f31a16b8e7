import { z } from "zod";
import type { ExtractionRecord } from "./extraction.ts";
import type { RunRecord } from "./record.ts";

const named = { name: z.string(), description: z.string() };
const table = z.object({
  name: z.string(),
  columns: z.array(z.object({ name: z.string(), type: z.string() })),
  derived: z.array(z.array(z.string())),
});

/** What reports read of the stored scenario. */
const scenario = z.object({
  queries: z.array(
    z.object({ ...named, sql: z.string(), parameters: z.object({}), variants: z.array(z.object({ sql: z.string() })) }),
  ),
  layouts: z.array(
    z.object({
      ...named,
      tables: z.array(table),
      settings: z.object({}),
      expect: z.array(z.object({ query: z.string(), checks: z.object({}), engines: z.object({}) })),
    }),
  ),
});

const namesOf = (items: { name: string }[]) => new Set(items.map(({ name }) => name));

function inLayoutRun(record: RunRecord): string | undefined {
  const { error } = scenario.safeParse(record.scenario);
  if (error) return `scenario.${error.issues[0]?.path.join(".")}`;
  const [queries, layouts] = [namesOf(record.scenario.queries), namesOf(record.scenario.layouts)];
  if (!record.tasks.every(({ name }) => queries.has(name))) return "scenario.queries";
  if (!record.variants.every(({ name }) => layouts.has(name))) return "scenario.layouts";
  return record.cells.length === record.variants.length * record.tasks.length ? undefined : "cells";
}

/** Where the parts of a well-formed record disagree, if they do. */
export function findInconsistency(record: RunRecord | ExtractionRecord): string | undefined {
  const [targets, variants, tasks] = [
    new Set(record.targets.map(({ id }) => id)),
    namesOf(record.variants),
    namesOf(record.tasks),
  ];
  const stray = record.cells.findIndex(
    ({ target, variant, task }) => !targets.has(target) || !variants.has(variant) || !tasks.has(task),
  );
  if (stray >= 0) return `cells.${stray}`;
  return "kind" in record ? undefined : inLayoutRun(record);
}
