import { formatBytes, formatDuration, formatList } from "../../common/format.ts";
import { type Content, section, text } from "../../report/document.ts";
import { formatRatio, orUnknown } from "../../report/figures.ts";
import { ratioText, type Table, tabulate } from "../../report/tables.ts";
import { timeText } from "../choice/context.ts";
import { ADVISED, CURRENT } from "../verification/advice-scenario.ts";
import type { QueryVerification, Saving, TimeTotals, Totals, Verification } from "../verification/compare-with-run.ts";
import type { Loser } from "./advice.ts";
import type { Clipping } from "./clipping.ts";

export const signedBytes = (bytes: number): string => `${bytes < 0 ? "-" : ""}${formatBytes(Math.abs(bytes))}`;

const times = (ratio: number) => `${ratio.toFixed(ratio < 100 ? 1 : 0)}×`;

function factorText(before: number, after: number): string {
  const percent = Math.round((100 * Math.abs(after - before)) / before);
  if (before >= 2 * after) return `${times(before / after)} less`;
  if (after >= 2 * before) return `${times(after / before)} as much`;
  if (percent === 0) return "about the same";
  return `${percent}% ${after < before ? "less" : "more"}`;
}

/** As in "from 10.0 GB to 1.00 GB (10.0× less)". */
export function changeText(before: number, after: number, format = formatBytes): string {
  const factor = before > 0 && after > 0 ? ` (${factorText(before, after)})` : "";
  return `from ${format(before)} to ${format(after)}${factor}`;
}

const totalsOf = ({ total, shuffleOnly }: Verification) => total ?? shuffleOnly;

function bytesText(verification: Verification): string {
  const totals = totalsOf(verification);
  if (!totals)
    return `On ${verification.target}, no query had its bytes measured under all the layouts, so there is no total.`;
  const { measured, queries } = totals;
  const what = verification.total ? "exchanged" : "shuffled";
  const all = verification.queries.length;
  const part = queries.length < all ? ` by ${queries.length} of the ${all} queries` : "";
  const lead = verification.time ? "The" : `Measured on ${verification.target}, the`;
  return `${lead} bytes ${what}${part} go ${changeText(measured.current, measured.advised)}.`;
}

function speedSentences({ target, queries }: Verification, time: TimeTotals, foreseen: Loser[]): string[] {
  const [current, advised] = [CURRENT, ADVISED].map((name) => time.layouts.find((each) => each.name === name));
  const part =
    time.queries.length < queries.length ? ` of ${time.queries.length} of the ${queries.length} queries` : "";
  const { advisedOverThis: overall } = current ?? {};
  const quicker = time.layouts.filter(
    ({ name, advisedOverThis }) => name !== CURRENT && advisedOverThis?.verdict === "slower",
  );
  const slower = queries.flatMap(({ name, time: own }) => {
    const surprise = foreseen.some((loser) => loser.name === name) ? "" : ", not predicted";
    return own?.verdict === "slower" ? `${name} (${formatRatio(own.ratio)}${surprise})` : [];
  });
  // With many queries and few rounds, a real slowdown can miss a verdict.
  const perhaps = queries.flatMap(({ name, time: own }) =>
    own?.verdict === "inconclusive" && (own.interval?.low ?? 0) > 1 ? `${name} (${formatRatio(own.ratio)})` : [],
  );
  return [
    `Measured on ${target}, the time${part} goes ${changeText(current?.ms ?? 0, advised?.ms ?? 0, timeText)}: ${overall?.verdict}, at ${ratioText(overall)}.`,
    quicker.length > 0 && `The advice is slower than ${formatList(quicker.map(({ name }) => name))}.`,
    slower.length > 0 ? `Measured slower: ${formatList(slower)}.` : "No query is shown to be slower.",
    perhaps.length > 0 && `Probably slower, though more rounds are needed: ${formatList(perhaps)}.`,
  ].filter((sentence) => sentence !== false);
}

export function measuredSentences(verification: Verification, foreseen: Loser[]): string[] {
  const { time, state } = verification;
  if (state === "interrupted" && !totalsOf(verification) && !time) return [];
  return [...(time ? speedSentences(verification, time, foreseen) : []), bytesText(verification)];
}

