import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameSet, sumOf } from "../../common/lists.ts";
import { exchangeWork, msOf } from "../movement/time.ts";
import { type Candidate, isCurrentKey } from "./candidates.ts";
import type { Rejection } from "./choice.ts";
import { type ChoiceContext, keyText, MIN_SAVING_SHARE, percent, type TableAndKey, timeText } from "./context.ts";
import { exchangesOf, placementsUnder } from "./forecast.ts";
import type { RejectionReason } from "./key-checks.ts";
import type { Picks } from "./options.ts";
import { type LayoutSearch, MOST_KEYS } from "./search.ts";
import { unusableKeys } from "./unusable-keys.ts";

const isKept = ({ table, key }: TableAndKey, picks: Picks): boolean =>
  isSameSet(picks.get(table.name)?.candidate.key ?? table.current.hash ?? [], key);

function writeMs(picks: Picks, context: ChoiceContext): number {
  const writers = context.queries.filter(({ movement }) => movement.writes !== null);
  return sumOf(writers, (query) => {
    const writes = exchangesOf(query, placementsUnder(picks, context)).filter(({ operator }) => operator === "write");
    const work = writes.map((each) => exchangeWork(each, context.cluster));
    return query.runs * query.timeFactor * msOf(work, context.rules.rates);
  });
}

/** Why a layout that is quicker than the advice by `savedMs` is not worth it. */
function whyNotWorthIt(savedMs: number, other: Picks, picks: Picks, { payback }: ChoiceContext): RejectionReason {
  const rewriteMs = (layout: Picks) => sumOf([...layout.values()], (option) => option.rewriteMs);
  const extraMs = rewriteMs(other) - rewriteMs(picks);
  const days = Math.ceil((extraMs / savedMs) * payback.workloadDays);
  const saving = `It would save a further ${timeText(savedMs)}`;
  if (days > payback.withinDays) {
    const rewrite = `the rewrite takes about ${timeText(extraMs)}, which the saving pays for in ${plural(days, "day")}`;
    return {
      cause: "payback",
      reason: `${saving}, but ${rewrite}. The limit is ${payback.withinDays}: see --payback.`,
    };
  }
  const rule = `Each changed table must save ${percent(MIN_SAVING_SHARE)} of the time of its queries`;
  return { cause: "small", reason: `${saving}, which is too little. ${rule}.` };
}

function whyLost(candidate: Candidate, picks: Picks, search: LayoutSearch, context: ChoiceContext): RejectionReason {
  const { table, avoidableBytes, lookupMs } = candidate;
  const refusal = search.refusal(candidate);
  if (refusal) return refusal;

  const merits = [
    avoidableBytes > 0 && `It would avoid ${formatBytes(avoidableBytes)} of shuffle`,
    isCurrentKey(candidate) && "It is the current key",
    lookupMs > 0 && "It would let lookups skip buckets",
  ];
  const merit = merits.find(Boolean) || "It would match the key of a joined table";
  if (!search.shortlist(table).includes(candidate)) {
    return {
      cause: "outweighed",
      reason: `${merit}, but ${MOST_KEYS} other keys of the table could save as much or more.`,
    };
  }

  const other = search.switchedTo(candidate, picks);
  const extra = search.ms(other) - search.ms(picks);
  const winner = picks.get(table.name)?.candidate.key ?? table.current.hash;
  const partners = candidate.colocation.members.filter((member) => member.table !== table);
  const changesLittle = Math.abs(extra) < (context.minSavingMs.get(table.name) ?? 0);
  if (changesLittle && !winner && partners.length > 0 && !partners.some((partner) => isKept(partner, other))) {
    const keys = partners.map((partner) => `${partner.table.name} ${keyText(partner.key)}`);
    return {
      cause: "small",
      reason: `It saves nothing without the matching key of ${formatList(keys)}, which is not advised.`,
    };
  }
  const extraWrites = writeMs(other, context) - writeMs(picks, context);
  if (extra >= 0 && extraWrites > extra) {
    return {
      cause: "writes",
      reason: `It would save ${timeText(extraWrites - extra)} in reads, but add ${timeText(extraWrites)} to the workload's writes. Write less often, or from a table that has the same key.`,
    };
  }
  if (extra < 0) return whyNotWorthIt(-extra, other, picks, context);
  const than = winner?.length ? `with ${keyText(winner)}` : "without a key";
  const outcome = extra > 0 ? `${timeText(extra)} longer than` : "as long as";
  return {
    cause: winner || extra > 0 ? "outweighed" : "small",
    reason: `${merit}, but in total the workload would take ${outcome} ${than}.`,
  };
}

/** Every key that lost, the most promising first, and then the unusable ones. A key is listed once, in any column order. */
export function rejections(picks: Picks, search: LayoutSearch, context: ChoiceContext): Rejection[] {
  const rejected: Rejection[] = [];
  const list = (candidateKey: TableAndKey, why: () => RejectionReason) => {
    const { table, key } = candidateKey;
    const isListed = rejected.some((other) => other.table === table.name && isSameSet(other.key, key));
    if (key.length > 0 && !isListed && !isKept(candidateKey, picks))
      rejected.push({ table: table.name, key, ...why() });
  };
  const listLost = (candidates: Candidate[]) => {
    for (const candidate of candidates) list(candidate, () => whyLost(candidate, picks, search, context));
  };
  listLost(search.candidates.filter(({ promiseMs }) => promiseMs > 0));
  for (const unusable of unusableKeys(context)) list(unusable, () => unusable.why);
  // A key whose whole colocation group would avoid no shuffle is not worth listing.
  listLost(search.candidates.filter((candidate) => candidate.groupBytes > 0 || isCurrentKey(candidate)));
  return rejected;
}
