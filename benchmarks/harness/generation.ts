import { DEFAULT_THREADS } from "../../datagen/index.ts";
import { type Cost, describeCost, inFreshProcess, judge, note, type Options, scratchFolder } from "./part.ts";

async function runTask(task: string, scale: number, folder: string) {
  const cost = await inFreshProcess<Cost & { peakMiB: number }>("generation-task.ts", [task, String(scale), folder]);
  note(`scale ${scale}, ${task}: ${describeCost(cost)}, peak ${Math.round(cost.peakMiB)} MiB`);
  return cost;
}

export async function measure({ small, large }: Options): Promise<void> {
  note(`Every table is generated, then rewritten by DuckDB; each in a new process with ${DEFAULT_THREADS} threads.`);
  await using smallFolder = await scratchFolder();
  await using largeFolder = await scratchFolder();
  const base = await runTask("generate", small, smallFolder.path);
  const generated = await runTask("generate", large, largeFolder.path);
  const rewritten = await runTask("rewrite", large, largeFolder.path);

  const check = (what: string, ratio: number, limit: number) =>
    judge(`generation at scale ${large}: ${ratio.toFixed(2)} times ${what}`, `at most ${limit}`, ratio <= limit);
  check(`the time of scale ${small}`, generated.ms / base.ms, Number(((1.1 * large) / small).toFixed(2)));
  check("the time of a rewrite", generated.ms / rewritten.ms, 2);
  check(`the peak memory of scale ${small}`, generated.peakMiB / base.peakMiB, 1.5);
}
