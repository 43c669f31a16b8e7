import { formatBytes } from "../../common/format.ts";
import { type Content, section, text } from "../../report/document.ts";
import { formatRatio, orUnknown } from "../../report/figures.ts";
import { ratioText, type Table, tabulate } from "../../report/tables.ts";
import { ADVISED, CURRENT } from "../verification/advice-scenario.ts";
import type { QueryVerification, Saving, Totals } from "../verification/compare-with-run.ts";
import type { Verification } from "./advice.ts";
import type { Clipping } from "./clipping.ts";

export const signedBytes = (bytes: number): string => `${bytes < 0 ? "-" : ""}${formatBytes(Math.abs(bytes))}`;

function factorText(before: number, after: number): string {
  const times = (ratio: number) => `${ratio.toFixed(ratio < 100 ? 1 : 0)}×`;
  const percent = Math.round((100 * Math.abs(after - before)) / before);
  if (before >= 2 * after) return `${times(before / after)} less`;
  if (after >= 2 * before) return `${times(after / before)} as much`;
  if (percent === 0) return "about the same";
  return `${percent}% ${after < before ? "less" : "more"}`;
}

/** As in "from 10.0 GB to 1.00 GB (10.0× less)". */
export function changeText(before: number, after: number): string {
  const factor = before > 0 && after > 0 ? ` (${factorText(before, after)})` : "";
  return `from ${formatBytes(before)} to ${formatBytes(after)}${factor}`;
}

const totalsOf = ({ total, shuffleOnly }: Verification) => total ?? shuffleOnly;

export function measuredText(verification: Verification): string {
  const totals = totalsOf(verification);
  if (!totals) return `The run on ${verification.target} gave no query's bytes under every layout.`;
  const { measured, predictedOverMeasured, queries } = totals;
  const what = verification.total ? "exchanged" : "shuffled";
  const all = verification.queries.length;
  const part = queries.length < all ? ` by ${queries.length} of the ${all} queries` : "";
  const accuracy =
    predictedOverMeasured === null
      ? "The advice saved nothing there."
      : `The predicted saving is ${formatRatio(predictedOverMeasured)} the measured.`;
  return `Measured on ${verification.target}, the bytes ${what}${part} go ${changeText(measured.current, measured.advised)}. ${accuracy}`;
}

function savingTable({ predicted, measured }: Totals): Table {
  const rows: [string, Saving][] = [
    ["Predicted", predicted],
    ["Measured", measured],
  ];
  return tabulate("Runs × bytes", rows, [
    { heading: "Figure", text: ([name]) => name },
    { heading: "Today", numeric: true, text: ([, { current }]) => formatBytes(current) },
    { heading: "Advised", numeric: true, text: ([, { advised }]) => formatBytes(advised) },
    { heading: "Saved", numeric: true, text: ([, { saved }]) => signedBytes(saved) },
  ]);
}

const layoutTable = ({ layouts }: Totals): Table =>
  tabulate("Measured layouts", layouts, [
    { heading: "Layout", text: ({ name }) => name },
    { heading: "Runs × bytes", numeric: true, text: ({ bytes }) => formatBytes(bytes) },
    { heading: "Reduction", numeric: true, text: ({ factor }) => (factor === null ? "" : formatRatio(factor)) },
    { heading: "Time (95% interval)", numeric: true, text: ({ time }) => ratioText(time ?? undefined) },
  ]);

function queryTable({ queries, total }: Verification): Table {
  const figure = total ? "total" : "shuffle";
  const weight = ({ runs, measured }: QueryVerification) => runs * (measured[CURRENT]?.[figure] ?? 0);
  const pair = (today?: number | null, advised?: number | null) =>
    `${orUnknown(today ?? null, formatBytes)} → ${orUnknown(advised ?? null, formatBytes)}`;
  return tabulate(
    "One run of each query, today → advised",
    queries.toSorted((a, b) => weight(b) - weight(a)),
    [
      { heading: "Query", text: ({ name }) => name },
      {
        heading: "Predicted",
        numeric: true,
        text: ({ predicted }) => pair(predicted.current[figure], predicted.advised[figure]),
      },
      {
        heading: "Measured",
        numeric: true,
        text: ({ measured }) => pair(measured[CURRENT]?.[figure], measured[ADVISED]?.[figure]),
      },
      { heading: "Time", text: ({ time }) => (time ? `${formatRatio(time.ratio)}, ${time.verdict}` : "") },
    ],
  );
}

export function verificationSection(verification: Verification | null, { list, table }: Clipping): Content {
  if (!verification) return [];
  const { timed, conclusion, problems, leftOut, notes } = verification;
  const totals = totalsOf(verification);
  return section(
    "Predicted beside measured",
    list(problems, "Problems"),
    ...(totals ? [savingTable(totals), layoutTable(totals)].flatMap(table) : []),
    text(timed && `${conclusion} These times and bytes count each query once, whatever its runs.`),
    ...table(queryTable(verification)),
    list(
      leftOut.map(({ name, reason }) => `${name}: ${reason}`),
      "Not in the totals",
    ),
    text(...notes),
  );
}
