import { formatList, formatWhole } from "../../common/format.ts";
import { sumOf } from "../../common/lists.ts";
import type { Recommendation } from "../choice/choice.ts";
import { keyText } from "../choice/context.ts";
import { bytesOf } from "../movement/movement.ts";
import type { Advice } from "./advice.ts";
import { clipping } from "./clipping.ts";

/** Repeats of the workload that it takes to save the bytes of the rewrite. */
const SLOW_PAYBACK = 100;
const NAMED_QUERIES = 8;

export const rewriteBytes = (advised: Recommendation[]): number => sumOf(advised, (each) => each.rewriteBytes);

/** On trial data an engine broadcasts the very joins that a key would serve at full size. */
function broadcasts({ rejected, forecasts, bytesAfter, recommendations, engine }: Advice): string {
  const idle = rejected.find(({ cause }) => cause === "broadcast");
  const broadcast = sumOf(
    forecasts,
    ({ runs, after }) => runs * bytesOf(after.filter(({ kind }) => kind === "broadcast")),
  );
  if (!idle || (recommendations.length > 0 && broadcast < bytesAfter / 2)) return "";
  return `At this size ${engine} broadcasts one side of joins such as that on ${idle.table} ${keyText(idle.key)}, so a key gains them nothing. If your real tables are larger, advise on those, or state their sizes with --ddl FILE --stats FILE. For generated tables, raise --scale.`;
}

function closeKeys({ rejected }: Advice): string {
  const tables = new Set(rejected.filter(({ cause }) => cause === "undecided").map(({ table }) => table));
  if (tables.size === 0) return "";
  return `Keys compete for ${formatList([...tables])}, and too few bytes are exchanged to choose one. Say how often each query runs (-- weight: N), or advise on more data or a longer log.`;
}

function payback({ recommendations, bytesBefore, bytesAfter }: Advice): string {
  const repeats = Math.round(rewriteBytes(recommendations) / (bytesBefore - bytesAfter));
  if (recommendations.length === 0 || repeats <= SLOW_PAYBACK) return "";
  return `The saving is small beside the rewrite: the whole workload must run ${formatWhole(repeats)} times to save as many bytes.`;
}

function lookups({ table, today, lostLookups }: Recommendation): string {
  if (lostLookups.length === 0) return "";
  const runs = Math.ceil(sumOf(lostLookups, (each) => each.runs));
  const names = clipping(NAMED_QUERIES).names(lostLookups.map(({ name }) => name));
  return `Lookups in ${table} by today's key ${keyText(today.key)} will read every bucket, which the exchanged bytes do not show. Time them before you change it: ${names} (${formatWhole(runs)} ${runs === 1 ? "run" : "runs"}).`;
}

/** What a reader must know beside the conclusion in order not to overrate it. */
export const caveats = (advice: Advice): string[] =>
  [broadcasts(advice), closeKeys(advice), payback(advice), ...advice.recommendations.map(lookups)].filter(Boolean);
