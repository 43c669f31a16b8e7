import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const QUICK_JAVA = "test/engines/spark/quick-java.ts";
/** Suites share the cores, so a state may be slow to come. Only a failing test waits this long. */
const EXPECT = { poll: { timeout: 90_000 } };

/** A suite that needs an engine, a browser or outside files is named `*.<suite>.test.ts` and has a script of its own. */
const engineSuites = {
  process: {},
  spark: {
    globalSetup: "test/engines/spark/install-first.ts",
    setupFiles: QUICK_JAVA,
    // Much of a Spark's work is on one core, but each takes gigabytes.
    fileParallelism: true,
    maxWorkers: 2,
    sequence: { groupOrder: 1 },
  },
  "row-store": {},
  // They mostly wait for tables to settle.
  "stand-in": { fileParallelism: true, maxWorkers: 3, sequence: { groupOrder: 2 } },
  reference: {},
  docker: { setupFiles: QUICK_JAVA },
  live: {},
  browser: {},
};

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          // The source, as in tsconfig.json. test/install imports the build.
          alias: { layoutbench: fileURLToPath(new URL("src/api/index.ts", import.meta.url)) },
          include: ["test/**/*.test.ts"],
          exclude: Object.keys(engineSuites).map((suite) => `**/*.${suite}.test.ts`),
          isolate: false,
          setupFiles: "test/support/fresh-modules.ts",
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: EXPECT,
        },
      },
      ...Object.entries(engineSuites).map(([suite, own]) => ({
        test: {
          name: suite,
          include: [`test/**/*.${suite}.test.ts`],
          fileParallelism: false,
          testTimeout: 900_000,
          hookTimeout: 1_800_000,
          expect: EXPECT,
          ...own,
        },
      })),
    ],
  },
});
