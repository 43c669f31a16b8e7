import { defineConfig } from "vitest/config";

/** A suite that needs an engine, a browser or outside files is named `*.<suite>.test.ts` and has a script of its own. */
const engineSuites = ["process", "spark", "row-store", "stand-in", "reference", "docker", "live", "browser"];

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: engineSuites.map((suite) => `**/*.${suite}.test.ts`),
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      ...engineSuites.map((suite) => ({
        test: {
          name: suite,
          include: [`test/**/*.${suite}.test.ts`],
          fileParallelism: false,
          testTimeout: 900_000,
          hookTimeout: 1_800_000,
        },
      })),
    ],
  },
});
