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

/** The advice with one table's key changed, and with the keys of the tables joined to it changed too where that helps. */
function switchedTo(candidate: Candidate, picks: Picks, search: LayoutSearch, { minSaving }: ChoiceContext): Picks {
  function cost(layout: Picks): number {
    const rewritesPartner = [...layout.values()].some(
      ({ colocateWith }) => colocateWith && layout.has(colocateWith.name),
    );
    return rewritesPartner ? Infinity : search.bytes(layout) + layout.size * minSaving;
  }
  const cheapest = (layouts: Picks[]) => layouts.reduce((a, b) => (cost(b) < cost(a) ? b : a));
  const taking = (layout: Picks, option: RewriteOption) => new Map(layout).set(option.candidate.table.name, option);
  const asToday = new Map([...picks].filter(([table]) => table !== candidate.table.name));
  const own = search.openOptions(candidate).map((option) => taking(picks, option));
  const partnerOptions = search.candidates
    .filter(({ colocation, table }) => colocation === candidate.colocation && table !== candidate.table)
    .filter(({ table }) => !search.undecided.has(table))
    .flatMap((partner) => search.openOptions(partner));

  let best = cheapest(isCurrentKey(candidate) ? [asToday, ...own] : own);
  for (const option of partnerOptions) best = cheapest([best, taking(best, option)]);
  return best;
}

const isKept = ({ table, key }: TableAndKey, picks: Picks): boolean =>
  isSameSet(picks.get(table.name)?.candidate.key ?? table.current.hash ?? [], key);

function whyLost(candidate: Candidate, picks: Picks, search: LayoutSearch, context: ChoiceContext): RejectionReason {
  const { table, avoidableBytes, options } = candidate;
  const rejection = options[0] && search.openOptions(candidate).length === 0 && search.rejected.get(options[0]);
  if (rejection) return rejection;

  const role = isCurrentKey(candidate) ? "It is the current key" : "It would match the key of a joined table";
  const merit = avoidableBytes > 0 ? `It would avoid ${formatBytes(avoidableBytes)} of shuffle` : role;
  const [leader, next] = search.contenders(table);
  if (search.undecided.has(table) && leader && next) {
    const first = `${keyText(leader.key)} would avoid ${formatBytes(leader.avoidableBytes)} of shuffle`;
    const second = `${keyText(next.key)} would avoid ${formatBytes(next.avoidableBytes)}`;
    const rule = `Below ${formatBytes(LARGE_BYTES)}, a key is advised only if it avoids ${CLEAR_LEAD} times as much as the next.`;
    return { cause: "undecided", reason: `No key of the table is clearly best: ${first}, and ${second}. ${rule}` };
  }
  if (!search.shortlist(table).includes(candidate) && !isCurrentKey(candidate)) {
    return {
      cause: "outweighed",
      reason: `${merit}, but ${MOST_KEYS} other keys of the table would avoid as much or more.`,
    };
  }

  const other = switchedTo(candidate, picks, search, context);
  const writers = context.queries.filter(({ movement }) => movement.writes !== null);
  const written = (layout: Picks) =>
    sumOf(writers, (query) => query.runs * writtenBytes(exchangesOf(query, search.placements(layout))));
  const extra = search.bytes(other) - search.bytes(picks);
  const extraWrites = written(other) - written(picks);
  if (extra >= 0 && extraWrites > extra) {
    return {
      cause: "writes",
      reason: `It would save ${formatBytes(extraWrites - extra)} in reads, but add ${formatBytes(extraWrites)} to the workload's writes. Write less often, or from a table that has the same key.`,
    };
  }
  if (extra < 0) {
    const rewrites = other.size - picks.size;
    const rule = `Each rewrite must save ${formatBytes(context.minSaving)}, or ${percent(MIN_SAVING_SHARE)} of what the workload would move without keys`;
    const why =
      -extra <= rewrites * context.minSaving
        ? `which is too little for ${plural(rewrites, "more rewrite")}. ${rule}`
        : "but the search ended without trying it";
    return { cause: "small", reason: `It would save a further ${formatBytes(-extra)}, ${why}.` };
  }
  const winner = picks.get(table.name)?.candidate.key ?? table.current.hash;
  const partners = candidate.colocation.members.filter((member) => member.table !== table);
  if (extra === 0 && !winner && partners.length > 0 && !partners.some((partner) => isKept(partner, picks))) {
    const keys = partners.map((partner) => `${partner.table.name} ${keyText(partner.key)}`);
    return {
      cause: "small",
      reason: `It saves nothing without the matching key of ${formatList(keys)}, which is not advised.`,
    };
  }
  const than = winner ? `with ${keyText(winner)}` : "without a key";
  const outcome = extra > 0 ? `${formatBytes(extra)} more than` : "as much as";
  return {
    cause: winner || extra > 0 ? "outweighed" : "small",
    reason: `${merit}, but in total the workload would move ${outcome} ${than}.`,
  };
}

/** Every key that lost, by avoidable bytes, and then the unusable ones. A key is listed once, in any column order. */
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
  for (const unusable of unusableKeys(context)) list(unusable, () => unusable.why);
  // A key whose whole colocation group would avoid no shuffle is not worth listing.
  listLost(search.candidates.filter((candidate) => candidate.groupBytes > 0 || isCurrentKey(candidate)));
  return rejected;
}
