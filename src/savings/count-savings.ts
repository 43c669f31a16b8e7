import { InputError } from "../common/errors.ts";
import { tokenize } from "../sql/tokens.ts";
import { normalize } from "../workload/normalize.ts";
import type { LeftOut, Pattern, Usage, Workload } from "../workload/workload.ts";
import { type ChangedTable, tableLabel } from "./changed-tables.ts";
import { type Period, periodsOf, statementsOf } from "./periods.ts";
import { counts, involvementOf, type Role } from "./roles.ts";
import { byDay, type DaySaved, type Figure, meanOf, perFigure, type Saved, savedAgainst, sumSaved } from "./saved.ts";

/** Its `sql` has `?` for each literal, as savings get shared and a literal may be private. */
export interface Statement extends Pick<Pattern, "name" | "database" | "place" | "sql"> {
  /** The SQL digest, under the name that the JSON and the CSV give it. */
  signature: string;
  role: Role;
  counted: boolean;
}

export interface Matched extends Statement {
  before: { runs: number; mean: Record<Figure, number | null> };
  total: Saved;
  days: DaySaved[];
}

export interface Unmatched extends Statement {
  runs: number;
  /** Over the runs that have the figure. */
  cpuMs: number | null;
}

export interface LogPeriod extends Period {
  /** Digests that the other period lacks, the most CPU first. */
  unmatched: Unmatched[];
  unread: LeftOut[];
  /** Failed statements are among these. */
  skipped: LeftOut[];
}

export interface Savings {
  tables: ChangedTable[];
  /** Changed tables that no statement names. */
  unseenTables: string[];
  /** As `table.column`: keys that no statement on their table names, which may be misspelt. */
  unseenKeys: string[];
  before: LogPeriod;
  after: LogPeriod;
  /** Of the counted digests, as are `days`. */
  total: Saved;
  days: DaySaved[];
  /** Counted or not, the most CPU saved first. */
  signatures: Matched[];
}

function matched(statement: Statement, before: Usage, after: Pattern): Matched {
  return {
    ...statement,
    before: { runs: before.runs, mean: perFigure((figure) => meanOf(before[figure])) },
    total: savedAgainst(before, after.usage),
    days: byDay([...after.days].map(([day, usage]) => ({ day, ...savedAgainst(before, usage) }))),
  };
}

function missingFrom(sql: string, keys: string[]): string[] {
  if (keys.length === 0) return keys;
  const words = new Set(tokenize(sql).map(({ text }) => text.toLowerCase()));
  return keys.filter((key) => !words.has(key));
}

export async function countSavings(
  earlier: Workload,
  later: Workload,
  tables: ChangedTable[],
  signal?: AbortSignal,
): Promise<Savings> {
  const periods = periodsOf(earlier, later);
  /** With the keys that no statement has named yet. */
  const seen = new Map<ChangedTable, string[]>();
  async function described(pattern: Pattern): Promise<Statement> {
    signal?.throwIfAborted();
    const { role, tables: named } = await involvementOf(pattern, tables);
    const { sqlDigest: signature, name, database, place } = pattern;
    const sql = normalize(pattern.sql, "standard").tokens.join(" ");
    for (const table of named) seen.set(table, missingFrom(pattern.sql, seen.get(table) ?? table.keys));
    return { signature, name, database, place, sql, role, counted: counts(role) };
  }
  async function side(period: Period, { unread, skipped }: Workload, alone: Iterable<Pattern>): Promise<LogPeriod> {
    const unmatched: Unmatched[] = [];
    for (const pattern of alone) {
      const { runs, cpuMs } = pattern.usage;
      unmatched.push({ ...(await described(pattern)), runs, cpuMs: cpuMs.runs > 0 ? cpuMs.total : null });
    }
    unmatched.sort((a, b) => (b.cpuMs ?? -1) - (a.cpuMs ?? -1) || b.runs - a.runs);
    return { ...period, unmatched, unread, skipped };
  }

  const onlyBefore = new Map(statementsOf(earlier).map((pattern) => [pattern.sqlDigest, pattern]));
  const onlyAfter: Pattern[] = [];
  const signatures: Matched[] = [];
  for (const pattern of statementsOf(later)) {
    const old = onlyBefore.get(pattern.sqlDigest);
    onlyBefore.delete(pattern.sqlDigest);
    if (old) signatures.push(matched(await described(pattern), old.usage, pattern));
    else onlyAfter.push(pattern);
  }
  signatures.sort((a, b) => (b.total.cpuMs?.saved ?? 0) - (a.total.cpuMs?.saved ?? 0));
  const before = await side(periods.before, earlier, onlyBefore.values());
  const after = await side(periods.after, later, onlyAfter);

  const unseenTables = tables.filter((table) => !seen.has(table)).map(tableLabel);
  if (tables.length > 0 && seen.size === 0) {
    throw new InputError(
      `No statement in either log reads or writes ${unseenTables.join(" or ")}. Check the name; for a table behind a view, name the view too.`,
    );
  }
  const unseenKeys = [...seen].flatMap(([table, keys]) => keys.map((key) => `${tableLabel(table)}.${key}`));
  const counted = signatures.filter((each) => each.counted);
  const days = byDay(counted.flatMap((each) => each.days));
  return { tables, unseenTables, unseenKeys, before, after, total: sumSaved(days), days, signatures };
}
