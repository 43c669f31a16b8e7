import { type Document, isAlias, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { InputError, messageOf } from "../common/errors.ts";
import { readTextFile } from "../common/text-file.ts";
import { checkYamlText, YamlIndex } from "./yaml-index.ts";

export type KeyPath = readonly PropertyKey[];

export const MAX_FILE_BYTES = 1_000_000;
const MAX_PROBLEMS_SHOWN = 20;
/** Past this many, nothing more is checked. */
const MAX_PROBLEMS = 200;

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  MULTIPLE_DOCS: "Keep one document in a file.",
};

/** What copying from a web page leaves, which the parser can only report as something else. */
const PASTING_FIXES: [trace: RegExp, fix: string][] = [
  [/^```/m, "Remove the ``` lines of the Markdown code block."],
  [/(^ *|:)\u00a0/m, "The file holds no-break spaces. Replace them with plain ones."],
];

/** A scenario's YAML, which knows the line of every key and gathers the problems found in it. */
export class ScenarioFile {
  readonly path: string;
  readonly value: unknown;
  readonly #document: Document;
  readonly #index: YamlIndex;
  readonly #lines = new LineCounter();
  readonly #problems = new Map<string, number>();

  constructor(path: string) {
    this.path = path;
    const text = readTextFile(path, MAX_FILE_BYTES);
    const refuse = (offset: number, message: string): never => {
      throw new InputError(`${path}:${text.slice(0, offset).split("\n").length}: ${message}`);
    };
    checkYamlText(text, refuse);
    this.#document = parseDocument(text, {
      lineCounter: this.#lines,
      merge: true,
      prettyErrors: false,
      stringKeys: true,
      uniqueKeys: false,
      logLevel: "error",
    });
    // Later syntax errors mostly follow from the first.
    const [error] = this.#document.errors;
    if (error) {
      const fix =
        PASTING_FIXES.find(([trace]) => trace.test(text))?.[1] ??
        SYNTAX_FIXES[error.code] ??
        "Check the indentation and brackets, and put text that holds : or # in quotes.";
      refuse(error.pos[0], `${error.message.split(";")[0]}. ${fix}`);
    }
    this.#index = new YamlIndex(this.#document.contents, refuse);
    try {
      this.value = this.#document.toJS({ maxAliasCount: -1 });
    } catch (cause) {
      refuse(0, `${messageOf(cause)}. Check the aliases and what follows each <<.`);
    }
  }

  /** The entries of a mapping in the order written, which a JavaScript object loses for keys such as `13`. */
  inOrder<T>(path: KeyPath, mapping: Record<string, T>): [string, T][] {
    return Object.entries(mapping).sort(([a], [b]) => this.#offset([...path, a]) - this.#offset([...path, b]));
  }

  /** A number as it was typed. */
  sourceAt(path: KeyPath): string | undefined {
    const node = this.#document.getIn(path, true);
    return isScalar(node) ? node.source : undefined;
  }

  /** `message` gives the cause and the fix. */
  report(path: KeyPath, message: string): void {
    const offset = this.#offset(path);
    this.#problems.set(`${this.path}:${Math.max(1, this.#lines.linePos(offset).line)}: ${message}`, offset);
    if (this.#problems.size >= MAX_PROBLEMS) this.throwProblems();
  }

  /** Reports an `InputError` of `work` at `path`, and then gives undefined. */
  async attempt<T>(path: KeyPath, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.report(path, error.message);
      return undefined;
    }
  }

  throwProblems(): void {
    if (this.#problems.size === 0) return;
    const problems = [...this.#problems].sort(([, a], [, b]) => a - b).map(([problem]) => problem);
    const hidden = problems.splice(MAX_PROBLEMS_SHOWN).length;
    const more = `… and ${this.#problems.size >= MAX_PROBLEMS ? "at least " : ""}${hidden} more.`;
    throw new InputError([...problems, ...(hidden ? [more] : [])].join("\n"));
  }

  /** Of the deepest part of `path` that is in the file. */
  #offset(path: KeyPath): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const step of path) {
      if (isAlias(node)) node = this.#index.targets.get(node);
      const pair = this.#index.pairs.get(node)?.get(step);
      const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : marker;
    }
    return offset;
  }
}
