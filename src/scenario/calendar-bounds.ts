import { JULIAN_DAY_OF_1970 } from "../../datagen/schema.ts";
import type { TimeUnit } from "../common/table.ts";

const MS_PER_DAY = 86_400_000;
const MONDAY = 1;
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

export const dateOfJulianDay = (day: number): Date => new Date((day - JULIAN_DAY_OF_1970) * MS_PER_DAY);

function begins(unit: Exclude<TimeUnit, "hour">, date: Date): boolean {
  if (unit === "day") return true;
  if (unit === "week") return date.getUTCDay() === MONDAY;
  return date.getUTCDate() === 1 && date.getUTCMonth() % MONTHS_IN[unit] === 0;
}

/** The Julian day numbers, after `first` and up to `last`, on which a new unit begins. */
export function calendarBounds([first, last]: [number, number], unit: Exclude<TimeUnit, "hour">): number[] {
  const bounds: number[] = [];
  for (let day = first + 1; day <= last; day++) {
    if (begins(unit, dateOfJulianDay(day))) bounds.push(day);
  }
  return bounds;
}

/** Each hour of these Julian days but the first. Midnight is written as its date. */
export function hourBounds([first, last]: [number, number]): string[] {
  return Array.from({ length: (last - first + 1) * 24 - 1 }, (_, index) => {
    const time = new Date(dateOfJulianDay(first).getTime() + ((index + 1) * MS_PER_DAY) / 24);
    return time.toISOString().slice(0, 19).replace("T", " ").replace(" 00:00:00", "");
  });
}
