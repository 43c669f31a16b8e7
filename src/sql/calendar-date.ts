/** A condition that every engine reads alike. It rules out `infinity`, and years that they number or spell apart. */
export const isCalendarDate = (value: string): string => `EXTRACT(YEAR FROM ${value}) BETWEEN 1 AND 9999`;
