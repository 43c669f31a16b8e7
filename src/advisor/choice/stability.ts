import { plural } from "../../common/format.ts";
import type { Pattern } from "../workload/workload.ts";

/** Two days may be a few hours around midnight. */
const SEVERAL_DAYS = 3;
const LEAST_SHARE_OF_DAYS = 0.6;
/** The busiest day over the usual one. */
const MOST_FLUCTUATION = 10;

const weekday = (day: string) => new Date(day).getUTCDay();

/** Why a pattern is no ground for a layout, or undefined if it is. `days` are the log's, in order. */
export function whyUnstable(pattern: Pattern, days: readonly string[]): string | undefined {
  const runsOn = (day: string) => pattern.days.get(day)?.runs ?? 0;
  const ranOn = (some: readonly string[]) => some.filter((day) => runsOn(day) > 0);
  const isInSqlFile = pattern.usage.runs > days.reduce((sum, day) => sum + runsOn(day), 0);
  if (days.length < SEVERAL_DAYS || isInSqlFile) return undefined;

  const active = ranOn(days);
  if (active.length < 2) return `It ran on only ${active.length} of the log's ${days.length} days.`;

  // A log's first and last days are seldom whole, and much work rests at weekends.
  const working = days.slice(1, -1).filter((day) => weekday(day) % 6 !== 0);
  const isRegular = (some: readonly string[]) => ranOn(some).length >= LEAST_SHARE_OF_DAYS * some.length;
  const isWeekly = active.some((day) => {
    const alike = days.filter((other) => weekday(other) === weekday(day));
    return ranOn(alike).length >= 2 && isRegular(alike);
  });
  if (!isRegular(working) && !isWeekly) {
    return `It ran on only ${ranOn(working).length} of the log's ${plural(working.length, "whole working day")}, and not weekly.`;
  }

  const counts = (ranOn(working).length > 0 ? ranOn(working) : active).map(runsOn).sort((a, b) => a - b);
  const usual = counts[Math.floor((counts.length - 1) / 2)] as number;
  const busiest = active.reduce((most, day) => (runsOn(day) > runsOn(most) ? day : most));
  if (runsOn(busiest) <= MOST_FLUCTUATION * usual) return undefined;
  return `It ran ${runsOn(busiest)} times on ${busiest}, over ${MOST_FLUCTUATION} times its usual ${usual} a day.`;
}
