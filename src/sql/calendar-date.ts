/** A condition that every engine reads alike. It rules out `infinity`, and years that they number or write in different ways. */
export const isCalendarDate = (value: string): string => `EXTRACT(YEAR FROM ${value}) BETWEEN 1 AND 9999`;
