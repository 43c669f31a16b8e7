import { type AuditRecord, field, figure, MAX_RECORD_LENGTH, TOO_LONG, timeOf } from "./audit-record.ts";
import { type Classification, classify, type LeftOutReason, skipped, unread } from "./classify.ts";
import type { DigestGroups } from "./digest-groups.ts";
import { type NormalizedSql, normalize } from "./normalize.ts";
import { RecentIds } from "./recent-ids.ts";
import { digestOf, type Statement } from "./statement.ts";
import type { LogSpan, Workload } from "./workload.ts";

export const REMEMBERED_IDS = 2_000_000;
const CUT_MARK = /\.\.\.\s*(\/\*[^*]*\*\/)?$/;
const CUT = unread("The statement is cut short. Raise the engine's limit on the length of logged SQL");
/** In bytes: the audit loaders' default limits, the widest VARCHAR of older tables, and a spreadsheet's cell. */
const CUT_LENGTHS = [4096, 8192, 16_384, 32_767, 32_768, 65_533, 65_536, 1_048_576];
const FAILED = skipped("Failed");
const BAD_TIME = unread("Its time is missing or ambiguous. Write times as YYYY-MM-DD HH:MM:SS");
const BAD_FIGURE = unread("A duration or a byte count is not a whole number. Export them without formatting");

/** An audit table cuts a statement without a mark, and up to three bytes early so as not to split a character. */
function endsAtLimit(sql: string): boolean {
  const bytes = Buffer.byteLength(sql);
  const slack = bytes > sql.length ? 3 : 0;
  const isLimit = (limit: number) => sql.length === limit || (bytes <= limit && bytes >= limit - slack);
  return CUT_LENGTHS.some(isLimit) && !sql.trimEnd().endsWith(";");
}

