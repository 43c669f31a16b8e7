import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Evidence } from "../engine.ts";
import { type Operator, operatorsOf, sumKnown } from "../facts.ts";
import { parseSize } from "./metrics.ts";

// What travels is a broadcast's serialised, compressed pieces, and only the driver's log has their sizes. The
// exchange's own "data size" is its hash table in memory: a megabyte for 500 rows.

/** In each process's working folder. */
const LOG_FILE = "broadcasts.log";
const EVIDENCE_FILE = "broadcasts.txt";

export const BROADCAST_LOGGING = `appender.broadcasts.type = File
appender.broadcasts.name = broadcasts
appender.broadcasts.fileName = ${LOG_FILE}
appender.broadcasts.layout.type = PatternLayout
appender.broadcasts.layout.pattern = %t: %m%n
${Object.entries({ context: "SparkContext", store: "storage.memory.MemoryStore" })
  .map(
    ([id, name]) => `logger.${id}.name = org.apache.spark.${name}
logger.${id}.level = info
logger.${id}.additivity = false
logger.${id}.appenderRef.broadcasts.ref = broadcasts
logger.${id}.appenderRef.console.ref = console
logger.${id}.appenderRef.console.level = warn
`,
  )
  .join("")}`;

const EVENT =
  /^(broadcast-exchange-\d+): (?:(Starting job)|(Created broadcast \d+)|Block broadcast_\d+_piece\d+ stored as bytes in memory \(estimated size ([\d.]+ \w+))/gm;

/** Notes where the log of the driver that runs in `folder` ends. The result gives the exchanges' lines since. */
export async function watchBroadcasts(folder: string, nodes: number): Promise<() => Promise<Evidence>> {
  const path = join(folder, LOG_FILE);
  const { size: start } = await stat(path);
  return async () => {
    const events = (await text(createReadStream(path, { start }))).match(EVENT) ?? [];
    return { [EVIDENCE_FILE]: `${[`Receiving nodes: ${nodes}`, ...events].join("\n")}\n` };
  };
}

/**
 * An exchange's thread runs a job to collect the rows, and then broadcasts them. What it broadcasts before that job
 * is a scan's configuration.
 */
function relationSizes(log: string): (number | null)[] {
  const sizes: (number | null)[] = [];
  const piecesByThread = new Map<string, (number | null)[]>();
  for (const [, thread = "", job, created, size] of log.matchAll(EVENT)) {
    const pieces = piecesByThread.get(thread);
    if (job) piecesByThread.set(thread, []);
    else if (size) pieces?.push(parseSize(size)?.bytes ?? null);
    else if (created && pieces) {
      sizes.push(pieces.length > 0 ? sumKnown(pieces) : null);
      piecesByThread.delete(thread);
    }
  }
  return sizes;
}

/** With the log, it includes a broadcast that adaptive execution made and then dropped from the plan. */
export function broadcastBytes(evidence: Evidence, operators: Operator[]): number | null {
  const planned = operatorsOf({ operators }, "exchange").filter(({ distribution }) => distribution === "broadcast");
  const log = evidence[EVIDENCE_FILE] ?? "";
  const nodes = /^Receiving nodes: (\d+)$/m.exec(log)?.[1];
  if (!nodes) return evidence["plan.txt"]?.includes("BroadcastExchange") ? null : 0;
  const sizes = relationSizes(log);
  const bytes = sizes.length < planned.length ? null : sumKnown(sizes);
  return bytes === null ? null : bytes * Number(nodes);
}
