/** Splits at each `separator` that is outside brackets and string literals. */
export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [start, depth, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (quoted && character === "\\") at++;
    else if (character === "'") quoted = !quoted;
    else if (quoted) continue;
    else if ("([".includes(character)) depth++;
    else if (")]".includes(character)) depth--;
    else if (depth === 0 && text.startsWith(separator, at)) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter((part) => part !== "");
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
