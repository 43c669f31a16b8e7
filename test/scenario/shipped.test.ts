import { expect, test } from "vitest";
import { ENGINES } from "../../src/engines/registry.ts";
import { supportedLayouts } from "../../src/run/layout-design.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { shippedScenarios } from "../../src/scenario/shipped.ts";
import { testCache } from "../support/cli.ts";

test.each([...shippedScenarios()])(
  "%s is valid, has expectations, and compares something on every engine",
  async (_, path) => {
    const { scenario } = await loadScenario(path, { scale: 1, seed: 1, cacheFolder: testCache });
    expect(scenario.layouts.flatMap((layout) => layout.expect)).not.toEqual([]);
    for (const engine of ENGINES) {
      const names = supportedLayouts({ engine, settings: {}, request: { nodes: 1 } }, scenario.layouts).map(
        ({ name }) => name,
      );
      expect(names).toContain(scenario.baseline);
      expect(names.length).toBeGreaterThan(1);
    }
  },
);
