import { LEAST_MS } from "../../analysis/cautions.ts";
import { type Comparison, fewestRounds } from "../../analysis/verdict.ts";
import { formatCount, formatDuration, formatList, formatWhole, plural } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import type { ExtractionRecord, ServerRecord } from "../../record/extraction.ts";
import { formatRatio } from "../../report/figures.ts";
import { engineFailure, grouped, roundsAndHardware, sentenceOn } from "../../report/run-text.ts";
import { type Fetch, fetchesOf, type GroupAnalysis, type ServerAnalysis } from "../analyse-extraction.ts";
import { isTimed, rowsText } from "./tables.ts";

export const extractionTitle = ({ data }: ExtractionRecord): string => `Extraction from ${rowsText(data.rows)}`;

/** What the server says it is, with its name in the run where it is one of several URLs. */
export function serverName({ id, product, version }: ServerRecord): string {
  return product === null ? id : `${product} ${version}${/-url\d+$/.test(id) ? ` (${id})` : ""}`;
}

export const serverTitle = (target: ServerRecord): string =>
  [serverName(target), target.topology].filter(Boolean).join(", ");

export const DESCRIPTION = "Ways to fetch every row of one promotion, activity or seller from a sharded table.";

const strategyNames = (fetches: Fetch[]): string[] => fetches.map(({ strategy }) => strategy.name);
const fetchName = ({ strategy, group }: Fetch): string => `${strategy.name} on ${group.name}`;

function winners(contested: GroupAnalysis[]): string[] {
  // Where a strategy failed, fewer are ranked, so the same leaders can be all of them or only some.
  const outcome = ({ leaders, ranking }: GroupAnalysis) =>
    leaders.length === ranking.length ? "" : strategyNames(leaders).sort().join();
  const outcomes = [...groupBy(contested, outcome).values()];
  // Outright wins first, and of those the strategy with the most.
  const isTie = ([first]: GroupAnalysis[]) => Number(first?.leaders.length !== 1);
  return outcomes
    .sort((a, b) => isTie(a) - isTie(b) || b.length - a.length)
    .map((groups) => {
      const { leaders, ranking } = groups[0] as GroupAnalysis;
      const names = formatList(strategyNames(leaders));
      if (leaders.length === 1) {
        const leads = groups.map(
          ({ group, lead }, index) =>
            `${group.name} (${formatRatio(lead ?? 1)}${index === 0 ? " the rate of the next" : ""})`,
        );
        return `${names} is the fastest strategy on ${formatList(leads)}.`;
      }
      const on = formatList(groups.map(({ group }) => group.name));
      return leaders.length === ranking.length
        ? `No strategy was shown to be faster than another on ${on}.`
        : `${names} are tied for fastest on ${on}.`;
    });
}

/** The plain SELECT is not ranked, so the fastest strategy can still lose to it. */
function lossesToPlainSelect({ groups }: ServerAnalysis): string[] {
  const groupsWhere = (...verdicts: Comparison["verdict"][]) =>
    groups.flatMap(({ group, ranking: [fastest] }) =>
      fastest?.comparison && verdicts.includes(fastest.comparison.verdict)
        ? `${group.name} (${formatRatio(1 / fastest.comparison.ratio)} its rate)`
        : [],
    );
  return [
    ...sentenceOn(
      groupsWhere("slower"),
      (list) => `Even the fastest strategy is slower than the plain SELECT on ${list}.`,
    ),
    ...sentenceOn(
      groupsWhere("same", "inconclusive"),
      (list) => `The fastest strategy is not shown to beat the plain SELECT on ${list}.`,
    ),
  ];
}

/** Which strategy is fastest on which groups. */
export function conclusion(server: ServerAnalysis, { method }: ExtractionRecord): string[] {
  if (method.rounds === 0) return ["Not timed: this run has answers and counts, and says nothing about speed."];
  const contested = server.groups.filter(({ ranking }) => ranking.length > 1);
  const failed = fetchesOf(server).filter(({ stored }) => stored.status !== "ok" && stored.status !== null);
  const unranked = [...new Set(failed.map(({ strategy, status }) => `${strategy.name} (${status})`))];
  return [
    ...lossesToPlainSelect(server),
    ...(contested.length > 0 ? winners(contested) : ["No two strategies were timed on one group, so none is ranked."]),
    ...(unranked.length > 0 ? [`Failed on some group: ${formatList(unranked)}.`] : []),
  ];
}

