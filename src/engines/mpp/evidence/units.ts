const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];
const MS_PER: Record<string, number> = {
  h: 36e5,
  hour: 36e5,
  m: 6e4,
  min: 6e4,
  s: 1e3,
  sec: 1e3,
  ms: 1,
  us: 1e-3,
  ns: 1e-6,
};

/** `1.234K (1234)` or `12`. Null for anything else, here and below: a value that is cut short is not a smaller one. */
export function parseCount(text: string | undefined): number | null {
  const [, plain, exact] = /^(?:(\d{1,18})|\d+\.\d+[KMB] \((\d{1,18})\))$/.exec(text ?? "") ?? [];
  const digits = plain ?? exact;
  return digits === undefined ? null : Number(digits);
}

/** `1.50 KB`, in powers of 1024. Only zero is ever printed without a unit. */
export function parseBytes(text: string | undefined): number | null {
  if (text === "0.00") return 0;
  const [, number, unit = ""] = /^(\d{1,6}\.\d+) ([KMGTP]?B)$/.exec(text ?? "") ?? [];
  return number === undefined ? null : Math.round(Number(number) * 1024 ** BYTE_UNITS.indexOf(unit));
}

/** `7s5ms`, `1min14sec` or `2.031ms`. Both engines print thousandths after the dot, Doris unpadded: `2.31ms`. */
export function parseMs(text: string | undefined): number | null {
  if (text === "0") return 0;
  const terms = [...(text ?? "").matchAll(/(\d{1,9})(?:\.(\d{1,3}))?(hour|min|sec|[mun]s|[hms])/gy)];
  if (terms.length === 0 || terms.map(([term]) => term).join("") !== text) return null;
  return terms.reduce(
    (ms, [, whole, thousandths = 0, unit = ""]) =>
      ms + (Number(whole) + Number(thousandths) / 1000) * (MS_PER[unit] ?? 0),
    0,
  );
}
