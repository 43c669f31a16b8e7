const MULTIPLES = [1, 2, 5];

/** From zero in round steps: at least two of them, and at most five. */
export function linearTicks(most: number): number[] {
  if (most <= 0) return [0];
  const power = 10 ** Math.floor(Math.log10(most / 2));
  const step = power * (MULTIPLES.findLast((multiple) => multiple * power <= most / 2) ?? 1);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

export const wholeTicks = (most: number): number[] => linearTicks(most).filter(Number.isInteger);

/** Round ratios from `low` to `high`, the roundest first, and no two closer than a seventh of the logarithmic axis. */
export function ratioTicks(low: number, high: number): number[] {
  const leastGap = Math.log(high / low) / 7;
  const powers = Array.from({ length: 13 }, (_, index) => 10 ** (index - 6));
  const candidates = [...MULTIPLES, 3, 1.5, 7, 8, 1.2, 9, 1.1, 9.5, 1.05].flatMap((multiple) =>
    powers.map((power) => Number((multiple * power).toPrecision(3))),
  );
  const ticks = [1];
  for (const ratio of candidates) {
    const hasRoom = ticks.every((tick) => Math.abs(Math.log(ratio / tick)) >= leastGap);
    if (ratio >= low && ratio <= high && hasRoom) ticks.push(ratio);
  }
  return ticks.sort((a, b) => a - b);
}