/** What makes the run's exit code 1. */
export function problems(server: ServerAnalysis): string[] {
  const fetches = fetchesOf(server);
  const faults = fetches.flatMap((fetch): [string, string][] =>
    fetch.status === "ok" ? [] : [[fetchName(fetch), `${fetch.status}. ${fetch.reason}`]],
  );
  const timed = fetches.filter(({ group }) => group.timed).length;
  // What stopped every timed fetch is said once, without their names.
  const whole = faults.length === timed ? timed : fetches.length;
  return [...engineFailure(server.target), ...grouped(faults, whole)];
}

export function tuningText({ tuning: { workers, batchSize, taskSize } }: ExtractionRecord): string {
  return `${plural(workers, "worker")}, batches of ${rowsText(batchSize)}, task size ${formatWhole(taskSize)}`;
}

/** The data, the workers, the rounds and the machine: what every table must be read with. */
export function conditions(server: ServerAnalysis, record: ExtractionRecord): string {
  const { rows, tables } = record.data;
  const taken = Math.max(0, ...fetchesOf(server).map(({ series }) => series.size));
  return `${formatCount(rows)} generated enrolments in ${tables} tables; ${tuningText(record)}; ${roundsAndHardware(record, taken)}.`;
}

/** What would mislead a reader who sees only the rates. */
export function caveats(server: ServerAnalysis, { method, variants, targets }: ExtractionRecord): string[] {
  const timed = server.groups.filter(isTimed);
  if (timed.length === 0) return [];
  const least = fewestRounds(variants.length - 1);
  const short = timed.filter(({ fetches }) => fetches.some(({ medianMs }) => medianMs !== null && medianMs < LEAST_MS));
  return [
    "The tables are on one server, and one client process receives and checksums every row, which is part of the time.",
    ...(method.rounds < least
      ? [
          `With ${plural(method.rounds, "round")} no difference from the plain SELECT can be shown: that takes ${least}.`,
        ]
      : []),
    ...sentenceOn(
      short.map(({ group }) => group.name),
      (list) => `Some fetches of ${list} take under ${LEAST_MS} ms, so small gaps there say little.`,
    ),
    ...(targets.length > 1 ? ["The servers ran in turn, so a change in the machine's speed can favour one."] : []),
  ];
}

export function notes(server: ServerAnalysis, record: ExtractionRecord): string[] {
  const { target, groups } = server;
  const fetches = fetchesOf(server);
  const checked = groups.filter((each) => !each.group.timed && each.fetches.every(({ status }) => status === "ok"));
  return [
    ...caveats(server, record),
    ...(groups.some(isTimed)
      ? [
          "Verdict compares a strategy with the plain SELECT, which is the baseline and is not ranked. Rank compares it with the other strategies.",
          "Slowest statement is the time of the slowest statement in a fetch, as the median over the rounds.",
        ]
      : []),
    ...sentenceOn(
      checked.map(({ group }) => group.name),
      (list) => `Checked but not timed, and right with every strategy: ${list}.`,
    ),
    ...sentenceOn(
      fetches.filter(({ work }) => work?.retries).map(fetchName),
      (list) => `Statements were repeated after a lost connection, which counts in the time, for ${list}.`,
    ),
    ...sentenceOn(
      fetches.flatMap((fetch) =>
        fetch.outliersMs.length > 0 ? `${fetchName(fetch)} (${fetch.outliersMs.map(formatDuration).join(", ")})` : [],
      ),
      (list) => `Outliers, which are kept in the figures: ${list}.`,
    ),
    ...(target.loadMs === null
      ? []
      : [`Loading, indexing and analysing both copies took ${formatDuration(target.loadMs)} (one sample).`]),
    ...target.notes,
  ];
}

/** Empty until the data is generated. */
export function superSellerText({
  data: { superSellers, superSellerRule, shardKeys, rows },
}: ExtractionRecord): string {
  if (shardKeys.length === 0) return "";
  const found = superSellers.map(
    (seller) => `seller ${seller.id} with ${rowsText(seller.rows)} (${((100 * seller.rows) / rows).toFixed(1)}%)`,
  );
  return `A super seller is ${superSellerRule}. Found in the data: ${formatList(found) || "none"}. The custom key is the seller, except that it spreads a super seller's rows by item.`;
}
