import { formatBytes, formatDuration, formatList, plural } from "../../common/format.ts";
import { sumOf } from "../../common/lists.ts";
import { type Content, list, section, text, warning } from "../../report/document.ts";
import type { Recommendation } from "../choice/choice.ts";
import { keyText, percent, timeText } from "../choice/context.ts";
import { bytesOf } from "../movement/movement.ts";
import type { Advice, Loser } from "./advice.ts";
import type { Clipping } from "./clipping.ts";
import { changeText, measuredSentences, verificationWarning } from "./verification-section.ts";

/** From this share of the workload on, what was not read leads the report. */
const MUCH_UNREAD = 0.1;

export const countText = (count: number) => count.toLocaleString("en", { maximumFractionDigits: 2 });
export const runsText = (runs: number) => `${countText(runs)} ${runs === 1 ? "run" : "runs"}`;
const queriesText = (count: number) => `${countText(count)} ${count === 1 ? "query" : "queries"}`;
const daysText = (days: number) => (days <= 1 ? "a day" : plural(Math.ceil(days), "day"));

function unreadLead({ unreadShare: { runs, time } }: Advice): string {
  if (Math.max(runs, time ?? 0) < MUCH_UNREAD) return "";
  const ofTime = time === null ? "" : ` and ${percent(time)} of its logged time`;
  return `${percent(runs)} of the workload's runs${ofTime} could not be read. What follows is for the rest alone, and may harm the unread queries. Fix the causes under "Could not be read" before you act on it.`;
}

function conclusion(advice: Advice): string {
  const { recommendations, bytesBefore, bytesAfter, time } = advice;
  const scope = unreadLead(advice) ? "For the part that was read, change" : "Change";
  if (recommendations.length === 0) {
    const within = time ? ` within ${plural(time.payback.withinDays, "day")}` : "";
    const takes = time ? `takes an estimated ${timeText(time.beforeMs)} and exchanges` : "exchanges an estimated";
    return `${scope} nothing. The workload ${takes} ${formatBytes(bytesBefore)}, and no change is shown to pay for its rewrite${within}.`;
  }
  const ofTime = time ? `time goes ${changeText(time.beforeMs, time.afterMs, timeText)}, and its ` : "";
  return `${scope} ${plural(recommendations.length, "table")}. The workload's estimated ${ofTime}exchange volume ${time ? "" : "goes "}${changeText(bytesBefore, bytesAfter)}.`;
}

function payback({ recommendations, time }: Advice): string {
  if (!time || time.rewriteMs === 0) return "";
  const { withinDays, workloadDays, basis } = time.payback;
  const bytes = sumOf(recommendations, ({ rewriteBytes }) => rewriteBytes);
  const repeats = time.rewriteMs / (time.beforeMs - time.afterMs);
  const rewrite = `Rewriting ${formatBytes(bytes)} takes about ${timeText(time.rewriteMs)}`;
  if (basis === "assumed") {
    return `${rewrite}. No statement says how often it runs, so ${1 / workloadDays} runs a day are guessed. The rewrite pays within ${plural(withinDays, "day")} only from about ${runsText(Math.ceil(repeats / withinDays))} a day: give the real figures as "-- weight: N".`;
  }
  const rate = basis === "log" ? "at the log's rate" : "if the weights are runs a day";
  return `${rewrite}, which the saving pays for within ${daysText(repeats * workloadDays)} ${rate}. The limit is ${plural(withinDays, "day")}.`;
}

function losers({ losers: all, recommendations, time }: Advice, { names }: Clipping): string {
  if (recommendations.length === 0) return "";
  if (all.length === 0) return `No query is estimated ${time ? "to get slower or " : ""}to move more.`;
  const byTime = ({ name, ms }: Loser) =>
    `${name} (${formatDuration(ms?.before ?? 0)} → ${formatDuration(ms?.after ?? 0)})`;
  const byBytes = ({ name, bytes }: Loser) => `${name} (${formatBytes(bytes.before)} → ${formatBytes(bytes.after)})`;
  const [slower, others] = [all.filter(({ slower }) => slower), all.filter(({ slower }) => !slower)];
  return [
    slower.length > 0 && `Estimated to get slower, in one run: ${names(slower.map(byTime))}.`,
    others.length > 0 && `Estimated to move more bytes, so they may get slower: ${names(others.map(byBytes))}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function brokenColocation(
  { tables, addedMs, addedBytes, queries }: Advice["brokenColocations"][number],
  clip: Clipping,
) {
  const cost =
    queries.length > 0
      ? `That adds ${timeText(addedMs)} and ${formatBytes(addedBytes)} of exchange to ${clip.names(queries)}, which the saving allows for.`
      : "No query of this workload relies on that, but others may.";
  return `${formatList(tables)} are colocated today, and would no longer be. ${cost}`;
}

function ofTable({ table, today, lostLookups, onlyToColocateWith }: Recommendation, { names }: Clipping): string[] {
  return [
    lostLookups.length > 0 &&
      `Lookups in ${table} by today's key ${keyText(today.key)} will read every bucket: ${names(lostLookups.map(({ name }) => name))} (${runsText(sumOf(lostLookups, ({ runs }) => runs))}).`,
    onlyToColocateWith.length > 0 && `${table} changes only to be colocated with ${formatList(onlyToColocateWith)}.`,
  ].filter((sentence) => sentence !== false);
}

