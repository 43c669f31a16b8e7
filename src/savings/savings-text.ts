import { formatBytes, formatDuration, formatList, formatWhole, plural } from "../common/format.ts";
import { sum, sumOf } from "../common/lists.ts";
import { list, table, text } from "../report/document.ts";
import { orUnknown, UNKNOWN } from "../report/figures.ts";
import { type Table, type TableColumn, tabulate } from "../report/tables.ts";
import { terminalText } from "../report/terminal.ts";
import type { LeftOut } from "../workload/workload.ts";
import { tableLabel } from "./changed-tables.ts";
import type { LogPeriod, Matched, Savings, Statement, Unmatched } from "./count-savings.ts";
import type { Role } from "./roles.ts";
import { type DaySaved, FIGURES, type Figure, type Saved, sumSaved } from "./saved.ts";

const LISTED = { gains: 10, losses: 5, days: 31, unmatched: 5 };
const NAME_WIDTH = 36;
const HOUR_MS = 3_600_000;

const NAMES: Record<Figure, string> = { cpuMs: "CPU", latencyMs: "Latency", shuffleBytes: "Shuffle" };
const GROUPS: Record<Role, string> = {
  write: "Writes to a changed table",
  read: "Reads that the layout affects",
  unsure: "Unsure: SQL could not be analysed",
  any: "All statements",
  "other-read": "Reads of a changed table, not by key",
  unrelated: "Statements on other tables",
};

const time = (ms: number) => (ms < 10 * HOUR_MS ? formatDuration(ms) : `${formatWhole(Math.round(ms / HOUR_MS))} h`);
const amount = (figure: Figure, value: number) => (figure === "shuffleBytes" ? formatBytes : time)(Math.abs(value));
const shortName = ({ name }: Statement) => (name.length > NAME_WIDTH ? `${name.slice(0, NAME_WIDTH - 1)}…` : name);

function savedCell(saved: Saved, figure: Figure): string {
  const saving = saved[figure];
  if (!saving) return UNKNOWN;
  return `${saving.saved < 0 ? "-" : ""}${amount(figure, saving.saved)}${saving.runs < saved.runs ? "*" : ""}`;
}

function savedColumns<Item>(savedOf: (item: Item) => Saved): TableColumn<Item>[] {
  return [
    { heading: "Runs", numeric: true, text: (item) => formatWhole(savedOf(item).runs) },
    ...FIGURES.map((figure) => ({
      heading: `${NAMES[figure]} saved`,
      numeric: true,
      text: (item: Item) => savedCell(savedOf(item), figure),
    })),
  ];
}

function totalLine(total: Saved, figure: Figure): string {
  const saving = total[figure];
  if (!saving) return `${NAMES[figure]}: ${UNKNOWN}, as no counted digest has it in both logs.`;
  const { saved, expected, runs } = saving;
  const share =
    expected > 0 ? ` (${((100 * Math.abs(saved)) / expected).toFixed(1)}% of ${amount(figure, expected)})` : "";
  const covered =
    runs < total.runs
      ? `, over the ${formatWhole(runs)} of ${formatWhole(total.runs)} runs that have this figure in both logs`
      : "";
  return `${NAMES[figure]}: ${amount(figure, saved)} ${saved < 0 ? "more than before" : "saved"}${share}${covered}.`;
}

function scopeText({ tables }: Savings): string {
  if (tables.length === 0) {
    return "Counted: every digest in both logs, as no table was named. That includes whatever else changed on the cluster; --table or --advice narrows it to the layout.";
  }
  const names = tables.map(
    (table) => `${tableLabel(table)}${table.keys.length > 0 ? ` (${table.keys.join(", ")})` : ""}`,
  );
  const keyed = tables.filter(({ keys }) => keys.length > 0).length;
  const byKey = "the reads that join, group, partition a window or filter on a key";
  let reads = `${byKey} (all reads, where none is named)`;
  if (keyed === 0) reads = "all reads";
  if (keyed === tables.length) reads = byKey;
  return `Counted, for ${formatList(names)}: the writes, and ${reads}.`;
}

function groupTables({ signatures }: Savings): Table[] {
  const groups = Object.entries(GROUPS).flatMap(([role, label]) => {
    const members = signatures.filter((each) => each.role === role);
    return members.length > 0 && role !== "any" ? { label, members } : [];
  });
  return [true, false].map((counted) =>
    tabulate(
      counted ? "Counted" : "Not counted",
      groups.filter(({ members }) => members[0]?.counted === counted),
      [
        { heading: "Kind", text: ({ label }) => label },
        { heading: "Digests", numeric: true, text: ({ members }) => formatWhole(members.length) },
        ...savedColumns<(typeof groups)[number]>(({ members }) => sumSaved(members.map(({ total }) => total))),
      ],
    ),
  );
}

function dayTable({ days }: Savings): Table {
  const title = days.length > LISTED.days ? `The last ${LISTED.days} of ${days.length} days` : "By day";
  return tabulate<DaySaved>(title, days.slice(-LISTED.days), [
    { heading: "Day", text: ({ day }) => day },
    ...savedColumns<DaySaved>((day) => day),
    { heading: "CPU so far", numeric: true, text: ({ soFar }) => savedCell(soFar, "cpuMs") },
  ]);
}

