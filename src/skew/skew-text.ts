import { plural } from "../common/format.ts";
import type { Column } from "../common/table.ts";
import { list, table, text } from "../report/document.ts";
import { formatRatio } from "../report/figures.ts";
import { tabulate } from "../report/tables.ts";
import { terminalText } from "../report/terminal.ts";
import type { SkewJudgement } from "./judge-skew.ts";
import type { Skew, ValueShare } from "./measure-skew.ts";
import type { KeyColumn } from "./skew-source.ts";

export interface SkewResult extends Skew, SkewJudgement {
  source: string;
  engine: string;
  hash: string;
  key: KeyColumn[];
  buckets: number;
}

const MAX_LISTED_BUCKETS = 64;
const MAX_VALUE_LENGTH = 60;
const BAR_WIDTH = 30;

const count = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });
const percent = (share: number) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });
const bar = (value: number, most: number) => "█".repeat(Math.ceil((BAR_WIDTH * value) / most));

/** Text is quoted, which tells "NULL" from NULL and shows blanks. */
function valueText({ value }: ValueShare, key: readonly Column[]): string {
  const parts = value.map((part, column) => {
    if (part === null || key[column]?.type !== "VARCHAR") return part ?? "NULL";
    return JSON.stringify(part.length > MAX_VALUE_LENGTH ? `${part.slice(0, MAX_VALUE_LENGTH)}…` : part);
  });
  return parts.length > 1 ? `(${parts.join(", ")})` : parts.join("");
}

function causeText({ cause, culprit, key, distinct, buckets }: SkewResult): string {
  if (culprit) {
    const holder = cause === "nulls" ? "NULL" : `The value ${valueText(culprit, key)}`;
    return `${holder} has ${percent(culprit.share)} of the rows, and no bucket count splits one value. Add a column to the key, salt it, or use random buckets.`;
  }
  return cause === "few-values"
    ? `With ${plural(distinct, "distinct value")}, ${buckets} buckets fill unevenly. Choose a key with more values, add a column to it, or use fewer buckets.`
    : "No one value explains it: several hash to the same bucket. Try another bucket count, or add a column to the key.";
}

function skewConclusion(result: SkewResult): string {
  const { verdict, maxOverMean, emptyBuckets, buckets } = result;
  if (buckets === 1) return "One bucket holds every row, whatever the key. Give more buckets to judge it.";
  const empty = emptyBuckets === 0 ? "none is" : `${emptyBuckets} ${emptyBuckets === 1 ? "is" : "are"}`;
  const finding = `The key is ${verdict}: the fullest of ${buckets} buckets holds ${formatRatio(maxOverMean)} the mean, and ${empty} empty.`;
  return verdict === "even" ? finding : `${finding} ${causeText(result)}`;
}

function valueTable(title: string, values: ValueShare[], key: readonly Column[]) {
  return tabulate(title, values, [
    { heading: "Value", text: (each) => valueText(each, key) },
    { heading: "Rows", numeric: true, text: ({ rows }) => count(rows) },
    { heading: "Share", numeric: true, text: ({ share }) => percent(share) },
    { heading: "Bucket", numeric: true, text: ({ bucket }) => String(bucket) },
  ]);
}

function histogramTable({ histogram, rows: total }: Skew) {
  const most = Math.max(...histogram.map(({ rows }) => rows));
  return tabulate("Values by their row count", histogram, [
    {
      heading: "Rows each",
      numeric: true,
      text: ({ from, to }) => (from === to ? "1" : `${count(from)}–${count(to)}`),
    },
    { heading: "Values", numeric: true, text: ({ values }) => count(values) },
    { heading: "Share of rows", numeric: true, text: ({ rows }) => percent(rows / total) },
    { heading: "", text: ({ rows }) => bar(rows, most) },
  ]);
}

function bucketTable({ bucketRows, rows: total }: Skew) {
  const all = bucketRows.map((rows, bucket) => ({ rows, bucket }));
  const ranked = all.toSorted((a, b) => b.rows - a.rows);
  const [title, listed] =
    all.length <= MAX_LISTED_BUCKETS
      ? ["Rows per bucket", all]
      : ["The ten fullest and ten emptiest buckets (--json has all)", [...ranked.slice(0, 10), ...ranked.slice(-10)]];
  return tabulate(title, listed, [
    { heading: "Bucket", numeric: true, text: ({ bucket }) => String(bucket) },
    { heading: "Rows", numeric: true, text: ({ rows }) => count(rows) },
    { heading: "Share", numeric: true, text: ({ rows }) => percent(rows / total) },
    { heading: "", text: ({ rows }) => bar(rows, ranked[0]?.rows ?? rows) },
  ]);
}

export function skewText(result: SkewResult): string {
  const { key, spread } = result;
  const columns = key.map(({ name, type, assumed }) => `${name} ${type}${assumed ? " (assumed)" : ""}`);
  const figures = [
    `Rows: ${count(result.rows)}`,
    `Distinct values: ${count(result.distinct)}`,
    `Rows with a NULL in the key: ${percent(result.nullShare)}`,
  ];
  if (spread) {
    figures.push(
      `Rows per value: least ${count(spread.min)}, median ${count(spread.median)}, mean ${count(spread.mean)}, 99th percentile ${count(spread.p99)}, most ${count(spread.max)}; standard deviation ${count(spread.standardDeviation)}`,
    );
  }
  const notes = key
    .filter(({ assumed }) => assumed)
    .map(
      ({ name, type }) =>
        `The file states no type for ${name}, so ${type} is assumed. Another type gives other buckets: name the table's own with --type ${name}=TYPE.`,
    );
  const tables = [
    valueTable("Commonest values", result.top, key),
    valueTable("Rarest values", result.bottom, key),
    histogramTable(result),
    bucketTable(result),
  ];
  return terminalText(
    text(`${result.source}\nKey ${columns.join(", ")}, hashed as ${result.engine} does (${result.hash})`),
    text(skewConclusion(result)),
    list(figures, "Figures"),
    tables.map(table),
    list(notes, "Notes"),
  );
}