export function verificationWarning({ state, problems, failsTodayToo }: Verification): string {
  if (state === "interrupted")
    return "Verification was interrupted, so its figures are partial. Resuming its run updates this advice.";
  if (failsTodayToo)
    return `The queries under "Problems" fail with today's layout, so the advice is not the cause. Its effect on them is unknown.`;
  return problems.length > 0
    ? "Verification found a wrong answer or a failure. Do not apply the advice before you know why."
    : "";
}

const timeTable = ({ layouts }: TimeTotals): Table =>
  tabulate("Measured time of the whole workload", layouts, [
    { heading: "Layout", text: ({ name }) => name },
    { heading: "Time", numeric: true, text: ({ ms }) => timeText(ms) },
    {
      heading: "Advice's time ÷ this layout's (95% interval)",
      numeric: true,
      text: ({ advisedOverThis }) => ratioText(advisedOverThis),
    },
    { heading: "The advice is", text: ({ advisedOverThis }) => advisedOverThis?.verdict ?? "" },
  ]);

function savingTable({ predicted, measured }: Totals): Table {
  const rows: [string, Saving][] = [
    ["Predicted", predicted],
    ["Measured", measured],
  ];
  return tabulate("Bytes exchanged by the whole workload", rows, [
    { heading: "Figure", text: ([name]) => name },
    { heading: "Today", numeric: true, text: ([, { current }]) => formatBytes(current) },
    { heading: "Advised", numeric: true, text: ([, { advised }]) => formatBytes(advised) },
    { heading: "Saved", numeric: true, text: ([, { saved }]) => signedBytes(saved) },
  ]);
}

const layoutTable = ({ layouts }: Totals): Table =>
  tabulate("Measured bytes of each layout", layouts, [
    { heading: "Layout", text: ({ name }) => name },
    { heading: "Bytes", numeric: true, text: ({ bytes }) => formatBytes(bytes) },
    { heading: "Reduction", numeric: true, text: ({ factor }) => (factor === null ? "" : times(factor)) },
  ]);

function queryTable({ queries, total }: Verification): Table {
  const figure = total ? "total" : "shuffle";
  const weight = ({ runs, measured }: QueryVerification) => runs * (measured[CURRENT]?.[figure] ?? 0);
  const pair = (today?: number | null, advised?: number | null, format = formatBytes) =>
    `${orUnknown(today ?? null, format)} → ${orUnknown(advised ?? null, format)}`;
  return tabulate(
    "One run of each query, today → advised",
    queries.toSorted((a, b) => weight(b) - weight(a)),
    [
      { heading: "Query", text: ({ name }) => name },
      {
        heading: "Predicted bytes",
        numeric: true,
        text: ({ predicted }) => pair(predicted.current[figure], predicted.advised[figure]),
      },
      {
        heading: "Measured bytes",
        numeric: true,
        text: ({ measured }) => pair(measured[CURRENT]?.[figure], measured[ADVISED]?.[figure]),
      },
      {
        heading: "Predicted time",
        numeric: true,
        text: ({ predictedMs, time }) =>
          time && predictedMs ? pair(predictedMs.before, predictedMs.after, formatDuration) : "",
      },
      {
        heading: "Measured time",
        numeric: true,
        text: ({ measuredMs, time }) =>
          time && measuredMs ? pair(measuredMs[CURRENT], measuredMs[ADVISED], formatDuration) : "",
      },
      { heading: "Verdict", text: ({ time }) => (time ? `${formatRatio(time.ratio)}, ${time.verdict}` : "") },
    ],
  );
}

export function verificationSection(verification: Verification | null, { list, table }: Clipping): Content {
  if (!verification) return [];
  const { time, problems, leftOut, notes } = verification;
  const totals = totalsOf(verification);
  return section(
    "Predicted beside measured",
    list(problems, "Problems"),
    time && table(timeTable(time)),
    ...(totals ? [savingTable(totals), layoutTable(totals)].flatMap(table) : []),
    ...table(queryTable(verification)),
    list(
      leftOut.map(({ name, reason }) => `${name}: ${reason}`),
      "Not in the totals",
    ),
    text(...notes),
  );
}