/** Both ends of the ranking, so that a long list of gains cannot push the losses off the screen. */
function digestTable({ signatures, total }: Savings): Table {
  const figure = FIGURES.find((each) => total[each]) ?? "cpuMs";
  const saved = (each: Matched) => each.total[figure]?.saved ?? 0;
  const ranked = signatures.filter(({ counted }) => counted).sort((a, b) => saved(b) - saved(a));
  const cut = ranked.length > LISTED.gains + LISTED.losses;
  const title = cut
    ? `The best ${LISTED.gains} and worst ${LISTED.losses} of ${formatWhole(ranked.length)} counted digests (--csv has all)`
    : "Counted digests";
  return tabulate<Matched>(title, cut ? [...ranked.slice(0, LISTED.gains), ...ranked.slice(-LISTED.losses)] : ranked, [
    { heading: "Digest", text: shortName },
    { heading: "Kind", text: ({ role }) => (role === "any" ? "" : role) },
    { heading: "Runs before", numeric: true, text: ({ before }) => formatWhole(before.runs) },
    ...savedColumns<Matched>((each) => each.total),
    { heading: "Example", text: ({ place }) => place },
  ]);
}

function unmatchedTable(name: string, { unmatched }: LogPeriod): Table {
  const wanted = unmatched.filter(({ counted }) => counted);
  const title = `Only ${name} the change${wanted.length > LISTED.unmatched ? `: the ${LISTED.unmatched} with most CPU` : ""}`;
  return tabulate<Unmatched>(title, wanted.slice(0, LISTED.unmatched), [
    { heading: "Digest", text: shortName },
    { heading: "Kind", text: ({ role }) => (role === "any" ? "" : role) },
    { heading: "Runs", numeric: true, text: ({ runs }) => formatWhole(runs) },
    { heading: "CPU", numeric: true, text: ({ cpuMs }) => orUnknown(cpuMs, time) },
    { heading: "Example", text: ({ place }) => place },
  ]);
}

function unmatchedText(list: Unmatched[]): string {
  const known = list.flatMap(({ cpuMs }) => cpuMs ?? []);
  const cpu = known.length > 0 ? `${known.length < list.length ? "at least " : ""}${time(sum(known))} of` : UNKNOWN;
  const runs = sumOf(list, (each) => each.runs);
  return `${plural(list.length, "digest")} (${plural(runs, "run")}, ${cpu} CPU)`;
}

const leftOutText = ({ reason, runs, places: [first] }: LeftOut): string =>
  `${formatWhole(runs)} × ${reason}${first ? ` (${first})` : ""}.`;

function gaps(name: string, { unmatched, unread, skipped }: LogPeriod): string[] {
  const [wanted, others] = [unmatched.filter(({ counted }) => counted), unmatched.filter(({ counted }) => !counted)];
  return [
    wanted.length > 0 && `Only ${name}, and would have counted: ${unmatchedText(wanted)}.`,
    others.length > 0 && `Only ${name}, and would not have counted: ${unmatchedText(others)}.`,
    ...unread.map((each) => `Not read ${name}: ${leftOutText(each)}`),
    ...skipped.map((each) => `Left out ${name}: ${leftOutText(each)}`),
  ].filter((line) => line !== false);
}

function warnings({ before, after, unseenTables, unseenKeys, signatures }: Savings): string[] {
  const engines = [before, after].map((side) => formatList(side.engines.toSorted()));
  const others = signatures.filter(({ role }) => role === "other-read");
  const lost = sumSaved(others.map(({ total }) => total)).cpuMs?.saved ?? 0;
  return [
    engines[0] !== engines[1] &&
      `BEFORE is a log of ${engines[0]} and AFTER of ${engines[1]}, so the difference is not the layout's alone.`,
    unseenTables.length > 0 && `No statement in either log names ${formatList(unseenTables, "disjunction")}.`,
    unseenKeys.length > 0 &&
      `No statement names the key ${formatList(unseenKeys, "disjunction")}. If that is misspelt, the reads that use it are not in the total.`,
    lost < 0 &&
      `Reads of a changed table that use no named key cost ${time(-lost)} more CPU, which is not in the total. If they used the old key, name that too.`,
  ].filter((line) => line !== false);
}

function notes({ total, signatures, before, after }: Savings): string[] {
  const partial = [total, ...signatures.map((each) => each.total)].some((saved) =>
    FIGURES.some((figure) => (saved[figure]?.runs ?? saved.runs) < saved.runs),
  );
  const missed = [before, after].some(
    (side) => side.unread.length > 0 || side.unmatched.some(({ counted }) => counted),
  );
  return [
    "Each run is compared with the average of its SQL digest before the change. A negative saving is a cost.",
    "Runs vary, and data grows: a few per cent may be noise. CPU is steadier than latency.",
    partial && "* covers only the runs that have the figure, of digests that have it in both logs.",
    missed &&
      "What could not be matched adds nothing, so the total is a lower bound on what the reads saved. An unmatched write may hide a cost.",
  ].filter((line) => line !== false);
}

export function savingsText(savings: Savings): string {
  const { before, after, total, signatures } = savings;
  const period = ({ first, last, days }: LogPeriod) => `${first} to ${last} (${plural(days, "day")} with records)`;
  const counted = signatures.filter((each) => each.counted).length;
  const totals = FIGURES.map((figure) => totalLine(total, figure));
  return terminalText(
    text(`Before: ${period(before)}\nAfter:  ${period(after)}\n${scopeText(savings)}`),
    counted === 0
      ? text("The saving is unknown: no digest that would count is in both logs.")
      : list(totals, `In ${plural(total.runs, "run")} of ${plural(counted, "digest")} after the change`),
    list(warnings(savings), "Warnings"),
    [...groupTables(savings), dayTable(savings), digestTable(savings)].map(table),
    list([...gaps("before", before), ...gaps("after", after)], "Not matched"),
    [unmatchedTable("before", before), unmatchedTable("after", after)].map(table),
    counted > 0 && list(notes(savings), "Notes"),
  );
}
