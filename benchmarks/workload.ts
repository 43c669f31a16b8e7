// Reads made-up audit logs, against merely splitting the same file into lines.
// Usage: npm run bench:workload [-- --lines 1000000 --case literals]. Exits with 1 if a limit is missed.
import { execFileSync } from "node:child_process";
import { createReadStream, createWriteStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { formatBytes } from "../src/common/format.ts";
import { readWorkload } from "../src/workload/read-workload.ts";
import { costOf, peakMiB } from "./harness/part.ts";

const MAX_SECONDS_PER_MILLION = 60;
const MAX_MIB = 512;
/** Every line has its own literals. In `signatures`, every line has its own structure too. */
const SIGNATURES: Record<string, number> = { literals: 200, signatures: Number.POSITIVE_INFINITY };

interface Measurement {
  seconds: number;
  cpuSeconds: number;
  peakMiB: number;
  counted: number;
}

const { values: options } = parseArgs({
  options: {
    lines: { type: "string", default: "1000000" },
    case: { type: "string", multiple: true, default: Object.keys(SIGNATURES) },
    // These two are for the child processes.
    task: { type: "string" },
    file: { type: "string", default: "" },
  },
});

function logLine(index: number, lines: number, signatures: number): string {
  const time = new Date(Date.UTC(2025, 0, 1) + (index / lines) * 14 * 86_400_000).toISOString().replace("T", " ");
  const items = Array.from({ length: 1 + (index % 7) }, (_, item) => index + item).join(", ");
  const sql = `SELECT s_store_id, sum(ss_net_paid) AS paid_${index % signatures} FROM store_sales JOIN store ON s_store_sk = ss_store_sk LEFT JOIN store_returns ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number WHERE ss_item_sk IN (${items}) AND s_city <> 'city ${index}' AND ss_net_profit > -${index}.5 GROUP BY 1 ORDER BY 2 DESC LIMIT 100`;
  const id = `${index.toString(16).padStart(8, "0")}-0000-4000-8000-000000000000`;
  return `${time} [query] |Client=192.0.2.1:40000|User=reports|AuthorizedUser='reports'@'%'|ResourceGroup=default_wg|Catalog=default_catalog|Db=retail|State=EOF|ErrorCode=|Time=${index % 997}|ScanBytes=${index}|ScanRows=${index}|ReturnRows=100|CpuCostNs=${index}000|MemCostBytes=${index}|StmtId=${index}|QueryId=${id}|IsQuery=true|feIp=192.0.2.2|Stmt=${sql}|Digest=|PlanCpuCost=1.0E9|PlanMemCost=16.0|TransmittedBytes=${index}\n`;
}

function* log(lines: number, signatures: number): Generator<string> {
  for (let from = 0; from < lines; from += 1000) {
    const length = Math.min(1000, lines - from);
    yield Array.from({ length }, (_, offset) => logLine(from + offset, lines, signatures)).join("");
  }
}

async function count(task: string, file: string): Promise<number> {
  if (task === "workload") {
    const { patterns, unread } = await readWorkload([file]);
    return [...patterns.map(({ usage }) => usage), ...unread].reduce((sum, { runs }) => sum + runs, 0);
  }
  let lines = 0;
  for await (const _ of createInterface({ input: createReadStream(file) })) lines++;
  return lines;
}

async function runTask(task: string): Promise<Measurement> {
  let counted = 0;
  const { ms, cpuMs } = await costOf(async () => {
    counted = await count(task, options.file);
  });
  return { seconds: ms / 1000, cpuSeconds: cpuMs / 1000, peakMiB: peakMiB(), counted };
}

function measure(task: string, file: string): Measurement {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), "--task", task, "--file", file];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

async function compare(name: string, file: string): Promise<void> {
  const lines = Number(options.lines);
  const signatures = SIGNATURES[name];
  if (!signatures) throw new Error(`The cases are ${Object.keys(SIGNATURES).join(" and ")}.`);
  await pipeline(log(lines, signatures), createWriteStream(file));
  const [bare, read] = [measure("lines", file), measure("workload", file)];
  const ratio = (figure: "seconds" | "cpuSeconds") =>
    `${read[figure].toFixed(1)} s (${(read[figure] / bare[figure]).toFixed(1)} times a bare read)`;
  console.log(
    `${name}: ${read.counted} of ${lines} lines counted, ${formatBytes(statSync(file).size)}; wall ${ratio("seconds")}, CPU ${ratio("cpuSeconds")}, peak ${read.peakMiB.toFixed(0)} MiB`,
  );
  const slow = read.seconds > MAX_SECONDS_PER_MILLION * Math.max(1, lines / 1e6);
  if (read.counted !== lines || slow || read.peakMiB > MAX_MIB) process.exitCode = 1;
}

if (options.task) console.log(JSON.stringify(await runTask(options.task)));
else {
  const folder = mkdtempSync(join(tmpdir(), "layoutbench-workload-"));
  try {
    for (const name of options.case) await compare(name, join(folder, "fe.audit.log"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
