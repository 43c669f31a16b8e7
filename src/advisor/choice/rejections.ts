import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameSet, sumOf } from "../../common/lists.ts";
import { type Candidate, isCurrentKey, type Picks, type RewriteOption } from "./candidates.ts";
import type { Rejection } from "./choice.ts";
import { type ChoiceContext, keyText, MIN_SAVING_SHARE, percent, type TableAndKey } from "./context.ts";
import { exchangesOf } from "./forecast.ts";
import type { RejectionReason } from "./key-checks.ts";
import { CLEAR_LEAD, LARGE_BYTES } from "./key-rules.ts";
import { type LayoutSearch, MOST_KEYS } from "./search.ts";
import { writtenBytes } from "./table-savings.ts";
import { unusableKeys } from "./unusable-keys.ts";

/** The advice with one table's key changed, and its partners following where that helps. */
function switchedTo(candidate: Candidate, picks: Picks, search: LayoutSearch, { minSaving }: ChoiceContext): Picks {
  const cost = (layout: Picks) =>
    [...layout.values()].some(({ colocateWith }) => colocateWith && layout.has(colocateWith.name))
      ? Infinity
      : search.bytes(layout) + layout.size * minSaving;
  const cheapest = (layouts: Picks[]) => layouts.reduce((a, b) => (cost(b) < cost(a) ? b : a));
  const taking = (layout: Picks, option: RewriteOption) => new Map(layout).set(option.candidate.table.name, option);
  const asToday = new Map([...picks].filter(([table]) => table !== candidate.table.name));
  const own = search.openOptions(candidate).map((option) => taking(picks, option));
  return search.candidates
    .filter(({ colocation, table }) => colocation === candidate.colocation && table !== candidate.table)
    .filter(({ table }) => !search.undecided.has(table))
    .flatMap((partner) => search.openOptions(partner))
    .reduce(
      (layout, option) => cheapest([layout, taking(layout, option)]),
      cheapest(isCurrentKey(candidate) ? [asToday, ...own] : own),
    );
}

const isKept = ({ table, key }: TableAndKey, picks: Picks): boolean =>
  isSameSet(picks.get(table.name)?.candidate.key ?? table.current.hash ?? [], key);

function whyLost(candidate: Candidate, picks: Picks, search: LayoutSearch, context: ChoiceContext): RejectionReason {
  const { table, avoidableBytes, options } = candidate;
  const rejection = options[0] && search.openOptions(candidate).length === 0 && search.rejected.get(options[0]);
  if (rejection) return rejection;

  const idle = isCurrentKey(candidate) ? "It is today's key" : "It would match a partner's key";
  const serves = avoidableBytes > 0 ? `It would serve ${formatBytes(avoidableBytes)} of shuffles` : idle;
  const [leader, next] = search.contenders(table);
  if (search.undecided.has(table) && leader && next) {
    return {
      cause: "undecided",
      reason: `No key of the table dominates: ${keyText(leader.key)} would serve ${formatBytes(leader.avoidableBytes)} of shuffles and ${keyText(next.key)} ${formatBytes(next.avoidableBytes)}. Below ${formatBytes(LARGE_BYTES)}, the leader needs ${CLEAR_LEAD} times the next.`,
    };
  }
  if (!search.shortlist(table).includes(candidate) && !isCurrentKey(candidate)) {
    return {
      cause: "outweighed",
      reason: `${serves}, and ${MOST_KEYS} other keys of the table serve as much or more.`,
    };
  }

  const other = switchedTo(candidate, picks, search, context);
  const writers = context.queries.filter(({ movement }) => movement.writes !== null);
  const written = (layout: Picks) =>
    sumOf(writers, (query) => query.runs * writtenBytes(exchangesOf(query, search.placements(layout))));
  const [extra, extraWrites] = [search.bytes(other) - search.bytes(picks), written(other) - written(picks)];
  if (extra >= 0 && extraWrites > extra) {
    return {
      cause: "writes",
      reason: `It would save reads ${formatBytes(extraWrites - extra)}, but add ${formatBytes(extraWrites)} to the workload's writes. Write less often, or from a table that has the same key.`,
    };
  }
  if (extra < 0) {
    const rewrites = other.size - picks.size;
    const needed = rewrites * context.minSaving;
    const why =
      -extra <= needed
        ? `too little for ${plural(rewrites, "more rewrite")}: each must save ${formatBytes(context.minSaving)}, which is ${percent(MIN_SAVING_SHARE)} of what the workload moves without keys`
        : "but the search ended without trying it";
    return { cause: "small", reason: `It would save a further ${formatBytes(-extra)}, ${why}.` };
  }
  const winner = picks.get(table.name)?.candidate.key ?? table.current.hash;
  const partners = candidate.colocation.members.filter((member) => member.table !== table);
  if (extra === 0 && !winner && partners.length > 0 && !partners.some((partner) => isKept(partner, picks))) {
    const keys = partners.map((partner) => `${partner.table.name} ${keyText(partner.key)}`);
    return { cause: "small", reason: `It saves nothing without ${formatList(keys)}, which the advice does not take.` };
  }
  const than = winner ? `with ${keyText(winner)}` : "without a key";
  const outcome = extra > 0 ? `${formatBytes(extra)} more than` : "as much as";
  return {
    cause: winner || extra > 0 ? "outweighed" : "small",
    reason: `${serves}, but the workload would move ${outcome} ${than}.`,
  };
}

/** Every key that lost, the most credited first, and then the idle ones. A key is listed once, in any column order. */
export function rejections(picks: Picks, search: LayoutSearch, context: ChoiceContext): Rejection[] {
  const rejected: Rejection[] = [];
  const list = (candidateKey: TableAndKey, why: () => RejectionReason) => {
    const { table, key } = candidateKey;
    const isListed = rejected.some((other) => other.table === table.name && isSameSet(other.key, key));
    if (!isListed && !isKept(candidateKey, picks)) rejected.push({ table: table.name, key, ...why() });
  };
  const listLost = (candidates: Candidate[]) => {
    for (const candidate of candidates) list(candidate, () => whyLost(candidate, picks, search, context));
  };
  listLost(search.candidates.filter(({ avoidableBytes }) => avoidableBytes > 0));
  for (const idle of unusableKeys(context)) list(idle, () => idle.why);
  // A key that only matches a partner's, and at which nothing is at stake, was never in the running.
  listLost(search.candidates.filter((candidate) => candidate.groupBytes > 0 || isCurrentKey(candidate)));
  return rejected;
}
