import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { runCli } from "../../src/cli/program.ts";
import { tempFolder } from "./folders.ts";

export const testCache = tempFolder();

/** Runs `layoutbench` in this process, with a cache of its own. */
export async function cli(args, { env = {}, signal = new AbortController().signal, onProgress = () => {} } = {}) {
  const output = { stdout: "", stderr: "" };
  const code = await runCli(args, {
    stdout: {
      write(text) {
        output.stdout += text;
      },
    },
    stderr: {
      write(text) {
        output.stderr += text;
        onProgress(text);
      },
    },
    env: { ...process.env, LAYOUTBENCH_CACHE: testCache, ...env },
    signal,
  });
  return { code, ...output };
}

export const readResults = (folder) => parse(readFileSync(join(folder, "results.csv")), { columns: true });
export const readRecord = (folder) => JSON.parse(readFileSync(join(folder, "run.json"), "utf8"));
