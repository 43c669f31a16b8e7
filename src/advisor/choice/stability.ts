import { formatList, plural } from "../../common/format.ts";
import { sumOf } from "../../common/lists.ts";
import type { Pattern } from "../../workload/workload.ts";

/** Two days may be a few hours around midnight. */
const SEVERAL_DAYS = 3;
const LEAST_SHARE_OF_DAYS = 0.6;
/** A day with more times the usual runs is a spike. */
const MOST_FLUCTUATION = 10;

const weekday = (day: string) => new Date(day).getUTCDay();
const isWeekend = (day: string) => weekday(day) === 0 || weekday(day) === 6;

/** Undefined where the log is too short to judge, or the pattern is also in a `.sql` file. */
function calendarOf(pattern: Pattern, days: readonly string[]) {
  const runsOn = (day: string) => pattern.days.get(day)?.runs ?? 0;
  const isInSqlFile = pattern.usage.runs > sumOf(days, runsOn);
  if (days.length < SEVERAL_DAYS || isInSqlFile) return undefined;
  return {
    runsOn,
    ranOn: (some: readonly string[]) => some.filter((day) => runsOn(day) > 0),
    // A log's first and last days are seldom whole, and much work rests at weekends.
    working: days.slice(1, -1).filter((day) => !isWeekend(day)),
  };
}

/** Why a pattern runs too irregularly to count, or undefined if it counts. `days` are the log's, in order. */
export function whyUnstable(pattern: Pattern, days: readonly string[]): string | undefined {
  const calendar = calendarOf(pattern, days);
  if (!calendar) return undefined;
  const { ranOn, working } = calendar;
  const active = ranOn(days);
  if (active.length < 2) return `It ran on only ${active.length} of the log's ${days.length} days.`;

  const isRegular = (some: readonly string[]) => ranOn(some).length >= LEAST_SHARE_OF_DAYS * some.length;
  const isWeekly = active.some((day) => {
    const alike = days.filter((other) => weekday(other) === weekday(day));
    return ranOn(alike).length >= 2 && isRegular(alike);
  });
  if (isRegular(working) || isWeekly) return undefined;
  return `It ran on only ${ranOn(working).length} of the log's ${plural(working.length, "whole working day")}, and not weekly.`;
}

/** The extra runs on a pattern's spike days. Its usual runs still count, so that a backfill does not hide a daily query. */
export function spikesOf(pattern: Pattern, days: readonly string[]): { extraRuns: number; note: string } | undefined {
  const calendar = calendarOf(pattern, days);
  if (!calendar) return undefined;
  const { runsOn, ranOn, working } = calendar;
  const counts = ranOn(ranOn(working).length > 1 ? working : days)
    .map(runsOn)
    .sort((a, b) => a - b);
  const usual = counts[Math.floor((counts.length - 1) / 2)] ?? 0;
  const spikes = days.filter((day) => runsOn(day) > MOST_FLUCTUATION * usual);
  if (spikes.length === 0) return undefined;
  const when = formatList(spikes.map((day) => `${runsOn(day)} times on ${day}`));
  return {
    extraRuns: sumOf(spikes, (day) => runsOn(day) - usual),
    note: `${pattern.name} ran ${when}. Only its usual ${plural(usual, "run")} a day ${usual === 1 ? "is" : "are"} counted.`,
  };
}
