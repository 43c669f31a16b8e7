import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "../../src/cluster/waiting.ts";
import { localRequest } from "../engines/row-servers/support.ts";
import { readRecord } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

export const BINARY = join(import.meta.dirname, "../../bin/layoutbench.js");
const HOLD = ["--import", new URL("hold.js", import.meta.url).href];

/** The pause keeps a run going until a fault has had its effect, and takes no processor time. */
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
    /** `holdAt` lists the points at which it waits for `whileHeld`, as hold.js reads them. */
    start(args, { binary = BINARY, holdAt = undefined, ...options } = {}) {
      const child = spawn(process.execPath, [...(holdAt ? HOLD : []), binary, ...args], {
        cwd: folder,
        ...options,
        env: { ...env, LAYOUTBENCH_CACHE: cacheFolder, HOLD_AT: JSON.stringify(holdAt), ...options.env },
        stdio: ["ignore", "pipe", "pipe", "pipe"],
      });
      onTestFinished(() => child.kill("SIGKILL"));
      let text = "";
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding("utf8").on("data", (more) => (text += more));
      const ended = once(child, "close").then(([code, signal]) => ({ code: code ?? signal, text }));
      const early = ended.then(() => Promise.reject(new Error(`It ended too early:\n${text}`)));
      early.catch(() => {});
      // A process that was killed while held takes no answer.
      const line = child.stdio[3].on("error", () => {});
      const holds = on(line, "data");
      return {
        ended,
        kill: (signal) => child.kill(signal),
        /** So that a fault comes at a known point, however fast or slow either process is. */
        async whileHeld(act) {
          await Promise.race([holds.next(), early]);
          const result = await act();
          line.write("\n");
          return result;
        },
      };
    },
  };
}
