import { checkOperatorCount } from "../../evidence-limits.ts";
import { sumKnown } from "../../facts.ts";

/** The `- Key: value` lines below a heading and its sub-headings. Of a repeated key, the first is kept. */
export type Counters = Map<string, string>;

export interface ProfileOperator {
  name: string;
  heading: string;
  counters: Counters;
  /** The lines below Doris' `- PlanInfo`. */
  planInfo: string[];
}

/** One task of a pipeline, or all its tasks merged. */
export interface Pipeline {
  /** The pipeline's heading, also for a task. */
  heading: string;
  counters: Counters;
  /** From the sink down to the source. */
  operators: ProfileOperator[];
}

export interface ProfileFragment {
  number: number;
  counters: Counters;
  pipelines: Pipeline[];
}

export interface ProfileSyntax {
  /** The heading that begins a `Pipeline`. */
  pipeline: RegExp;
  /** A counter that each of those has once, and nothing else has. */
  pipelineCounter: string;
  /** Captures the name. */
  operator: RegExp;
}

/**
 * Headings are told by their words and not by their indent, which copying changes and wrapped values lack.
 * A last counter with no line end may be cut in the middle of a number, and is left out.
 */
export function profileLines(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  if (lines.at(-1)?.startsWith("- ")) lines.pop();
  return lines.filter((line) => line !== "");
}

function addCounter(counters: Counters, line: string): string {
  const colon = line.indexOf(":");
  const key = line.slice(2, colon < 0 ? undefined : colon);
  if (!counters.has(key)) counters.set(key, colon < 0 ? "" : line.slice(colon + 1).trim());
  return key;
}

export function readCounters(lines: readonly string[]): Counters {
  const counters: Counters = new Map();
  for (const line of lines) if (line.startsWith("- ")) addCounter(counters, line);
  return counters;
}

/** `garbled` says that a heading was lost, so that counters stand under the wrong one. */
export function readFragments(lines: readonly string[], syntax: ProfileSyntax) {
  const fragments: ProfileFragment[] = [];
  let counters: Counters = new Map();
  let planInfo: string[] | undefined;
  let heading = "";
  let garbled = false;
  for (const line of lines) {
    const fragment = fragments.at(-1);
    const pipeline = fragment?.pipelines.at(-1);
    if (line.startsWith("- ")) {
      planInfo?.push(line.slice(2));
      const key = addCounter(counters, line);
      if (key === "PlanInfo") planInfo = pipeline?.operators.at(-1)?.planInfo;
      garbled ||= key === syntax.pipelineCounter && counters !== pipeline?.counters;
      continue;
    }
    planInfo = undefined;
    if (/^Pipeline\b/.test(line)) heading = line;
    const number = /^Fragment (\d+):/.exec(line)?.[1];
    const name = syntax.operator.exec(line)?.[1];
    if (number !== undefined) {
      counters = new Map();
      garbled ||= Number(number) !== fragments.length;
      checkOperatorCount(fragments.push({ number: Number(number), counters, pipelines: [] }));
    } else if (syntax.pipeline.test(line)) {
      counters = new Map();
      garbled ||= !fragment;
      fragment?.pipelines.push({ heading, counters, operators: [] });
    } else if (name) {
      counters = new Map();
      garbled ||= !pipeline;
      pipeline?.operators.push({ name, heading: line, counters, planInfo: [] });
    }
  }
  return { fragments, garbled };
}

export const operatorsIn = (fragments: readonly ProfileFragment[]): ProfileOperator[] =>
  fragments.flatMap(({ pipelines }) => pipelines.flatMap(({ operators }) => operators));

/** Unknown when nothing reported, or when one of the reports lacks the figure. */
export function sumOver<Item>(items: readonly Item[], figure: (item: Item) => number | null): number | null {
  return items.length === 0 ? null : sumKnown(items.map(figure));
}

export const CUT_SHORT = "The profile is cut short or has lost lines.";

export const unreported = (numbers: readonly number[]): string =>
  `Not every instance of fragment ${numbers.join(", ")} has reported, so totals would be too low.`;

export const unfinished = (state: string): string =>
  `The query's state is ${state}, so its figures cover only a part of the work.`;
