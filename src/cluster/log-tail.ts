const LINES = 20;
const LINE_LENGTH = 400;
/** Java's, and glog's in a BE. One trace would push the cause of a crash out of the tail. */
const STACK_FRAME = /^\s+(at |\.\.\. \d+ more|@ +0x[0-9a-f]+ )/;

/** The end of a server's log, without blank lines and stack frames. */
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
