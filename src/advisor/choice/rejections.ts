import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameSet, sumOf } from "../../common/lists.ts";
import { writtenBytes } from "./attribute.ts";
import { type Candidate, isTodays, type Option, type Picks } from "./candidates.ts";
import type { Rejection } from "./choice.ts";
import { movesOf } from "./forecast.ts";
import { idleKeys } from "./idle-keys.ts";
import { CLEAR_LEAD, LARGE_BYTES } from "./key-rules.ts";
import { type LayoutSearch, MOST_KEYS } from "./search.ts";
import { type Keyed, keyText, LEAST_GAIN_SHARE, percent, type Setting } from "./setting.ts";
import type { Veto } from "./vetoes.ts";

/** The advice with one table's key changed, and its partners following where that helps. */
function switchedTo(candidate: Candidate, picks: Picks, search: LayoutSearch, { leastGain }: Setting): Picks {
  const cost = (layout: Picks) =>
    [...layout.values()].some(({ adopts }) => adopts && layout.has(adopts.name))
      ? Infinity
      : search.bytes(layout) + layout.size * leastGain;
  const cheapest = (layouts: Picks[]) => layouts.reduce((a, b) => (cost(b) < cost(a) ? b : a));
  const taking = (layout: Picks, option: Option) => new Map(layout).set(option.candidate.table.name, option);
  const asToday = new Map([...picks].filter(([table]) => table !== candidate.table.name));
  const own = search.standing(candidate).map((option) => taking(picks, option));
  return search.candidates
    .filter(({ family, table }) => family === candidate.family && table !== candidate.table)
    .filter(({ table }) => !search.undecided.has(table))
    .flatMap((partner) => search.standing(partner))
    .reduce(
      (layout, option) => cheapest([layout, taking(layout, option)]),
      cheapest(isTodays(candidate) ? [asToday, ...own] : own),
    );
}

const isKept = ({ table, key }: Keyed, picks: Picks): boolean =>
  isSameSet(picks.get(table.name)?.candidate.key ?? table.current.hash ?? [], key);

function whyLost(candidate: Candidate, picks: Picks, search: LayoutSearch, setting: Setting): Veto {
  const { table, credit, options } = candidate;
  const veto = options[0] && search.standing(candidate).length === 0 && search.vetoes.get(options[0]);
  if (veto) return veto;

  const idle = isTodays(candidate) ? "It is today's key" : "It would match a partner's key";
  const serves = credit > 0 ? `It would serve ${formatBytes(credit)} of shuffles` : idle;
  const [leader, next] = search.contenders(table);
  if (search.undecided.has(table) && leader && next) {
    return {
      cause: "undecided",
      reason: `No key of the table dominates: ${keyText(leader.key)} would serve ${formatBytes(leader.credit)} of shuffles and ${keyText(next.key)} ${formatBytes(next.credit)}. Below ${formatBytes(LARGE_BYTES)}, the leader needs ${CLEAR_LEAD} times the next.`,
    };
  }
  if (!search.shortlist(table).includes(candidate) && !isTodays(candidate)) {
    return {
      cause: "outweighed",
      reason: `${serves}, and ${MOST_KEYS} other keys of the table serve as much or more.`,
    };
  }

  const other = switchedTo(candidate, picks, search, setting);
  const writers = setting.queries.filter(({ movement }) => movement.writes !== null);
  const written = (layout: Picks) =>
    sumOf(writers, (query) => query.runs * writtenBytes(movesOf(query, search.placements(layout))));
  const [extra, extraWrites] = [search.bytes(other) - search.bytes(picks), written(other) - written(picks)];
  if (extra >= 0 && extraWrites > extra) {
    return {
      cause: "writes",
      reason: `It would save reads ${formatBytes(extraWrites - extra)}, but add ${formatBytes(extraWrites)} to the workload's writes. Write less often, or from a table that has the same key.`,
    };
  }
  if (extra < 0) {
    const rewrites = other.size - picks.size;
    const needed = rewrites * setting.leastGain;
    const why =
      -extra <= needed
        ? `too little for ${plural(rewrites, "more rewrite")}: each must save ${formatBytes(setting.leastGain)}, which is ${percent(LEAST_GAIN_SHARE)} of what the workload moves without keys`
        : "but the search ended without trying it";
    return { cause: "small", reason: `It would save a further ${formatBytes(-extra)}, ${why}.` };
  }
  const winner = picks.get(table.name)?.candidate.key ?? table.current.hash;
  const partners = candidate.family.members.filter((member) => member.table !== table);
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
export function rejections(picks: Picks, search: LayoutSearch, setting: Setting): Rejection[] {
  const rejected: Rejection[] = [];
  const list = (keyed: Keyed, why: () => Veto) => {
    const { table, key } = keyed;
    const isListed = rejected.some((other) => other.table === table.name && isSameSet(other.key, key));
    if (!isListed && !isKept(keyed, picks)) rejected.push({ table: table.name, key, ...why() });
  };
  const listLost = (candidates: Candidate[]) => {
    for (const candidate of candidates) list(candidate, () => whyLost(candidate, picks, search, setting));
  };
  listLost(search.candidates.filter(({ credit }) => credit > 0));
  for (const idle of idleKeys(setting)) list(idle, () => idle.why);
  // A key that only matches a partner's, and at which nothing is at stake, was never in the running.
  listLost(search.candidates.filter((candidate) => candidate.stake > 0 || isTodays(candidate)));
  return rejected;
}
