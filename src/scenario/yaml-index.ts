import { type Alias, isAlias, isCollection, isNode, isPair, isScalar, Lexer, type Node, type Pair, Parser } from "yaml";
import { formatWhole } from "../common/format.ts";

/** All but `aliases` count what an alias stands for wherever it is used. `entries` are of one list or mapping. */
export const YAML_LIMITS = { nesting: 50, aliases: 1000, entries: 10_000, values: 200_000, characters: 10_000_000 };

/** Takes the offset in the text, and the cause and the fix. */
type Refuse = (offset: number, message: string) => never;

const MOST_STRAYS = 10_000;
const TOO_DEEP = `The YAML nests deeper than the limit of ${YAML_LIMITS.nesting} levels. Check the indentation and brackets.`;
const TOO_MANY_LABELS = `The YAML has more anchors and tags than the limit of ${formatWhole(YAML_LIMITS.entries)}. Remove unused ones.`;
const tooMany = (what: "values" | "characters") =>
  `With its aliases written out, the YAML has more ${what} than the limit of ${formatWhole(YAML_LIMITS[what])}. Split the file.`;

/** Stops text whose syntax tree alone would fill the memory or the stack. `YamlIndex` then counts exactly. */
export function checkYamlText(text: string, refuse: Refuse): void {
  const parser = new Parser();
  let marks = 0;
  let strays = 0;
  let labels = 0;
  for (const lexeme of new Lexer().lex(text)) {
    // Each stray bracket would become an error of its own.
    for (const token of parser.next(lexeme)) {
      if (token.type === "error" && ++strays > MOST_STRAYS)
        refuse(token.offset, `${token.message}. Check the brackets.`);
    }
    if (/^[&!]/.test(lexeme) && ++labels > YAML_LIMITS.entries) refuse(parser.offset, TOO_MANY_LABELS);
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > YAML_LIMITS.nesting + 2) refuse(parser.offset, TOO_DEEP);
    if (/^(?:[-,?:\]}]|---|\.\.\.)$/.test(lexeme) && ++marks > 2 * YAML_LIMITS.values)
      refuse(parser.offset, tooMany("values"));
  }
}

interface Size {
  nesting: number;
  values: number;
  characters: number;
}

/** One pass over a document, which enforces the limits. The library would search anew for every key and alias. */
export class YamlIndex {
  readonly targets = new Map<Alias, Node>();
  /** By mapping, and then by key. */
  readonly pairs = new Map<unknown, Map<unknown, Pair>>();
  readonly #anchors = new Map<string, { node: Node; size?: Size }>();
  readonly #refuse: Refuse;

  constructor(root: unknown, refuse: Refuse) {
    this.#refuse = refuse;
    this.#measure(root);
  }

  #measure(node: unknown): Size {
    if (isAlias(node)) return this.#follow(node);
    const size = { nesting: 0, values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0 };
    if (!isNode(node)) return size;
    const anchor: { node: Node; size?: Size } = { node };
    if (node.anchor) this.#anchors.set(node.anchor, anchor);
    const items: unknown[] = isCollection(node) ? node.items : [];
    if (items.length > YAML_LIMITS.entries) {
      const limit = formatWhole(YAML_LIMITS.entries);
      this.#refuseAt(node, `A list or mapping has more entries than the limit of ${limit}. Split the file.`);
    }
    for (const child of items.flatMap((item) => (isPair(item) ? this.#enter(node, item) : [item]))) {
      const inner = this.#measure(child);
      size.nesting = Math.max(size.nesting, inner.nesting + 1);
      if (size.nesting > YAML_LIMITS.nesting) this.#refuseAt(child, TOO_DEEP);
      for (const what of ["values", "characters"] as const) {
        size[what] += inner[what];
        if (size[what] > YAML_LIMITS[what]) this.#refuseAt(child, tooMany(what));
      }
    }
    anchor.size = size;
    return size;
  }

  #enter(mapping: Node, pair: Pair): unknown[] {
    const pairs = this.pairs.get(mapping) ?? new Map<unknown, Pair>();
    const key = isScalar(pair.key) ? pair.key.value : pair.key;
    if (pairs.has(key)) this.#refuseAt(pair.key, "Map keys must be unique. Rename or remove one of the two.");
    this.pairs.set(mapping, pairs.set(key, pair));
    return [pair.key, pair.value];
  }

  #follow(alias: Alias): Size {
    const { node, size } = this.#anchors.get(alias.source) ?? {};
    if (!node) this.#refuseAt(alias, `The alias *${alias.source} has no anchor. Define each anchor before its alias.`);
    if (!size) this.#refuseAt(alias, `The alias *${alias.source} is inside its own anchor. Move it out.`);
    if (this.targets.set(alias, node).size > YAML_LIMITS.aliases) {
      const limit = formatWhole(YAML_LIMITS.aliases);
      this.#refuseAt(alias, `The YAML has more aliases than the limit of ${limit}. Split the file.`);
    }
    return size;
  }

  #refuseAt(node: unknown, message: string): never {
    return this.#refuse((isNode(node) && node.range?.[0]) || 0, message);
  }
}
