import { InputError } from "../../../common/errors.ts";

export const MAX_JSON_DEPTH = 32;

function* linesOf(section: object, depth: number): Generator<string> {
  if (depth > MAX_JSON_DEPTH) {
    throw new InputError(`Its JSON nests deeper than the limit of ${MAX_JSON_DEPTH} levels, which no profile does.`);
  }
  for (const [key, value] of Object.entries(section)) {
    if (typeof value === "object" && value !== null) {
      yield `${key}:`;
      yield* linesOf(value, depth + 1);
    } else yield `- ${key}: ${String(value).replace(/\s+/g, " ")}`;
  }
}

export const isJsonProfile = (text: string): boolean => /"Query ID" *:/.test(text) && /"Query" *: *\{/.test(text);

/** With `profile_info_format = json`, headings become objects and counters strings. This gives the text form back. */
export function jsonProfileText(text: string): string {
  let profile: object;
  try {
    profile = JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  } catch {
    throw new InputError("It is a profile in JSON that is cut short or malformed. Save the whole of it again.");
  }
  return `${[...linesOf(profile, 1)].join("\n")}\n`;
}
