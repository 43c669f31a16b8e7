import { InputError } from "../../../common/errors.ts";
import { parseBoundedJson } from "../../../common/json.ts";
import { EVIDENCE_LIMITS } from "../../evidence-limits.ts";

function addLines(section: object, lines: string[]): string[] {
  for (const [key, value] of Object.entries(section)) {
    if (typeof value === "object" && value !== null) {
      lines.push(`${key}:`);
      addLines(value, lines);
    } else lines.push(`- ${key}: ${String(value).replace(/\s+/g, " ")}`);
  }
  return lines;
}

export const isJsonProfile = (text: string): boolean => /"Query ID" *:/.test(text) && /"Query" *: *\{/.test(text);

/** With `profile_info_format = json`, headings become objects and counters strings. This gives the text form back. */
export function jsonProfileText(text: string): string {
  let profile: object;
  try {
    profile = parseBoundedJson(
      text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1),
      EVIDENCE_LIMITS.jsonValues,
    ) as object;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError("It is a profile in JSON that is cut short or malformed. Save the whole of it again.");
  }
  return `${addLines(profile, []).join("\n")}\n`;
}
