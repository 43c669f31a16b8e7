import { type Comparison, MAX_ROUNDS } from "../analysis/verdict.ts";
import { formatLinkRate } from "../cluster/link-rate.ts";
import { formatBytes, formatList, formatShare, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { unique } from "../common/lists.ts";
import { shellCommand } from "../common/shell.ts";
import type { MeasuredTarget, Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";

// The wording that every kind of run shares.

export const PAIRED_NOTE =
  "Ratios are paired: they compare times within each round, so they can differ from the ratio of the medians.";

export const CORRECTED_NOTE =
  "A verdict is stricter than its interval, as it is corrected for the number of comparisons. So an interval can exclude 1 while the verdict is inconclusive.";

/** How many rounds would settle the inconclusive verdicts of a table. Empty if it has none. */
export function roundsNeededNote(rows: [name: string, comparison: Comparison | undefined][]): string {
  const open = rows.filter(([, comparison]) => comparison?.verdict === "inconclusive");
  const estimates = [...groupBy(open, ([, comparison]) => comparison?.roundsNeeded)].map(([rounds, alike]) => {
    const count = rounds ? `about ${rounds}` : `more than ${MAX_ROUNDS}`;
    return `${count} rounds for ${formatList(alike.map(([name]) => name))}`;
  });
  return open.length > 0 ? `A conclusive verdict would take ${estimates.join("; ")}.` : "";
}

/** Says each thing once. What is not said of all the subjects goes to `qualify`, with those that it is said of. */
export function sayOnce<Subject>(
  subjects: readonly Subject[],
  say: (subject: Subject) => string[],
  qualify: (text: string, some: Subject[]) => string,
): string[] {
  const said = subjects.map((subject) => ({ subject, texts: say(subject) }));
  return unique(said.flatMap(({ texts }) => texts)).map((text) => {
    const some = said.filter(({ texts }) => texts.includes(text)).map(({ subject }) => subject);
    return some.length === subjects.length ? text : qualify(text, some);
  });
}

/** Says each thing once, after all the subjects that it is said of. */
export function grouped(statements: [subject: string, text: string][], subjectCount: number): string[] {
  return [...groupBy(statements, ([, text]) => text)].map(([text, said]) =>
    said.length === subjectCount && subjectCount > 1 ? text : `${said.map(([name]) => name).join(", ")}: ${text}`,
  );
}

/** The same for layouts or queries, from what is said of each. */
export function perName<Item extends { name: string }>(
  items: readonly Item[],
  say: (item: Item) => string[],
): string[] {
  const statements = items.flatMap((item) => say(item).map((text): [string, string] => [item.name, text]));
  return grouped(statements, items.length);
}

/** The same for what is said of cells. A layout's queries are named unless it holds for all of them. */
export function groupedByCell(
  statements: { layout: string; query: string | null; text: string }[],
  queryCount: number,
): string[] {
  const byLayout = [...groupBy(statements, ({ layout, text }) => JSON.stringify([layout, text])).values()];
  const subjects = byLayout.flatMap((alike) => {
    const queries = unique(alike.map(({ query }) => query));
    const scope = queries.length === queryCount ? "" : ` (${queries.join(", ")})`;
    return alike.slice(0, 1).map(({ layout, text }): [string, string] => [layout + scope, text]);
  });
  return grouped(subjects, Number.POSITIVE_INFINITY);
}

/** One sentence about the names, or none if there are no names. */
export const sentenceOn = (names: readonly string[], text: (list: string) => string): string[] =>
  names.length > 0 ? [text(formatList(unique(names)))] : [];

/** Said first, as it qualifies everything after it. */
export function stateWarning({ state, failure }: Pick<Measurement, "state" | "failure">): string | undefined {
  if (state === "complete") return undefined;
  const how = {
    running: "is still running or was killed",
    interrupted: "was interrupted",
    failed: failure ? `failed (${failure})` : "had an engine failure",
  }[state];
  return `This run ${how}, so its results are partial.`;
}

export const engineFailure = ({ failure }: MeasuredTarget): string[] =>
  failure ? [`The engine failed: ${failure}`] : [];

/** A target's id without its settings, as in `spark@4.0.1` or `doris-url2`. */
export const targetStem = ({ id }: MeasuredTarget): string => id.replace(/,.*/s, "");

export const settingTexts = ({ settings }: Pick<MeasuredTarget, "settings">): string[] =>
  Object.entries(settings).map(([name, value]) => `${name}=${value}`);

/** The engine, its version and the settings that it was given. */
export function targetName(target: MeasuredTarget): string {
  const { engine, version } = target;
  const [given, settings] = [targetStem(target), settingTexts(target)];
  const named = version ? `${given.startsWith(`${engine}@`) ? engine : given} ${version}` : given;
  return settings.length > 0 ? `${named} with ${formatList(settings)}` : named;
}

export const targetTitle = (target: MeasuredTarget): string =>
  target.topology ? `${targetName(target)}, ${target.topology}` : targetName(target);

export function hardwareText({ cpu, cores, memoryBytes, os }: Measurement["hardware"]): string {
  return `${plural(cores, "core")}${cpu ? ` of ${cpu}` : ""}, ${formatBytes(memoryBytes)} of memory, ${os}`;
}

export function roundsAndHardware({ method: { rounds, warmupRounds }, hardware }: Measurement, taken: number): string {
  if (rounds === 0) return `not timed; ${hardwareText(hardware)}`;
  const count = taken === rounds ? plural(rounds, "round") : `${taken} of ${plural(rounds, "round")}`;
  const before = warmupRounds > 0 ? `${warmupRounds} to warm up` : "1 to check the answers";
  return `${count} after ${before}; ${hardwareText(hardware)}`;
}

export function scaleText({ dataset: { scale, sample = 1 } }: RunRecord): string {
  if (scale !== null) return `scale ${scale}`;
  return sample < 1 ? `${formatShare(sample)} of own data` : "own data";
}

/** The size, and the link rate where it was limited. */
export function scaleAndLinks(record: RunRecord): string {
  const rate = record.method.linkBitsPerSecond;
  return rate === undefined ? scaleText(record) : `${scaleText(record)} with ${formatLinkRate(rate)} links`;
}

export const dayOf = ({ startedAt }: Measurement): string => startedAt.slice(0, 10);

export const runDateText = (record: Measurement): string =>
  `Run on ${dayOf(record)} with layoutbench ${record.toolVersion}.`;

export const repeatCommand = ({ command }: Measurement): string => shellCommand(["layoutbench", ...command]);

/** Each statement that was sent in place of a query's own, under a caption. */
export function sentStatements({ tasks, scenario }: RunRecord, query: string): { caption: string; sql: string }[] {
  const sent = tasks.find(({ name }) => name === query)?.sent ?? [];
  return sent.map(({ target, layouts, sql }) => {
    const scope = layouts.length < scenario.layouts.length ? ` for ${formatList(layouts)}` : "";
    return { caption: `As sent to ${target}${scope}:`, sql };
  });
}
