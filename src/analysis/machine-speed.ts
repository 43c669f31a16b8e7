import type { RunRecord, TargetRecord } from "../record/record.ts";
import { locate } from "./statistics.ts";

/** One engine of one run. */
export interface Timed {
  record: Pick<RunRecord, "hardware">;
  target: Pick<TargetRecord, "control">;
}

/** How much slower the machine was for one engine's rounds than for another's, in log time. */
export interface MachineShift {
  estimate: number;
  /** The standard deviation of what it leaves unknown about the machine's effect on a query. */
  error: number;
}

/** A query may feel all of the machine's shift, none of it (it waits for a disk), or twice as much. */
const UNCERTAIN_SHARE = 0.5;

/** Whether all timed the same control workload on the same kind of machine. */
export function shareControl(sides: readonly Timed[]): boolean {
  const kinds = sides.map(({ record: { hardware }, target: { control } }) =>
    JSON.stringify([control?.workload, hardware.cpu, hardware.cores, hardware.os]),
  );
  return sides.every(({ target }) => target.control?.samples.length) && new Set(kinds).size === 1;
}

/** The control workload's log time. Only for a side that has one. */
export const controlTime = ({ control }: Timed["target"]) => locate(control?.samples.map(({ ms }) => ms) ?? []);

/** Only for sides that `shareControl`. */
export function machineShift(before: Timed, after: Timed): MachineShift {
  const [was, is] = [controlTime(before.target), controlTime(after.target)];
  const estimate = is.at - was.at;
  return { estimate, error: Math.sqrt(was.variance + is.variance + (UNCERTAIN_SHARE * estimate) ** 2) };
}
