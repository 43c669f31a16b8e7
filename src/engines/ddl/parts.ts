import { isSymbol, type Token } from "../../sql/tokens.ts";

/** A token, or a bracket with all that it holds. */
export interface Part extends Token {
  inner?: Token[];
  unclosed?: boolean;
}

export const wordOf = (token: Token | undefined): string => (token?.kind === "word" ? token.text.toUpperCase() : "");
export const isName = (token: Token | undefined): token is Token =>
  token?.kind === "word" || token?.kind === "quoted-name";

/** Any bracket closes any other, because a partition's range is written `[(1), (2))`. */
export function partsOf(tokens: readonly Token[]): Part[] {
  const parts: Part[] = [];
  let [depth, angles, opening] = [0, 0, 0];
  for (const [index, token] of tokens.entries()) {
    const opensType = isSymbol(token, "<") && /^(ARRAY|MAP|STRUCT)$/.test(wordOf(tokens[index - 1]));
    const closesType = isSymbol(token, ">") && angles > 0;
    angles += Number(opensType) - Number(closesType);
    if (depth === 0) opening = index;
    if (opensType || isSymbol(token, "(") || isSymbol(token, "[")) depth++;
    else if (depth === 0) parts.push(token);
    else if ((closesType || isSymbol(token, ")") || isSymbol(token, "]")) && --depth === 0) {
      parts.push({ ...(tokens[opening] as Token), inner: tokens.slice(opening + 1, index) });
    }
  }
  if (depth > 0) parts.push({ ...(tokens[opening] as Token), unclosed: true });
  return parts;
}

/** What stands between a bracket's commas. */
export function itemsOf(bracket: Part | undefined): Part[][] {
  const items: Part[][] = [[]];
  for (const part of partsOf(bracket?.inner ?? [])) {
    if (isSymbol(part, ",")) items.push([]);
    else items.at(-1)?.push(part);
  }
  return items.filter((item) => item.length > 0);
}

/** What follows the first mention of these words. */
export function after(parts: readonly Part[], phrase: string): Part[] | undefined {
  const words = phrase.split(" ");
  const at = parts.findIndex((_, index) => words.every((word, step) => wordOf(parts[index + step]) === word));
  return at < 0 ? undefined : parts.slice(at + words.length);
}

/** The value of a string in either kind of quotes. */
export const stringOf = (token: Token): string => (token.kind === "string" ? token.text.slice(1, -1) : token.text);
