import { readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** `unknown` when the owner is another machine's or user's process, or has left no readable record. */
export type OwnerState = "alive" | "dead" | "unknown";

/** Where a process id means one process. WSL distributions and containers can share a host name but not their ids. */
function place() {
  const pidSpace = process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : process.platform;
  return { host: hostname(), user: process.getuid?.(), pidSpace };
}

/** Names this process, for the things that it must remove before it ends. */
export function ownerRecord(): string {
  return JSON.stringify({ pid: process.pid, ...place() });
}

/** A reused process id reads as alive, which errs on the side of keeping things. */
export function ownerState(record: string): OwnerState {
  try {
    const owner = JSON.parse(record);
    if (Object.entries(place()).some(([key, value]) => owner[key] !== value)) return "unknown";
    process.kill(owner.pid, 0);
    return "alive";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH" ? "dead" : "unknown";
  }
}
