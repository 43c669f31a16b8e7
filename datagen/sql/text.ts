import { elementAt, type Random } from "./random.ts";
import { FAMILY_NAME_ENDS, GIVEN_NAME_ENDS, NAME_MIDDLES, NAME_STARTS, PROSE, SYLLABLES } from "./words.ts";

/** A 16-letter identifier, different for every number below 2^32. */
export const businessId = (number: string): string =>
  `'AAAAAAAA' || reverse(translate(printf('%08x', ${number}), '0123456789abcdef', 'ABCDEFGHIJKLMNOP'))`;

/** A syllable for each decimal digit, lowest first. */
export const spell = (number: string): string =>
  SYLLABLES.reduce(
    (text, syllable, digit) => `replace(${text}, '${digit}', '${syllable}')`,
    `reverse((${number})::VARCHAR)`,
  );

/** Every combination of two lists in turn, by a position counted from 0. */
export const combination = (firsts: string[], seconds: string[], position: string, separator = ""): string =>
  `${elementAt(firsts, `(${position}) % ${firsts.length}`)} || '${separator}' ||
    ${elementAt(seconds, `(${position}) // ${firsts.length}`)}`;

const inventedName = (endings: string[]) => (random: Random, draw: string) =>
  [NAME_STARTS, NAME_MIDDLES, endings].map((pieces, index) => random.pick(`${draw} ${index}`, pieces)).join(" || ");

export const givenName = inventedName(GIVEN_NAME_ENDS);
export const familyName = inventedName(FAMILY_NAME_ENDS);

/** Random words, cut to a length from 1 to `longest`. */
export function prose(random: Random, draw: string, longest: number): string {
  // Squaring makes each word's draw unrelated to the one before it.
  const state = `((${random.below(`${draw} start`, 2 ** 30)} + word * ${random.below(`${draw} step`, 2 ** 30)}) & ${2 ** 30 - 1})`;
  const word = elementAt(PROSE, `((${state} * ${state}) >> 20) % ${PROSE.length}`);
  const length = random.between(`${draw} length`, 1, longest);
  const words = `list_transform(range(1 + ${length} // 5), lambda word: ${word})`;
  return `rtrim(left(array_to_string(${words}, ' '), ${length}))`;
}
