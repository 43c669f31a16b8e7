import { plural } from "../common/format.ts";
import type { TimedCell } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import { type ConcurrentClients, measureUnderLoad } from "./concurrency.ts";
import type { References } from "./references.ts";
import { timeRounds } from "./rounds.ts";
import type { RunContext } from "./run-and-record.ts";
import type { Sources } from "./sources.ts";
import type { TargetRun } from "./target-run.ts";

/** Takes engines that are up together through the method. One that fails drops out, and the others go on. */
export async function measureTargets(
  targets: TargetRun[],
  sources: Sources,
  references: References,
  { record, progress, timing, control }: RunContext<RunRecord>,
): Promise<void> {
  const { rounds, concurrency } = record.method;
  const live = new Set(targets);
  const onEach = async (work: (target: TargetRun) => unknown) => {
    for (const target of live) {
      try {
        await work(target);
        target.managed.signal.throwIfAborted();
      } catch (error) {
        target.managed.fail(error);
        live.delete(target);
        await target.managed.stop();
      }
    }
  };
  const dropTheLost = () => onEach(() => {});
  const byTask = <T extends { cell: TimedCell }>(items: T[]) =>
    record.tasks.map(({ name }) => items.filter(({ cell }) => cell.task === name));

  try {
    await onEach((target) => target.prepare(sources, references));
    if (live.size === 0) return;
    if (rounds > 0)
      await progress.step(`Time ${plural(rounds, "round")}`, async (update) => {
        const records = [...live].map((target) => target.record);
        const timeControl = async (round: number) => control?.time(round, records);
        await timeRounds(byTask([...live].flatMap((target) => target.trials(references))), timing, update, timeControl);
        await dropTheLost();
      });
    await onEach((target) => progress.step("Collect plans and profiles", (update) => target.probe(update)));
    if (concurrency && live.size > 0) {
      await progress.step(`Measure under ${plural(concurrency, "client")}`, async (update) => {
        const groups: ConcurrentClients[] = [];
        await onEach(async (target) => groups.push(...(await target.concurrentClients(references, concurrency))));
        await measureUnderLoad(byTask(groups), timing, update);
      });
    }
    await dropTheLost();
    for (const target of live) target.record.done = true;
    timing.save();
  } finally {
    // All are stopped before a failure to stop one is raised.
    const stops = [...live].map((target) => target.managed.stop());
    await Promise.allSettled(stops);
    await Promise.all(stops);
  }
}
