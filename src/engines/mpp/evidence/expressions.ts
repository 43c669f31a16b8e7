import { splitOutermost } from "../../../sql/brackets.ts";

const STRING_OR_BRACKET = /'(?:[^'\\]+|\\.?)*(?:'|$)|[()[\]{}]/;

/** Splits at each `separator` that is outside brackets and string literals. It is read as a regular expression. */
export function splitOutside(text: string, separator: string): string[] {
  const pieces = text.split(new RegExp(`(${STRING_OR_BRACKET.source}|${separator})`, "s"));
  const parts = splitOutermost(pieces, String, (piece) => piece === separator);
  return parts.map((part) => part.join("").trim()).filter((part) => part !== "");
}

function sides(condition: string): string[] | undefined {
  return [" = ", " <=> "].map((sign) => splitOutside(condition, sign)).find((parts) => parts.length === 2);
}

/** The two sides of each condition, which may stand in parentheses. */
export function equalities(conditions: readonly string[], clean: (key: string) => string): [string, string][] {
  return conditions.flatMap((condition): [string, string][] => {
    const [left, right] = sides(condition) ?? sides(condition.slice(1, -1)) ?? [];
    return left && right ? [[clean(left), clean(right)]] : [];
  });
}
