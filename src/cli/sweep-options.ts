import { parseLinkRate } from "../cluster/link-rate.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { unique } from "../common/lists.ts";
import { fileName } from "../record/run-folder.ts";
import { AXES, type Axis, type AxisValue, checkProjection, MAX_POINTS } from "../record/sweep.ts";
import type { DatasetInput } from "../scenario/dataset-schema.ts";
import { UNLIMITED } from "./options.ts";
import type { PointOptions, RunOptions } from "./plan-run.ts";

export interface Points {
  /** Undefined for a single run, which has one point. */
  axis?: Axis;
  points: { value: AxisValue; folder: string; options: PointOptions }[];
}

function axisValue(given: string | number): AxisValue {
  if (typeof given === "number") return given;
  return given === UNLIMITED ? null : parseLinkRate(given);
}

/** The cheapest first: the smallest size, or the fastest link. */
function inRunningOrder(axis: Axis, a: AxisValue, b: AxisValue): number {
  const order = (a ?? Number.POSITIVE_INFINITY) - (b ?? Number.POSITIVE_INFINITY);
  return axis === "network" ? -order : order;
}

function checkSweep(axes: Axis[], count: number, options: RunOptions, { files, tables }: DatasetInput): void {
  if (axes.length > 1) {
    throw new InputError(`A run varies one thing at a time. Give one value for ${formatList(axes, "disjunction")}.`);
  }
  if (count > MAX_POINTS) throw new InputError(`The list has ${count} values, and the limit is ${MAX_POINTS}.`);
  if (options.keep)
    throw new InputError(
      "--keep leaves one cluster, and a list of values starts several clusters. Remove --keep, or give a single value.",
    );
  if (axes[0] === "scale" && (files || tables || options.data !== undefined)) {
    throw new InputError(
      "--scale sizes only generated data. For dataset.files and dataset.tables, give a list such as --sample 0.01,0.03,0.1.",
    );
  }
}

/** Splits the options at the one that is a list. `dataset` is the scenario's, which may hold a list of samples. */
export function pointsOf(options: RunOptions, dataset: DatasetInput): Points {
  const lists = { ...options, sample: options.sample ?? dataset.sample };
  const valuesOf = (axis: Axis) => unique([lists[axis] ?? []].flat());
  const axes = AXES.filter((axis) => valuesOf(axis).length > 1);
  const [axis] = axes;
  checkProjection(axis, options.project);
  const withValues = (values: Partial<Record<Axis, string | number>>) => {
    const { project: _project, ...point } = { ...options, ...values } as PointOptions & RunOptions;
    return point.network === UNLIMITED ? { ...point, network: undefined } : point;
  };
  if (!axis) return { points: [{ value: null, folder: "", options: withValues({}) }] };

  checkSweep(axes, valuesOf(axis).length, options, dataset);
  const points = valuesOf(axis).map((given) => ({
    value: axisValue(given),
    folder: fileName(`${axis}-${given}`),
    options: withValues({ [axis]: given }),
  }));
  return { axis, points: points.sort((a, b) => inRunningOrder(axis, a.value, b.value)) };
}
