import { InputError } from "./errors.ts";
import { formatWhole } from "./format.ts";

export const MAX_JSON_DEPTH = 500;

/** `JSON.parse`, refusing first what would fill the memory, or overflow the stack of the code that walks the value. */
export function parseBoundedJson(text: string, maxValues = Number.POSITIVE_INFINITY): unknown {
  let depth = 0;
  let values = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) {
      if (character === "\\") at++;
    } else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== "," && ++depth > MAX_JSON_DEPTH) {
        throw new InputError(`Its JSON nests deeper than the limit of ${MAX_JSON_DEPTH} levels.`);
      }
      if (++values > maxValues) {
        throw new InputError(`Its JSON has more values than the limit of ${formatWhole(maxValues)}.`);
      }
    }
  }
  return JSON.parse(text);
}
