import { isDeepStrictEqual } from "node:util";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import { isDrawn } from "../scenario/parameters.ts";
import type { Query } from "../scenario/scenario.ts";

/** A side that lacks the key is undefined. */
export function changedKeys<Value>(before: Record<string, Value>, after: Record<string, Value>) {
  const [a, b] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...a.keys(), ...b.keys()])]
    .map((name) => ({ name, old: a.get(name), new: b.get(name) }))
    .filter((each) => !isDeepStrictEqual(each.old, each.new));
}

/** The items that have no namesake among the others, each after its noun. */
export const onlyIn = (noun: string, items: { name: string }[], others: { name: string }[]): string[] =>
  items.filter(({ name }) => !others.some((other) => other.name === name)).map(({ name }) => `${noun} ${name}`);

/** The items of `before` that have a namesake in `after`, each with it. */
export function namesakes<T extends { name: string }>(before: readonly T[], after: readonly T[]): [T, T][] {
  return before.flatMap((item) => after.filter(({ name }) => name === item.name).map((twin): [T, T] => [item, twin]));
}

/** Also true for a copy of the folder. */
export const isSameRun = (a: Measurement, b: Measurement): boolean =>
  a.startedAt === b.startedAt && a.finishedAt === b.finishedAt;

function dataDifferences({ dataset: before }: RunRecord, { dataset: after }: RunRecord): string[] {
  if (before.scale !== after.scale)
    return [`The scale differs: ${before.scale ?? "none"} and ${after.scale ?? "none"}.`];
  const counts = namesakes(before.tables, after.tables)
    .filter(([a, b]) => a.rows !== b.rows)
    .map(([a, b]) => `${a.name} has ${a.rows} and ${b.rows} rows`);
  if (before.fingerprint === after.fingerprint && counts.length === 0) return [];
  const described = before.description === after.description ? [] : [`${before.description} and ${after.description}`];
  const details = [...described, ...counts].join("; ");
  return [`The data differs: ${details || `its fingerprints are ${before.fingerprint} and ${after.fingerprint}`}.`];
}

/** A checkout may change line endings, which changes no query. */
const linesOf = (sql: string): string[] => sql.trim().split(/\r?\n/);

function textDifference(what: string, before: string | undefined, after: string | undefined): string[] {
  if (before === undefined || after === undefined) return [`The ${what} is in one run only.`];
  const [a, b] = [linesOf(before), linesOf(after)];
  const at = (a.length > b.length ? a : b).findIndex((_, line) => a[line] !== b[line]);
  const shown = (lines: string[]) => (at < lines.length ? JSON.stringify(lines[at]) : "nothing");
  return at < 0 ? [] : [`The ${what} differs at line ${at + 1}: ${shown(a)} and ${shown(b)}.`];
}

function queryDifferences(before: Query, after: Query, applies: (variant: Query["variants"][number]) => boolean) {
  const texts = ({ name, sql, variants }: Query) =>
    Object.fromEntries([
      [`text of query ${name}`, sql],
      ...variants
        .filter(applies)
        .map(({ engine, layout, sql }) => [
          `text of query ${name} for ${formatList([engine, layout].filter((part) => part !== undefined))}`,
          sql,
        ]),
    ]);
  return [
    ...changedKeys<string>(texts(before), texts(after)).flatMap((text) =>
      textDifference(text.name, text.old, text.new),
    ),
    ...changedKeys(before.parameters, after.parameters).map(({ name, ...value }) => {
      const values = [value.old, value.new].map((each) => JSON.stringify(each) ?? "none");
      return `The parameter ${name} of query ${before.name} differs: ${formatList(values)}.`;
    }),
  ];
}

/** Other keys read other rows. On generated data, another seed is other data too. */
function drawDifferences(before: RunRecord, after: RunRecord): string[] {
  const drawn = namesakes(before.scenario.queries, after.scenario.queries).filter((pair) => pair.every(isDrawn));
  if (before.method.seed === after.method.seed || drawn.length === 0) return [];
  const queries = formatList(drawn.map(([{ name }]) => name));
  return [
    `The parameters of ${queries} were drawn with different seeds: ${before.method.seed} and ${after.method.seed}.`,
  ];
}

/** What makes two runs' times measure different work. */
export function workDifferences(before: RunRecord, after: RunRecord): string[] {
  const layouts = namesakes(before.scenario.layouts, after.scenario.layouts).map(([{ name }]) => name);
  const engines = [...before.targets, ...after.targets].map(({ engine }) => engine);
  const applies = ({ engine, layout }: Query["variants"][number]) =>
    (engine === undefined || engines.includes(engine)) && (layout === undefined || layouts.includes(layout));
  return [
    ...dataDifferences(before, after),
    ...drawDifferences(before, after),
    ...namesakes(before.scenario.queries, after.scenario.queries).flatMap(([a, b]) => queryDifferences(a, b, applies)),
  ];
}

export function refuseIfAny(claim: string, differences: readonly string[], fix: string): void {
  if (differences.length > 0)
    throw new InputError([claim, ...differences.map((each) => `  - ${each}`), fix].join("\n"));
}
