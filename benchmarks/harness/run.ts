import { existsSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "../../src/common/cache.ts";
import { retailDataset } from "../../src/dataset/retail-dataset.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import type { Metering, Phase } from "./metered-cli.ts";
import { costOf, inFreshProcess, judge, never, note, type Options, percent, scratchFolder, seconds } from "./part.ts";

const GENERATING = "Prepare the data";

const total = (phases: Phase[], figure: Exclude<keyof Phase, "title">) =>
  phases.reduce((sum, phase) => sum + phase[figure], 0);

const keptFolder = (out: string, scale: number) => join(out, `scale-${scale}`);

/** The generator checksums each file as it goes. Opening the full cache does that work alone. */
async function hashingMs(runFolder: string, scale: number, cache: string): Promise<number> {
  const { method, dataset } = RunFolder.open(runFolder).readRecord();
  const tables = dataset.tables.map(({ name }) => name);
  const data = retailDataset({ scale, seed: method.seed }, cache);
  return (await costOf(() => data.materialize(tables, { signal: never, update() {} }))).ms;
}

async function measureRun(scale: number, { engine = "spark", rounds, out }: Options) {
  await using cache = await scratchFolder();
  const engines = join(cacheFolder(), "engines");
  await mkdir(engines, { recursive: true });
  await symlink(engines, join(cache.path, "engines"));
  const folder = keptFolder(out ?? cache.path, scale);
  const args = ["run", "--engine", engine, "--scale", String(scale), ...(rounds ? ["--rounds", rounds] : [])];
  const env = { ...process.env, LAYOUTBENCH_CACHE: cache.path, NO_COLOR: "1" };

  note(`layoutbench ${args.join(" ")}`);
  const started = performance.now();
  const phases = await inFreshProcess<Metering>("metered-cli.ts", [...args, "--out", folder], env);
  const wallMs = performance.now() - started;

  const generatorMs = total(
    phases.filter(({ title }) => title === GENERATING),
    "ms",
  );
  const hashMs = Math.min(generatorMs, await hashingMs(folder, scale, cache.path));
  const engineMs = total(phases, "engineMs");
  const ownMs = wallMs - engineMs - generatorMs + hashMs;
  for (const [index, { title, ms, engineMs, peakMiB }] of phases.entries()) {
    const own = title === GENERATING ? hashMs : ms - engineMs;
    const isLast = index === phases.length - 1;
    if (ms < 50 && !isLast) continue;
    const name = isLast ? `${title}, then stopping and reports` : title;
    note(`${seconds(ms).padStart(9)}, ours ${seconds(own).padStart(7)}, peak ${Math.round(peakMiB)} MiB: ${name}`);
  }
  const overlapMs = total(phases, "overlapCpuMs");
  note(
    `Of ${seconds(wallMs)}: engine ${seconds(engineMs)}, generator ${seconds(generatorMs - hashMs)}, ours ${seconds(ownMs)} (${percent(ownMs / wallMs)}).`,
  );
  note(
    `Our process also used ${seconds(overlapMs)} of CPU during the engine's calls. With it: ${percent((ownMs + overlapMs) / wallMs)}.`,
  );
  return { share: ownMs / wallMs, peakMiB: phases.at(-1)?.peakMiB ?? Number.NaN };
}

export async function measure(options: Options): Promise<void> {
  const { small, large, out } = options;
  const taken = out && [small, large].map((scale) => keptFolder(out, scale)).find(existsSync);
  if (taken) throw new Error(`${taken} exists. Give --out a new folder.`);
  note("Two whole runs, each with an empty data cache. Ours is the process's wall time, less the time when a call to");
  note("the engine was open, less generation; the checksums of the generated files are ours.");
  const base = await measureRun(small, options);
  const { share, peakMiB } = await measureRun(large, options);
  judge(`scale ${large}: ${percent(share)} of the time is outside the engine and generator`, "under 5%", share < 0.05);
  const growth = peakMiB / base.peakMiB;
  const peaks = `${Math.round(peakMiB)} against ${Math.round(base.peakMiB)} MiB`;
  judge(
    `scale ${large}: ${growth.toFixed(2)} times the peak memory of scale ${small}, ${peaks}`,
    "at most 1.5",
    growth <= 1.5,
  );
}
