import type { AuditCounter } from "./audit-counter.ts";
import { type AuditRecord, auditFormats, type Format, MAX_RECORD_LENGTH, TOO_LONG } from "./audit-record.ts";
import { type LeftOutReason, skipped, unread } from "./classify.ts";

/** A logger's or grep's label, the time, and then a tag or the console's level, thread and method. */
const START =
  /^(?:[\w./][^\s|]{0,200}[ :])??(\d{4}-\d\d-\d\d(?:T|\s+)\d\d:\d\d:\d\d)\S{0,16}\s+(?:\[[\w.]+\]\s*(?=[|{])|[A-Z]{4,5} +\(.{0,200}?\) \[[^\]]{0,200}\] *)/;
const JSON_START = /^\s*\{.*"(?:QueryId|@timestamp)" ?:/;
const NOT_A_RECORD = unread("Not a record of an audit log");
const RUN_TOGETHER = unread("Several records run together. Each must start a line with its time");
const INCOMPLETE = unread("The record is incomplete");

/** `stray` is the text of further lines that follow a complete record. */
type Parsed = (Pick<AuditRecord, "format" | "fields" | "time"> & { stray?: string }) | LeftOutReason;

export const looksLikeLog = (lines: string[]): boolean =>
  lines.some((line) => (START.test(line) || JSON_START.test(line)) && /\|(Stmt|Label)=|"Stmt\\?" ?:/.test(line));

function addPairs(text: string, fields: Map<string, string>): void {
  for (let at = text.indexOf("|"), equals = -1; at >= 0; ) {
    if (equals < at) equals = text.indexOf("=", at);
    if (equals < 0) return;
    const next = text.indexOf("|", at + 1);
    if (next < 0 || equals < next) {
      const key = text.slice(at + 1, equals).toLowerCase();
      if (!fields.has(key)) fields.set(key, text.slice(equals + 1, next < 0 ? text.length : next));
    }
    at = next;
  }
}

const markedBy = (fields: Map<string, string>) =>
  auditFormats().find((format) => fields.has(format.keyAfterStatement.toLowerCase()));

/** The statement is not escaped, so it is what lies between the first `|Stmt=` and the last key that can follow it. */
function parseText(body: string, time: string | undefined): Parsed {
  const fields = new Map<string, string>();
  const opening = /\|(stmt)=/i.exec(body);
  addPairs(opening ? body.slice(0, opening.index) : body, fields);
  if (!opening) {
    const format = auditFormats().find(({ loads }) => loads.some(({ tables }) => fields.has(tables.toLowerCase())));
    return format ? { format, fields, time } : INCOMPLETE;
  }
  const start = opening.index + opening[0].length;
  let format: Format | undefined = markedBy(fields);
  let end = format ? body.length : start - 1;
  for (const candidate of format ? [] : auditFormats()) {
    const at = body.lastIndexOf(`|${candidate.keyAfterStatement}=`);
    if (at > end) [format, end] = [candidate, at];
  }
  if (!format) return INCOMPLETE;
  const statement = body.slice(start, end);
  if (statement.includes("|QueryId=") && statement.includes("|Stmt=")) return RUN_TOGETHER;
  fields.set("stmt", statement);
  const [tail = "", ...further] = body.slice(end).split("\n");
  addPairs(tail, fields);
  return { format, fields, time, stray: further.join("\n").trim() };
}

function parseObject(object: Record<string, unknown>, time: string | undefined): Parsed {
  // With JSON logging for the whole server, the record is the message of an envelope.
  const { message, "@timestamp": stamp } = object;
  if (typeof stamp === "string" && message) {
    return typeof message === "string" ? parseBody(message, stamp) : parseFields(message, stamp);
  }
  return parseFields(object, time);
}

function parseFields(object: object, time: string | undefined): Parsed {
  const fields = new Map<string, string>();
  for (const key in object) {
    const value: unknown = Reflect.get(object, key);
    if (typeof value !== "object") fields.set(key.toLowerCase(), String(value));
  }
  const format = markedBy(fields);
  return format ? { format, fields, time } : INCOMPLETE;
}

function parseBody(body: string, time: string | undefined): Parsed {
  if (body.startsWith("|")) return parseText(body, time);
  if (!body.startsWith("{")) return skipped("Another message of the server");
  let object: Record<string, unknown>;
  try {
    object = JSON.parse(body);
  } catch {
    return INCOMPLETE;
  }
  return parseObject(object, time);
}

/** A line is cut just past the limit, so that a file without line breaks cannot fill the memory. */
async function eachLine(chunks: AsyncIterable<string>, take: (line: string) => void): Promise<void> {
  let rest = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest.length > MAX_RECORD_LENGTH + 1 ? rest : rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) take(line.endsWith("\r") ? line.slice(0, -1) : line);
  }
  if (rest !== "") take(rest);
}

export async function readLogFile(path: string, chunks: AsyncIterable<string>, counter: AuditCounter): Promise<void> {
  let line = 0;
  let open: { body: string; time: string | undefined; line: number; length: number } | undefined;

  function close(): void {
    if (!open) return;
    const parsed = open.length > MAX_RECORD_LENGTH ? TOO_LONG : parseBody(open.body, open.time);
    if ("is" in parsed) counter.reject(parsed, `${path}:${open.line}`);
    else {
      const { format, fields, time, stray } = parsed;
      counter.add(path, { format, names: format.file, fields, time, line: open.line });
      if (stray) {
        const below = open.body.slice(0, open.body.lastIndexOf(stray)).split("\n").length - 1;
        counter.reject(NOT_A_RECORD, `${path}:${open.line + below}`);
      }
    }
    open = undefined;
  }

  await eachLine(chunks, (text) => {
    line++;
    const start = START.exec(text);
    if (start || JSON_START.test(text)) {
      close();
      open = { body: text.slice(start?.[0].length).trimStart(), time: start?.[1], line, length: text.length };
      if (open.body.startsWith("{")) close();
    } else if (open) {
      open.length += text.length + 1;
      if (open.length <= MAX_RECORD_LENGTH) open.body += `\n${text}`;
    } else if (text.trim() !== "") counter.reject(NOT_A_RECORD, `${path}:${line}`);
  });
  close();
}
