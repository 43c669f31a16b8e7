import { rethrowFileFault } from "../common/file-fault.ts";
import { plural } from "../common/format.ts";
import type { TimedCell } from "../record/measurement.ts";
import { measureUnderLoad } from "./concurrency.ts";
import type { References } from "./references.ts";
import { timeRounds } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import type { RunContext, TargetRun } from "./target-run.ts";

/** Takes engines that are up together through the method. One that fails drops out, and the others go on. */
export async function measureTargets(
  targets: TargetRun[],
  sources: Sources,
  references: References,
  run: RunContext,
): Promise<void> {
  const { record, progress, timing } = run;
  const { rounds, concurrency } = record.method;
  const live = new Set(targets);
  const onEach = async (work: (target: TargetRun) => unknown) => {
    for (const target of live) {
      try {
        await work(target);
        target.throwIfEnded();
      } catch (error) {
        run.signal.throwIfAborted();
        rethrowFileFault(error);
        target.fail(error);
        live.delete(target);
        await target.stop();
      }
    }
  };
  const byTask = <T extends { cell: TimedCell }>(items: T[]) =>
    record.tasks.map(({ name }) => items.filter(({ cell }) => cell.task === name));

  try {
    await onEach((target) => target.prepare(sources, references));
    if (live.size === 0) return;
    if (rounds > 0)
      await progress.step(`Time ${plural(rounds, "round")}`, async (update) => {
        await timeRounds(byTask([...live].flatMap((target) => target.trials(references))), timing, update);
        await onEach(() => {});
      });
    await onEach((target) => progress.step("Collect plans and profiles", (update) => target.probe(update)));
    if (concurrency && live.size > 0) {
      await progress.step(`Measure under ${plural(concurrency, "client")}`, async (update) => {
        const crowds: Awaited<ReturnType<TargetRun["crowds"]>> = [];
        await onEach(async (target) => crowds.push(...(await target.crowds(references, concurrency))));
        await measureUnderLoad(byTask(crowds), timing, update);
      });
    }
    await onEach((target) => {
      target.throwIfEnded();
      target.record.done = true;
    });
    timing.save();
  } finally {
    // All are stopped before a failure to stop one is raised.
    const stops = [...live].map((target) => target.stop());
    await Promise.allSettled(stops);
    await Promise.all(stops);
  }
}
