/** In a log, `"x"` is a string. In a `.sql` file it is left as a name, and only some files use backslash escapes. */
export type Quoting = "log" | "standard" | "backslashes";

export type TokenKind = "word" | "number" | "string" | "name" | "comment" | "symbol" | "escaped-space";

const NUMBER = /(?:0x[\da-f]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(?![\w$\u00c0-\uffff])/iy;
const LINE_END = /[\r\n]/g;
const ESCAPED_LINE_END = /\\[rn]/g;

const isDigit = (code: number) => code >= 48 && code <= 57;
const isSpace = (code: number) => code <= 32 || (code > 127 && /\s/.test(String.fromCharCode(code)));
const isWordPart = (code: number) =>
  (code >= 97 && code <= 122) ||
  (code >= 65 && code <= 90) ||
  isDigit(code) ||
  code === 95 ||
  code === 36 ||
  (code > 127 && !isSpace(code));

/** A cursor over SQL. Unlike `tokenize` it makes no object per token, as every line of a log passes through it. */
export class Scanner {
  kind: TokenKind = "symbol";
  start = 0;
  end = 0;
  /** The text ended inside a string, a name or a block comment. */
  unclosed = false;
  readonly #sql: string;
  readonly #quoting: Quoting;
  readonly #lineEnd: RegExp;

  constructor(sql: string, quoting: Quoting) {
    this.#sql = sql;
    this.#quoting = quoting;
    this.#lineEnd = quoting === "log" && !sql.includes("\n") ? ESCAPED_LINE_END : LINE_END;
  }

  get text(): string {
    return this.#sql.slice(this.start, this.end);
  }

  next(): boolean {
    const sql = this.#sql;
    let at = this.end;
    while (at < sql.length && isSpace(sql.charCodeAt(at))) at++;
    if (at >= sql.length) return false;
    this.start = at;
    const code = sql.charCodeAt(at);
    if (isDigit(code) || (code === 46 && !isWordPart(sql.charCodeAt(at - 1)))) {
      NUMBER.lastIndex = at;
      if (NUMBER.test(sql)) return this.#found("number", NUMBER.lastIndex);
    }
    if (!isWordPart(code)) return this.#punctuation(at);
    do at++;
    while (at < sql.length && isWordPart(sql.charCodeAt(at)));
    return this.#found("word", at);
  }

  #punctuation(at: number): true {
    const sql = this.#sql;
    const [mark, following] = [sql.charAt(at), sql.charAt(at + 1)];
    const inLog = this.#quoting === "log";
    if (mark === "'" || mark === '"' || mark === "`") return this.#quoted(mark);
    if (mark === "/" && following === "*") {
      const close = sql.indexOf("*/", at + 2);
      this.unclosed ||= close < 0;
      return this.#found("comment", close < 0 ? sql.length : close + 2);
    }
    // Other dialects have `order#` and `#>`.
    const hashComment = mark === "#" && (inLog || (following !== ">" && !isWordPart(sql.charCodeAt(at - 1))));
    if (hashComment || (mark === "-" && following === "-")) {
      this.#lineEnd.lastIndex = at;
      return this.#found("comment", this.#lineEnd.exec(sql)?.index ?? sql.length);
    }
    if (inLog && mark === "\\" && /[nrt]/.test(following)) return this.#found("escaped-space", at + 2);
    return this.#found("symbol", at + 1);
  }

  #quoted(mark: string): true {
    const sql = this.#sql;
    const kind = mark === "'" || (mark === '"' && this.#quoting === "log") ? "string" : "name";
    const escapes = mark !== "`" && this.#quoting !== "standard";
    for (let at = this.start + 1; at < sql.length; at++) {
      const character = sql[at];
      if (character === mark && sql[at + 1] !== mark) return this.#found(kind, at + 1);
      if (character === mark || (escapes && character === "\\")) at++;
    }
    this.unclosed = true;
    return this.#found(kind, sql.length);
  }

  #found(kind: TokenKind, end: number): true {
    this.kind = kind;
    this.end = end;
    return true;
  }
}
