import { InputError } from "../common/errors.ts";
import { formatWhole } from "../common/format.ts";

/** Of one plan or profile. `lineLength` holds once a profile that was saved on one line has its lines back. */
export const EVIDENCE_LIMITS = {
  bytes: 100_000_000,
  lines: 2_000_000,
  lineLength: 4_000_000,
  jsonValues: 2_000_000,
  operators: 5000,
};

const NOUNS = { lines: "lines", lineLength: "characters on one line", operators: "operators" };

export function checkEvidence(what: keyof typeof NOUNS, count: number): void {
  if (count <= EVIDENCE_LIMITS[what]) return;
  throw new InputError(
    `It has more ${NOUNS[what]} than the limit of ${formatWhole(EVIDENCE_LIMITS[what])}. Inspect a part of the query.`,
  );
}

export const checkOperatorCount = (count: number): void => checkEvidence("operators", count);

export function boundedLines(text: string, lineEnd: RegExp | string = /\r\n?|\n/): string[] {
  const lines = text.split(lineEnd, EVIDENCE_LIMITS.lines + 1);
  checkEvidence("lines", lines.length);
  return lines;
}
