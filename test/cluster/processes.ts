import { execFileSync } from "node:child_process";
import { waitFor } from "../../src/cluster/waiting.ts";

/** Every process that still runs. A zombie does not, though it is listed until its parent collects it. */
export function runningProcesses() {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,pgid=,stat=,args="], { encoding: "utf8", maxBuffer: 2 ** 26 })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, group, , ...args]) => ({ pid: Number(pid), group: Number(group), command: args.join(" ") }));
}

export const groupsGone = (groups) =>
  waitFor("the processes to end", () => runningProcesses().every(({ group }) => !groups.includes(group)), {
    timeoutMs: 20_000,
  });
