import { z } from "zod";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";
import { type ScenarioInput, scenarioJsonSchema, scenarioSchema } from "./schema.ts";

const TYPE_NAMES: Record<string, string> = {
  object: "a mapping of keys to values",
  record: "a mapping of names to values",
  array: "a list",
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
};

/** Options of a command, which people also try as keys. */
const OPTION = /^(dataset\.)?(scale|seed|engine|nodes)$/;

type JsonSchema = z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined;

/** The keys that the mapping at `path` may have. */
function keysAt(schema: JsonSchema, path: KeyPath): string[] {
  if (typeof schema !== "object" || Array.isArray(schema)) return [];
  if (schema.anyOf) return schema.anyOf.flatMap((option) => keysAt(option, path));
  const [step, ...rest] = path;
  if (step === undefined) return Object.keys(schema.properties ?? {});
  return keysAt(schema.properties?.[String(step)] ?? schema.items ?? schema.additionalProperties, rest);
}

function wanted(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return formatList(issue.values.map(String), "disjunction");
    case "too_small":
      return issue.origin === "array" || issue.origin === "string"
        ? "something that is not empty"
        : `at least ${issue.minimum}`;
    case "too_big":
      return `at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
    case "invalid_key":
      return "a name of 1 to 200 characters";
    default:
      return issue.message;
  }
}

/** Where the schema refuses them: a key left empty counts as left out, and a number in quotes as that number. */
function asMeant(written: unknown, schema: z.ZodType, jsonSchema: () => JsonSchema): unknown {
  const issues = schema.safeParse(written, { reportInput: true }).error?.issues ?? [];
  const value = structuredClone(written);
  for (const { path, input } of issues) {
    const [parentPath, key] = [path.slice(0, -1), path.at(-1)];
    if (key === undefined) continue;
    const parent = parentPath.reduce((node, step) => Reflect.get(node, step), value as object);
    if (input === null && keysAt(jsonSchema(), parentPath).includes(String(key))) Reflect.deleteProperty(parent, key);
    if (typeof input === "string" && input === Reflect.get(parent, key) && /^\d+(\.\d+)?$/.test(input))
      Reflect.set(parent, key, Number(input));
  }
  return value;
}

/** Checks the keys and the kinds of value, in words for the person who wrote the file. */
export function checkAgainst<Schema extends z.ZodType>(
  file: ScenarioFile,
  schema: Schema,
  whole: string,
  toJsonSchema = (): JsonSchema => z.toJSONSchema(schema, { io: "input" }),
): z.output<Schema> {
  let made: JsonSchema;
  const jsonSchema = () => (made ??= toJsonSchema());
  const result = schema.safeParse(asMeant(file.value, schema, jsonSchema), { reportInput: true });
  for (const issue of result.error?.issues ?? []) {
    const place = issue.path.length > 0 ? issue.path.join(".") : whole;
    if (issue.code === "unrecognized_keys") {
      const known = keysAt(jsonSchema(), issue.path);
      for (const key of issue.keys) {
        const path = [...issue.path, key];
        const fix = OPTION.test(path.join(".")) ? `Give it on the command line, as --${key}.` : suggest(key, known);
        file.report(path, `Unknown key "${key}" in ${place}. ${fix}`);
      }
    } else if (issue.input === undefined || issue.input === null) {
      file.report(issue.path, `Nothing is given for ${place}. Write ${wanted(issue)}.`);
    } else {
      file.report(
        issue.path,
        `${JSON.stringify(issue.input).slice(0, 60)} is not valid for ${place}. Write ${wanted(issue)}.`,
      );
    }
  }
  file.throwProblems();
  return result.data as z.output<Schema>;
}

export const checkShape = (file: ScenarioFile): ScenarioInput =>
  checkAgainst(file, scenarioSchema(), "the scenario", scenarioJsonSchema);
