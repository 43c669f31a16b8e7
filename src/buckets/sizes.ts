import { InputError } from "../common/errors.ts";

/** The published methods count in powers of 1024. */
export const MB = 1024 ** 2;
export const GB = 1024 ** 3;

const PREFIXES = ["", "k", "m", "g", "t", "p"];

/** Reads `38.1GB`, `38.1 GiB` or `38.1g`, which all mean the same unless `base` is 1000: `GiB` is always binary. */
export function parseSize(text: string, base: 1000 | 1024 = 1024): number {
  const refuse = (cause: string) => new InputError(`The size "${text}" ${cause}.`);
  const [, digits, unit] = text.trim().match(/^([\d.,]+)\s*([a-z]*)$/i) ?? [];
  if (digits?.includes(",")) {
    throw refuse("has a comma, which may mark decimals or thousands. Write it as in 38.1GB or 1500MB");
  }
  if (unit === undefined || Number.isNaN(Number(digits))) throw refuse("cannot be read. Write it as in 38.1GB");
  if (unit === "") throw refuse(`has no unit. Add one, as in ${digits}GB or ${digits}MB`);
  const [known, prefix = ""] = unit.toLowerCase().match(/^(?:([kmgtp])(?:i?b|i)?|b|bytes?)$/) ?? [];
  if (!known) throw refuse("has an unknown unit. Use B, KB, MB, GB, TB or PB");
  const bytes = Number(digits) * (/i/i.test(unit) ? 1024 : base) ** PREFIXES.indexOf(prefix);
  if (bytes < 1 || bytes > 1024 ** 6) throw refuse("is out of range. Give one from 1 B to 1024 PB");
  return bytes;
}

/** Words as a shell passes them: `38.1 GB` comes as two, and `38.1GB,3.2GB` as one. */
export function splitSizes(words: readonly string[]): string[] {
  return words
    .join("\n")
    .replace(/(?<=\d)\n(?=[a-z])/gi, " ")
    .split(/(?<=[a-z]),\s*|\n/i);
}

export const formatFigure = (value: number): string =>
  value.toLocaleString("en", value < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 });

export function formatSize(bytes: number): string {
  const power = Math.min(PREFIXES.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatFigure(bytes / 1024 ** power)} ${PREFIXES[power]?.toUpperCase()}B`;
}
