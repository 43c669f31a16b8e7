import { existsSync, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { InputError } from "../common/errors.ts";
import { shippedPath } from "../common/shipped.ts";
import { suggest } from "../common/suggest.ts";

const FOLDER = shippedPath("scenarios");

export const DEFAULT_SCENARIO = "return-rate";

/** Paths by name. */
export function shippedScenarios(): Map<string, string> {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".yaml"));
  return new Map(files.map((file) => [parse(file).name, join(FOLDER, file)]));
}

/** The file that a shipped scenario's name or a path stands for. */
export function findScenario(nameOrPath: string): string {
  const shipped = shippedScenarios();
  const path = shipped.get(nameOrPath) ?? nameOrPath;
  if (existsSync(path) && !statSync(path).isDirectory()) return path;
  const fix = /[./\\]/.test(nameOrPath) ? "Check the path." : suggest(nameOrPath, [...shipped.keys()]);
  throw new InputError(`"${nameOrPath}" is neither a shipped scenario nor a file. ${fix}`);
}
