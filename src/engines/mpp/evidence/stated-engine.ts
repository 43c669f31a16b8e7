/** The engine whose version a profile states. It outranks the layout, as old Doris profiles look like StarRocks' own. */
export const statedEngine = (text: string): string | undefined => /^ *- (StarRocks|Doris) Version:/m.exec(text)?.[1];
