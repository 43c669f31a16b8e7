import { findByName, suggest } from "../common/suggest.ts";
import type { AnyDataset } from "../dataset/dataset.ts";
import { isLiteral, type Literal, type Parameter, type Parameters, textOf } from "./parameters.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";
import type { QueryInput } from "./schema.ts";

type Given = QueryInput["parameters"][string];
type Scalar = Exclude<Given, object>;

/** More digits than a JavaScript number always keeps. */
const LONG_NUMBER = /^-?(?=(\.?\d){16})\d+(\.\d+)?$/;
/** YAML reads these as numbers, though 01234 is more often a postcode, and +49 a dialling code. */
const CODE = /^(\+|-?0[\dxo])/;

/** A 64-bit key keeps every digit that was typed. */
function asTyped(file: ScenarioFile, path: KeyPath, value: Scalar): Literal {
  if (typeof value !== "number") return value;
  const text = file.sourceAt(path);
  if (text === undefined && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    file.report(path, "A number this long would be rounded when it comes through an alias. Write it out here.");
  }
  const isRounded = text !== undefined && LONG_NUMBER.test(text) && text !== String(value);
  return isRounded ? { type: "NUMBER", text } : value;
}

/** A fixed parameter is not checked so, as scenarios of version 0.1.0 may have `month: 01`. */
function listedValue(file: ScenarioFile, path: KeyPath, value: Scalar): Literal {
  const text = file.sourceAt(path);
  if (typeof value === "number" && text !== undefined && CODE.test(text)) {
    file.report(path, `${text} may be a text or a number. Write "${text}" in quotes for the text, or ${value}.`);
  }
  return asTyped(file, path, value);
}

/** Every way to read `TABLE.COLUMN`, as either name may hold a dot. */
function readings(from: string): { table: string; column: string }[] {
  const unquoted = (name: string) => name.trim().replace(/^(["`])(.*)\1$/s, "$2");
  return [...from.matchAll(/\./g)].map(({ index }) => ({
    table: unquoted(from.slice(0, index)),
    column: unquoted(from.slice(index + 1)),
  }));
}

function keyColumn(file: ScenarioFile, path: KeyPath, from: string, { tables }: AnyDataset): Parameter {
  const all = readings(from);
  let problem = "Write it as TABLE.COLUMN, such as store_sales.ss_item_sk.";
  const namesOf = (items: { name: string }[]) => items.map(({ name }) => name);
  if (all[0]) problem = `There is no table "${all[0].table}". ${suggest(all[0].table, namesOf(tables))}`;
  for (const reading of all) {
    const table = findByName(tables, reading.table);
    if (!table) continue;
    const column = findByName(table.columns, reading.column);
    if (column) return { from: { table: table.name, column: column.name, type: column.type } };
    problem = `${table.name} has no column "${reading.column}". ${suggest(reading.column, namesOf(table.columns))}`;
  }
  file.report(path, `Values cannot be drawn from "${from}". ${problem}`);
  return 0;
}

function resolveParameter(file: ScenarioFile, path: KeyPath, given: Given, dataset: AnyDataset): Parameter {
  if (typeof given !== "object") return asTyped(file, path, given);
  if ("from" in given) return keyColumn(file, path, given.from, dataset);
  if ("values" in given) {
    return { values: given.values.map((value, index) => listedValue(file, [...path, "values", index], value)) };
  }
  const scale = dataset.identity.scale ?? Number.POSITIVE_INFINITY;
  const steps = Object.entries(given.fromScale).sort(([a], [b]) => Number(a) - Number(b));
  const step = steps.findLast(([from]) => Number(from) <= scale);
  if (!step || steps.some(([from]) => Number.isNaN(Number(from)))) {
    file.report(path, `The keys of fromScale must be scales that cover ${scale}. Start at 0.`);
  }
  return step ? asTyped(file, [...path, "fromScale", step[0]], step[1]) : 0;
}

/** `path` leads to the query. */
export function resolveParameters(file: ScenarioFile, path: KeyPath, query: QueryInput, dataset: AnyDataset) {
  const resolved = Object.entries(query.parameters).map(([name, given]) => [
    name,
    resolveParameter(file, [...path, "parameters", name], given, dataset),
  ]);
  return Object.fromEntries(resolved) as Parameters;
}

/** Whatever in a parameter could name a table. */
export function namesIn(given: Given): Scalar[] {
  if (typeof given !== "object") return [given];
  if ("from" in given) return readings(given.from).map(({ table }) => table);
  return "values" in given ? given.values : Object.values(given.fromScale);
}

/** The most characters that a value of it has, as far as the scenario tells. */
export function longestValue(parameter: Parameter): number {
  if (isLiteral(parameter)) return textOf(parameter).length;
  return "values" in parameter ? Math.max(...parameter.values.map(longestValue)) : 0;
}