function classifyText(sql: string, normalized: NormalizedSql, inTable: boolean): Classification {
  const { tokens, unbalanced, openComment } = normalized;
  // With its line breaks turned into spaces, nothing says where a comment ended.
  if (openComment && !/\n|\\n/.test(sql) && /\b(select|from|join|where|group\s+by)\b/i.test(openComment)) {
    return unread("The log has joined its lines, so a comment hides the rest of the statement");
  }
  const classification = classify(tokens);
  if (classification.is === "writer" && classification.length < tokens.length && !tokens.includes("select"))
    return classification;
  if (tokens.includes(";")) {
    const parts = tokens.join("\n").split("\n;\n");
    if (parts.every((part) => classify(part.split("\n")).is === "skipped")) return classification;
    return unread("The record holds several statements, and does not say which one its figures are for");
  }
  const cut = unbalanced || (inTable && endsAtLimit(sql)) || (!openComment && CUT_MARK.test(sql.slice(-200).trimEnd()));
  // A query that is cut before its FROM only seems to read no table.
  return cut && (classification.is !== "skipped" || /^(select|with|\()$/.test(tokens[0] ?? "")) ? CUT : classification;
}

const isTrue = (text: string) => /^(true|1)$/i.test(text);

function classifyRecord(record: AuditRecord, sql: string, normalized: NormalizedSql, database: string): Classification {
  const { names, format } = record;
  const { tokens } = normalized;
  const state = field(record, names.state).toUpperCase();
  if (state === "ERR") return FAILED;
  // Both engines answer the preparing of a statement with NOOP.
  if (state === "NOOP" || /prepare$/i.test(field(record, names.command))) return skipped("Prepared, not run");
  if (!/^(OK|EOF|)$/.test(state)) return skipped("Its state does not say that it ran to its end");
  if (isTrue(field(record, names.cached))) return skipped("Answered from the SQL cache, not run");
  const internal = format.internalDatabases.some((name) => database === name || tokens.includes(name));
  if (internal || isTrue(field(record, names.internal))) {
    return skipped("The engine's own work, such as statistics");
  }
  return classifyText(sql, normalized, names === format.table);
}

/** Counts the records of all logs, each once. */
export class AuditCounter {
  readonly #groups: DigestGroups;
  readonly #engines = new Set<string>();
  readonly #spans = new Map<string, LogSpan>();
  readonly #days = new Map<string, string>();
  #seen: RecentIds | undefined;
  records = 0;

  constructor(groups: DigestGroups) {
    this.#groups = groups;
  }

  /** For text that is not even a record. */
  reject(classification: LeftOutReason, place: string): void {
    this.records++;
    this.#groups.leaveOut(classification, 1, place);
  }

  add(path: string, record: AuditRecord): void {
    const loads = loadsOf(record);
    if (loads.length === 0) this.#add(path, record);
    for (const load of loads) this.#add(path, record, load);
  }

  #add(path: string, record: AuditRecord, load?: Load): void {
    const { names, format } = record;
    const place = `${path}:${record.line}`;
    const time = timeOf(record.time ?? field(record, names.time));
    const day = time === null ? null : this.#note(path, time);
    this.#engines.add(format.engine);

    // Not trimmed, as a closing line break shows that a comment has ended.
    const sql = load?.sql ?? names.statement.map((name) => record.fields.get(name) ?? "").join("");
    if (sql.length > MAX_RECORD_LENGTH) {
      this.reject(TOO_LONG, place);
      return;
    }
    this.records++;
    const normalized = normalize(sql, "log");
    const database = field(record, names.database).replace(/^default_cluster:/, "");
    const catalog = field(record, names.catalog);
    const cpu = figure(field(record, names.cpu));
    const run = {
      weight: 1,
      time,
      day,
      cpuMs: cpu === null ? null : cpu / format.cpuUnitsPerMs,
      latencyMs: load ? load.ms : figure(field(record, names.latencyMs)),
      shuffleBytes: figure(field(record, names.shuffleBytes)),
    };
    let classification = load?.failed ? FAILED : classifyRecord(record, sql, normalized, database);
    if (classification.is === "query" || classification.is === "writer") {
      if (day === null) classification = BAD_TIME;
      else if ([run.cpuMs, run.latencyMs, run.shuffleBytes].some(Number.isNaN)) classification = BAD_FIGURE;
    }
    const statement: Statement = {
      sql,
      quoting: "log",
      tokens: normalized.tokens,
      classification,
      place,
      catalog: catalog === "" || catalog === format.ownCatalog ? null : catalog,
      database: database || null,
      name: null,
    };
    const sqlDigest = digestOf(statement);
    if (this.#isRepeat(load?.label ?? field(record, names.id), sqlDigest)) {
      statement.classification = skipped("A second record of one run, such as a slow query's");
    }
    this.#groups.add(statement, run, sqlDigest);
  }

  /** The digest is part of the key, as a statement that is not planned may have the id of the one before it. */
  #isRepeat(id: string, sqlDigest: string): boolean {
    if (/^(NaN|[0-]*)$/.test(id)) return false;
    this.#seen ??= new RecentIds(REMEMBERED_IDS);
    return !this.#seen.add(id + sqlDigest);
  }

  /** Returns the day, as a string that all its users share. */
  #note(path: string, time: string): string {
    const span = this.#spans.get(path) ?? { path, first: time, last: time };
    this.#spans.set(path, span);
    if (time < span.first) span.first = time;
    if (time > span.last) span.last = time;
    const day = time.slice(0, 10);
    if (!this.#days.has(day)) this.#days.set(day, day);
    return this.#days.get(day) ?? day;
  }

  finish(): Pick<Workload, "days" | "engines" | "logs"> {
    return { days: [...this.#days.keys()].sort(), engines: [...this.#engines], logs: [...this.#spans.values()] };
  }
}

interface Load {
  /** The statement that would have done the same. */
  sql: string;
  label: string;
  ms: number | null;
  failed: boolean;
}

/** One for each table that a load's record names. */
function loadsOf(record: AuditRecord): Load[] {
  const load = record.format.loads.find(({ tables }) => record.fields.get(tables.toLowerCase()));
  if (!load) return [];
  const get = (name: string) => field(record, [name.toLowerCase()]);
  const instant = (text: string) => (/^\d+$/.test(text) ? Number(text) : Date.parse(`${text.replace(" ", "T")}Z`));
  const ms = instant(get(load.finish)) - instant(get(load.start));
  const failed = load.status !== undefined && !load.status.good.includes(get(load.status.field));
  return get(load.tables)
    .split(",")
    .map((table) => `LOAD INTO TABLE \`${table.trim().replaceAll("`", "``")}\``)
    .map((sql) => ({ sql, label: get(load.label), ms: ms >= 0 ? ms : null, failed }));
}
