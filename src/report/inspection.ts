import { shuffled } from "../analysis/expectation.ts";
import { formatBytes, formatCount, formatDuration, formatList, plural } from "../common/format.ts";
import { sumOf } from "../common/lists.ts";
import type { Inspection } from "../engines/engine.ts";
import {
  type Exchange,
  type Join,
  type Operator,
  operatorsOf,
  type QueryFacts,
  type Scan,
  SHUFFLE_KINDS,
} from "../engines/facts.ts";
import { list, table, text } from "./document.ts";
import { orUnknown } from "./figures.ts";
import { metricText, queryMetrics } from "./metrics.ts";
import { prunedTexts } from "./run/plan-drawing.ts";
import { type Table, tabulate } from "./tables.ts";
import { terminalText } from "./terminal.ts";

const SLOWEST = 5;
const KEYS_WIDTH = 60;

export function inspectionSummary(engine: string, { kind, version, totalMs, facts }: Inspection) {
  const operators = facts.operators.map((operator) => ({ ...operator, timeMs: operator.timeMs ?? null }));
  const ofKind = (wanted: Operator["kind"]) => operators.filter((operator) => operator.kind === wanted);
  return {
    engine,
    kind,
    version,
    totalMs,
    ...facts,
    operators,
    joins: ofKind("join"),
    aggregates: ofKind("aggregate"),
    exchanges: ofKind("exchange"),
    scans: ofKind("scan"),
  };
}

const titleOf = (operator: Operator) =>
  `${operator.id}:${operator.name}${operator.kind === "scan" && operator.table ? ` ${operator.table}` : ""}`;

function shuffleSentence(facts: QueryFacts): string {
  const count = operatorsOf(facts, "exchange").filter(({ distribution }) =>
    SHUFFLE_KINDS.includes(distribution),
  ).length;
  // Part of a plan may hide a shuffle, so "none" rests on the total.
  if (!shuffled(facts)) return facts.shuffleRows === 0 ? "Nothing is shuffled." : "Whether it shuffles is unknown.";
  const amounts = [
    ...(facts.shuffleRows === null ? [] : [`${formatCount(facts.shuffleRows)} rows`]),
    ...(facts.shuffleBytes === null ? [] : [formatBytes(facts.shuffleBytes)]),
  ];
  const amount = amounts.length > 0 ? ` ${formatList(amounts)}` : "";
  return `It shuffles${amount} through ${facts.complete ? "" : "at least "}${plural(count, "exchange")}.`;
}

function pruningSentence(kind: Inspection["kind"], scans: Scan[]): string | undefined {
  const pruned = scans.flatMap((scan) => {
    const parts = prunedTexts(scan);
    return parts.length > 0 ? [`${formatList(parts)} of ${scan.table ?? titleOf(scan)}`] : [];
  });
  if (pruned.length > 0) return `Pruning leaves ${pruned.join("; ")}.`;
  if (scans.length === 0) return undefined;
  if (scans.every(({ partitions }) => partitions !== null)) return "No scan skips a partition or a tablet.";
  if (kind === "plan") return "What was pruned is unknown: this plan does not count the partitions of every table.";
  return "What was pruned is unknown: only a plain EXPLAIN tells it for every table.";
}

function slowestOf({ operators }: QueryFacts) {
  return operators
    .flatMap((operator) => (operator.timeMs ? [{ operator, ms: operator.timeMs }] : []))
    .sort((a, b) => b.ms - a.ms);
}

function tablesOf({ kind, facts }: Inspection): Table[] {
  const operators = new Map(facts.operators.map((operator) => [operator.id, operator]));
  const consumers = new Map(facts.operators.flatMap((each) => each.inputs.map((id) => [id, titleOf(each)] as const)));
  const figure = (value: number | null, format: (value: number) => string) =>
    kind === "plan" ? "" : orUnknown(value, format);
  const share = (pair: [number, number] | null) => (pair ? `${pair[0]} of ${pair[1]}` : "");
  const clipped = (keys: string[]) => {
    const text = keys.join(", ");
    return text.length > KEYS_WIDTH ? `${text.slice(0, KEYS_WIDTH - 1)}…` : text;
  };
  const id = { heading: "Id", numeric: true, text: (operator: Operator) => operator.id };
  const timed = slowestOf(facts);
  const allMs = sumOf(timed, ({ ms }) => ms);
  const totals = queryMetrics("inspect", true).filter((metric) => metricText(metric, facts) !== "");

  return [
    tabulate<Join>("Joins", operatorsOf(facts, "join"), [
      id,
      { heading: "Strategy", text: ({ strategy }) => strategy },
      { heading: "Type", text: ({ type }) => type ?? "" },
      { heading: "Keys", text: ({ keys }) => clipped(keys.map((sides) => sides.join(" = "))) },
    ]),
    tabulate<Exchange>("Exchanges", operatorsOf(facts, "exchange"), [
      id,
      { heading: "Kind", text: ({ distribution }) => distribution },
      {
        heading: "From",
        text: ({ inputs }) =>
          inputs
            .flatMap((each) => operators.get(each) ?? [])
            .map(titleOf)
            .join(),
      },
      { heading: "To", text: (exchange) => consumers.get(exchange.id) ?? "" },
      { heading: "Rows", numeric: true, text: ({ rows }) => figure(rows, formatCount) },
      { heading: "Bytes", numeric: true, text: ({ bytes }) => figure(bytes, formatBytes) },
      { heading: "Network", numeric: true, text: ({ networkBytes }) => figure(networkBytes, formatBytes) },
      { heading: "Keys", text: ({ keys }) => clipped(keys) },
    ]),
    tabulate<Scan>("Scans", operatorsOf(facts, "scan"), [
      id,
      { heading: "Table", text: ({ table, name }) => table ?? name },
      { heading: "Partitions", numeric: true, text: ({ partitions }) => share(partitions) },
      { heading: "Tablets", numeric: true, text: ({ tablets }) => share(tablets) },
      { heading: "Rows", numeric: true, text: ({ rows }) => figure(rows, formatCount) },
    ]),
    tabulate("Where the time went (each operator's slowest task)", timed.slice(0, SLOWEST), [
      { heading: "Operator", text: ({ operator }) => titleOf(operator) },
      { heading: "Time", numeric: true, text: ({ ms }) => formatDuration(ms) },
      { heading: "Share", numeric: true, text: ({ ms }) => `${Math.round((100 * ms) / allMs)}%` },
    ]),
    tabulate("Totals", kind === "plan" ? [] : totals, [
      { heading: "Figure", text: ({ heading }) => heading },
      { heading: "Value", numeric: true, text: (metric) => metricText(metric, facts) },
    ]),
  ];
}

/** The findings first, then the figures behind them. */
export function inspectionText(engine: string, inspection: Inspection): string {
  const { kind, version, totalMs, facts } = inspection;
  const [slowest] = slowestOf(facts);
  const source = `${facts.complete ? "A" : "An incomplete"} ${kind} from ${engine}${version ? ` ${version}` : ""}.`;
  const findings = [
    totalMs === null ? source : `${source} The query took ${formatDuration(totalMs)}.`,
    shuffleSentence(facts),
    pruningSentence(kind, operatorsOf(facts, "scan")),
    slowest && `The slowest operator is ${titleOf(slowest.operator)}, at ${formatDuration(slowest.ms)}.`,
  ];
  return terminalText(
    text(findings.filter(Boolean).join("\n")),
    tablesOf(inspection).map(table),
    list(facts.gaps, "Unknown"),
  );
}
