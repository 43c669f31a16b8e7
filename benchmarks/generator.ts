// Measures the generator against DuckDB merely rewriting its output, at a small and a large scale.
// Usage: npm run bench:generator [-- --small 1 --large 10 --threads N]. Exits with 1 if a limit is missed.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";
import { DEFAULT_THREADS, generate, RETAIL_TABLES } from "../datagen/index.ts";
import { quote } from "../datagen/sql/dice.ts";

interface Measurement {
  seconds: number;
  cpuSeconds: number;
  peakMiB: number;
}

const { values: options } = parseArgs({
  options: {
    small: { type: "string", default: "1" },
    large: { type: "string", default: "10" },
    threads: { type: "string", default: String(DEFAULT_THREADS) },
    // These three are for the child processes.
    task: { type: "string" },
    scale: { type: "string" },
    folder: { type: "string", default: "" },
  },
});

/** One statement per table, with a file per thread and no order to keep: DuckDB's fastest way. */
async function rewrite(folder: string): Promise<void> {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: options.threads,
    preserve_insertion_order: "false",
  });
  const connection = await instance.connect();
  for (const table of Object.keys(RETAIL_TABLES)) {
    const files = readdirSync(join(folder, table)).map((name) => quote(join(folder, table, name)));
    await connection.run(`COPY (FROM read_parquet([${files}])) TO ${quote(join(folder, `${table}-rewritten`))}
      (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT)`);
  }
}

async function runTask(): Promise<Measurement> {
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  if (options.task === "rewrite") await rewrite(options.folder);
  else await generate({ scale: Number(options.scale), seed: 1, out: options.folder, threads: Number(options.threads) });
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: (user + system) / 1e6,
    peakMiB: process.resourceUsage().maxRSS / 1024,
  };
}

/** Each task gets a fresh process, since peak memory never falls within one. */
function measureScale(scale: string) {
  const folder = mkdtempSync(join(tmpdir(), "layoutbench-generator-"));
  const measure = (task: string): Measurement => {
    const flags = ["--task", task, "--scale", scale, "--folder", folder, "--threads", options.threads];
    const output = execFileSync(process.execPath, [...process.execArgv, fileURLToPath(import.meta.url), ...flags]);
    const result: Measurement = JSON.parse(output.toString());
    const time = `${result.seconds.toFixed(1)} s (${result.cpuSeconds.toFixed(1)} CPU s)`;
    console.log(`scale ${scale}, ${task}: ${time}, peak ${Math.round(result.peakMiB)} MiB`);
    return result;
  };
  try {
    return { generated: measure("generate"), rewritten: measure("rewrite") };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function check(label: string, value: number, limit: number): void {
  console.log(
    `${label}: ${value.toFixed(2)} (limit ${Number(limit.toFixed(2))}, ${value <= limit ? "met" : "MISSED"})`,
  );
  if (value > limit) process.exitCode = 1;
}

if (options.task) {
  console.log(JSON.stringify(await runTask()));
} else {
  console.log(`${options.threads} threads on ${cpus().length} cores (${process.arch}), Node ${process.version}`);
  const small = measureScale(options.small).generated;
  const { generated, rewritten } = measureScale(options.large);
  const growth = Number(options.large) / Number(options.small);
  check(`time over rewriting, scale ${options.large}`, generated.seconds / rewritten.seconds, 2.5);
  check(`time over scale ${options.small}`, generated.seconds / small.seconds, 1.1 * growth);
  check(`peak GiB, scale ${options.large}`, generated.peakMiB / 1024, 1);
  check(`peak memory over scale ${options.small}`, generated.peakMiB / small.peakMiB, 1.5);
}
