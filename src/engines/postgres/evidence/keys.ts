import { closingIndex, splitOutermost } from "../../../sql/brackets.ts";
import { isSymbol, symbolOf, type Token, tokenize } from "../../../sql/tokens.ts";

const split = (tokens: Token[], at: (token: Token) => boolean) => splitOutermost(tokens, symbolOf, at);

function unwrapped(tokens: Token[]): Token[] {
  const isWrapped = isSymbol(tokens[0], "(") && closingIndex(tokens, 0, symbolOf) === tokens.length - 1;
  return isWrapped ? unwrapped(tokens.slice(1, -1)) : tokens;
}

/** Without the aliases, which differ from partition to partition, and with a cast as other engines print it. */
function keyText(given: Token[], source: string): string {
  const tokens = unwrapped(given);
  const [value = [], , type, ...more] = split(tokens, (token) => isSymbol(token, ":"));
  if (type && more.length === 0) return `cast(${keyText(value, source)} as ${keyText(type, source)})`;
  const isAlias = (index: number) => isSymbol(tokens[index + 1], ".") && !/^\d/.test(tokens[index]?.text ?? "");
  return tokens
    .map(({ text, start }, index) => {
      const space = source.slice(tokens[index - 1]?.end ?? start, start);
      return isAlias(index) || isAlias(index - 1) ? space : space + text;
    })
    .join("");
}

export const groupKey = (expression: string): string => keyText(tokenize(expression), expression);

/** The equalities of a hash or merge join's condition, the outer side first. */
export function joinKeys(condition = ""): [string, string][] {
  return split(unwrapped(tokenize(condition)), ({ kind, text }) => kind === "word" && text === "AND").flatMap(
    (term) => {
      const [left, right] = split(unwrapped(term), (token) => isSymbol(token, "="));
      return left && right ? [[keyText(left, condition), keyText(right, condition)] as [string, string]] : [];
    },
  );
}