/** On trial data an engine broadcasts the very joins that a key would serve at full size. */
function broadcasts({ rejected, forecasts, bytesAfter, recommendations, engine }: Advice): string {
  const idle = rejected.find(({ cause }) => cause === "broadcast");
  const broadcast = sumOf(
    forecasts,
    ({ runs, after }) => runs * bytesOf(after.filter(({ kind }) => kind === "broadcast")),
  );
  if (!idle || (recommendations.length > 0 && broadcast < bytesAfter / 2)) return "";
  return `At this size ${engine} broadcasts one side of joins such as that on ${idle.table} ${keyText(idle.key)}, so a distribution key does not help those joins. If your real tables are larger, advise on those, or state their sizes with --ddl FILE --stats FILE. For generated tables, raise --scale.`;
}

/** What a reader must know beside the conclusion in order not to overrate it. */
export function caveats(advice: Advice, clip: Clipping): string[] {
  const { recommendations, brokenColocations, guesses, settings, differences, rejected } = advice;
  const needed = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  const nullSafe = rejected
    .filter(({ cause }) => cause === "null-safe")
    .map(({ table, key }) => `${table} ${keyText(key)}`);
  return [
    payback(advice),
    losers(advice, clip),
    ...brokenColocations.map((each) => brokenColocation(each, clip)),
    ...recommendations.flatMap((each) => ofTable(each, clip)),
    needed.length > 0 && `The saving depends on ${formatList(needed)} in every session that queries these tables.`,
    ...guesses
      .filter(({ changesAdvice }) => changesAdvice)
      .map((guess) => `The advice rests on a guess. ${guess.text}`),
    nullSafe.length > 0 && `No key helps the joins that compare ${clip.names(nullSafe)} with <=>.`,
    broadcasts(advice),
    differences.length > 0 && `The scenario's "current" layout differs from today's tables. ${differences.join(" ")}`,
  ].flatMap((sentence) => sentence || []);
}

function checkText({ whatIf: { state, reason, keys }, recommendations, engine }: Advice): string {
  if (recommendations.length === 0) return "";
  if (state !== "checked") return `The advice was not checked against an optimiser. ${reason}`;
  const used = keys.filter(({ verdict }) => verdict === "used").length;
  if (used === 0) return `The optimiser of ${engine} was asked, and whether it uses the advice is unknown.`;
  return used === keys.length
    ? `The optimiser of ${engine} planned the queries on this layout, and uses every key.`
    : `The optimiser of ${engine} is shown to use ${used} of the ${plural(keys.length, "key")}. Whether it uses the others is unknown.`;
}

export function summary(advice: Advice, clip: Clipping): Content {
  const { whyEngine, workload, source, cluster, unread, exact, verification, warnings, losers: foreseen } = advice;
  const days = workload.days > 0 ? ` over ${plural(workload.days, "day")}` : "";
  const unreadRuns = sumOf(unread, ({ runs }) => runs);
  const measured = verification ? measuredSentences(verification, foreseen) : [];
  const untimed = advice.time ? "Speed is estimated, and was not measured." : "Speed was not measured.";
  return section(
    "",
    warning(unreadLead(advice)),
    text(whyEngine),
    {
      ...text(conclusion(advice), !verification?.time && untimed),
      style: "conclusion",
    },
    { ...text(...measured), style: "conclusion" },
    warning(verification && verificationWarning(verification)),
    list(caveats(advice, clip)),
    clip.list(
      warnings.map((each) => each.text),
      "Problems in the current tables, whatever the workload",
    ),
    unreadRuns > 0 &&
      !unreadLead(advice) &&
      warning(`Statements with ${runsText(unreadRuns)} could not be read, and are listed below.`),
    !exact && warning("The search ran out of time, and this is the best that it had found. Raise --time-limit."),
    text(
      `Analysed: ${queriesText(workload.queries)} with ${runsText(workload.runs)}${days}, on ${source}, for ${plural(cluster.nodes, "node")} and ${plural(cluster.cores, "core")}.`,
      "Totals count each query as often as it runs, and bytes are shuffles and broadcasts.",
      checkText(advice),
    ),
  );
}
