const LINES = 20;
const LINE_LENGTH = 400;
const STACK_FRAME = /^\s+(at |\.\.\. \d+ more)/;

/** The end of a server's log, without blank lines and Java's stack frames. */
export class LogTail {
  readonly #lines: string[] = [];

  add(line: string): void {
    if (line && !STACK_FRAME.test(line)) this.#lines.push(line.slice(0, LINE_LENGTH));
    if (this.#lines.length > LINES) this.#lines.shift();
  }

  get text(): string {
    return this.#lines.join("\n");
  }
}
