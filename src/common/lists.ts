export const sumOf = <T>(items: readonly T[], figure: (item: T) => number): number =>
  items.reduce((total, item) => total + figure(item), 0);

export const sum = (figures: readonly number[]): number => figures.reduce((total, figure) => total + figure, 0);

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const isWithin = (part: readonly string[], whole: readonly string[]): boolean =>
  part.every((item) => whole.includes(item));

export const isSameSet = (a: readonly string[], b: readonly string[]): boolean => isWithin(a, b) && isWithin(b, a);

export const isSameList = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

/** For versions and numbered names: 4.10 follows 4.9. */
export const inNumericOrder = new Intl.Collator("en", { numeric: true }).compare;
