// Measures what layoutbench itself costs, as docs/performance.md describes. Exits with 1 if a target is missed.
// Usage: npm run bench:harness [-- PART… --small 1 --large 10 --engine NAME --rounds N --seconds 10 --out DIR]
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { formatDuration } from "../src/common/format.ts";
import type { Options } from "./harness/part.ts";

/** The longest is last. */
const PARTS = {
  sample: () => import("./harness/sample.ts"),
  "stream-load": () => import("./harness/stream-load.ts"),
  generation: () => import("./harness/generation.ts"),
  run: () => import("./harness/run.ts"),
};
const NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    small: { type: "string", default: "1" },
    large: { type: "string", default: "10" },
    engine: { type: "string" },
    rounds: { type: "string" },
    seconds: { type: "string", default: "10" },
    out: { type: "string" },
  },
});
const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${NAMES.join(", ")}.`);
const chosen = NAMES.filter((name) => positionals.length === 0 || positionals.includes(name));

if (chosen.length === 1) {
  const [name] = chosen as [keyof typeof PARTS];
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
  console.log(`\n== ${name} (${machine}, load average ${loadavg()[0]?.toFixed(1)})`);
  const { small, large, seconds } = values;
  const options: Options = { ...values, small: Number(small), large: Number(large), seconds: Number(seconds) };
  await (await PARTS[name]()).measure(options);
  console.log(`  The part took ${formatDuration(performance.now())}.`);
} else {
  // A process each: one that fails costs no other, and on Linux a child's peak memory starts at its parent's size.
  const flags = Object.entries(values).map(([name, value]) => `--${name}=${value}`);
  for (const name of chosen) {
    const args = [...process.execArgv, fileURLToPath(import.meta.url), name, ...flags];
    if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
  }
}
