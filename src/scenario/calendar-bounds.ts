import { JULIAN_DAY_OF_1970 } from "../../datagen/schema.ts";

export type CalendarUnit = "day" | "month" | "quarter" | "year";

const MS_PER_DAY = 86_400_000;
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };

export const dateOfJulianDay = (day: number): Date => new Date((day - JULIAN_DAY_OF_1970) * MS_PER_DAY);

/** The Julian day numbers, after `first` and up to `last`, on which a new unit begins. */
export function calendarBounds([first, last]: [number, number], unit: CalendarUnit): number[] {
  const bounds: number[] = [];
  for (let day = first + 1; day <= last; day++) {
    const date = dateOfJulianDay(day);
    if (unit === "day" || (date.getUTCDate() === 1 && date.getUTCMonth() % MONTHS_IN[unit] === 0)) bounds.push(day);
  }
  return bounds;
}
