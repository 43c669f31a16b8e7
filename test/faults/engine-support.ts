import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "../../src/cluster/waiting.ts";
import { localRequest } from "../engines/row-servers/support.ts";
import { readRecord } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

export const BINARY = join(import.meta.dirname, "../../bin/layoutbench.js");

/** The pause keeps a run going until its fault comes, and takes no processor time. */
export const totalAfter = (pause) =>
  `SELECT k, count(*) AS n FROM t, (SELECT ${pause} AS p) AS pause GROUP BY k ORDER BY k`;

export const SCENARIO = {
  dataset: { files: { t: "t.csv" } },
  queries: {
    total: { sql: totalAfter(0), variants: [{ engine: "postgres", sql: totalAfter("pg_sleep(0.02)") }] },
  },
  layouts: { plain: {}, sorted: { tables: { t: { sort: ["k"] } } } },
};

export const until = (what, condition) => waitFor(what, condition, { timeoutMs: 120_000, intervalMs: 10 });

/** A working folder with a small scenario, a cache of its own, and a way to start the real binary there. */
export function workplace({ onTestFinished }, scenario = SCENARIO) {
  const rows = Array.from({ length: 200 }, (_, id) => `${id},${id % 7}`);
  const folder = tempFolder({ "s.yaml": JSON.stringify(scenario), "t.csv": `id,k\n${rows.join("\n")}` });
  const { cacheFolder, env } = localRequest();
  const out = join(folder, "run");
  const record = () => readRecord(out);
  const samples = () => record().cells.map((cell) => cell.samples);
  const rounds = () => Math.min(...samples().map(({ length }) => length));
  return {
    folder,
    cacheFolder,
    out,
    record,
    samples,
    rounds,
    workFolders: () => (existsSync(join(cacheFolder, "work")) ? readdirSync(join(cacheFolder, "work")) : []),
    start(args, { binary = BINARY, ...options } = {}) {
      const child = spawn(process.execPath, [binary, ...args], {
        cwd: folder,
        ...options,
        env: { ...env, LAYOUTBENCH_CACHE: cacheFolder, ...options.env },
        stdio: ["ignore", "pipe", "pipe"],
      });
      onTestFinished(() => child.kill("SIGKILL"));
      let text = "";
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding("utf8").on("data", (more) => (text += more));
      const ended = once(child, "close").then(([code, signal]) => ({ code: code ?? signal, text }));
      const early = ended.then(() => Promise.reject(new Error(`It ended too early:\n${text}`)));
      early.catch(() => {});
      const reaches = (what, condition) => Promise.race([until(what, condition), early]);
      return {
        ended,
        kill: (signal) => child.kill(signal),
        says: (words) => reaches(words, () => text.includes(words)),
        timesRounds: (count) => reaches("rounds", () => samples().length > 0 && rounds() >= count),
      };
    },
  };
}
