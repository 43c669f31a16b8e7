import { inNumericOrder } from "../common/lists.ts";
import type { MeasuredTarget } from "../record/measurement.ts";
import type { Filter } from "../report/document.ts";

const LABELS = { scenario: "Scenario", engine: "Engine", version: "Version", scale: "Scale" };

export type RunFacets = Record<keyof typeof LABELS, string>;

export function facetsOf(
  run: { scenario: string; scale: number | null },
  { engine, version }: MeasuredTarget,
): RunFacets {
  return { scenario: run.scenario, engine, version: version ?? "unknown", scale: String(run.scale ?? "own data") };
}

export const byScale = (a: string, b: string): number => Number(a) - Number(b) || inNumericOrder(a, b);

export function filtersFor(all: readonly RunFacets[]): Filter[] {
  return Object.entries(LABELS).map(([name, label]) => {
    const values = [...new Set(all.map((facets) => facets[name as keyof RunFacets]))];
    return { name, label, values: values.sort(name === "scale" ? byScale : inNumericOrder) };
  });
}
