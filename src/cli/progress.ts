import { formatDuration } from "../common/format.ts";
import type { Progress } from "../common/progress.ts";
import { printable } from "../report/terminal.ts";
import type { Surroundings } from "./context.ts";

const LOG_INTERVAL_MS = 15_000;

/** For a pipe or a CI log: plain lines, and a status now and then. */
function loggedProgress({ stderr }: Surroundings): Progress {
  const line = (text: string) => stderr.write(`${printable(text)}\n`);
  return {
    notice: line,
    async step(title, work) {
      const started = performance.now();
      let lastLine = started;
      line(`${title}…`);
      const result = await work((status) => {
        if (performance.now() - lastLine < LOG_INTERVAL_MS) return;
        lastLine = performance.now();
        line(`  ${status}`);
      });
      if (performance.now() - started >= 1000) line(`  done in ${formatDuration(performance.now() - started)}`);
      return result;
    },
  };
}

/** For a terminal: one line a step. It is redrawn only when its status changes, so never during a timed call. */
function liveProgress(): Progress {
  let notice = (message: string): unknown => process.stderr.write(`${printable(message)}\n`);
  return {
    notice: (message) => notice(message),
    async step<T>(title: string, work: (update: (status: string) => void) => Promise<T>) {
      const { Listr, ListrLogger, ProcessOutput } = await import("listr2");
      const [started, plainNotice] = [performance.now(), notice];
      const logger = new ListrLogger({
        useIcons: true,
        processOutput: new ProcessOutput(process.stderr, process.stderr, { leaveEmptyLine: false }),
      });
      const steps = new Listr<{ result: T }>(
        {
          title,
          rendererOptions: { persistentOutput: true, outputBar: Number.POSITIVE_INFINITY },
          async task(context, task) {
            notice = (message) => {
              task.output = printable(message);
            };
            context.result = await work((status) => {
              task.title = printable(`${title}: ${status}`);
            });
            task.title = `${title} (${formatDuration(performance.now() - started)})`;
          },
        },
        {
          forceTTY: true,
          registerSignalListeners: false,
          rendererOptions: { logger, lazy: true, showErrorMessage: false },
        },
      );
      try {
        return (await steps.run()).result;
      } finally {
        notice = plainNotice;
      }
    },
  };
}

export function createProgress(surroundings: Surroundings): Progress {
  const { stderr, env } = surroundings;
  return stderr.isTTY && !env.NO_COLOR && env.TERM !== "dumb" ? liveProgress() : loggedProgress(surroundings);
}
