import { createReadStream, statSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { gunzipSync } from "node:zlib";
import type { Command } from "commander";
import { InputError, messageOf } from "../common/errors.ts";
import { formatBytes, formatList } from "../common/format.ts";
import type { Engine } from "../engines/engine.ts";
import { EVIDENCE_LIMITS } from "../engines/evidence-limits.ts";
import { type Context, printResult } from "./context.ts";
import { command } from "./options.ts";

const MAX_BYTES = EVIDENCE_LIMITS.bytes;
const TOO_BIG = `it is over the limit of ${formatBytes(MAX_BYTES)}, compressed or not. Give one query's plan or profile`;
const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path",
  EISDIR: "it is a folder. Name a file in it",
  ERR_BUFFER_TOO_LARGE: TOO_BIG,
  Z_BUF_ERROR: "its gzip data is cut short. Copy it again",
  Z_DATA_ERROR: "its gzip data is damaged. Copy it again",
};

async function readSaved(path: string, label: string, signal: AbortSignal): Promise<string> {
  try {
    const stats = path === "-" ? undefined : statSync(path);
    if (stats && !stats.isFile() && !stats.isDirectory()) {
      throw new Error("it is a pipe or a device. Give - and send the text to standard input");
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of addAbortSignal(signal, path === "-" ? process.stdin : createReadStream(path))) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(TOO_BIG);
      chunks.push(chunk);
    }
    const bytes = Buffer.concat(chunks);
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    return new TextDecoder().decode(isGzip ? gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) : bytes);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new InputError(`Cannot read ${label}: ${cause}.`);
  }
}

function recognise(engines: readonly Engine[], text: string, label: string) {
  try {
    for (const engine of engines) {
      const inspection = engine.inspect?.(text);
      if (inspection) return { engine, inspection };
    }
    return undefined;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`Cannot inspect ${label}. ${error.message}`) : error;
  }
}

async function inspectAction(context: Context, path: string, options: { engine?: string; json?: boolean }) {
  const { parseEngine } = await import("../engines/choose-engine.ts");
  const { ENGINES } = await import("../engines/registry.ts");
  const { inspectionSummary, inspectionText } = await import("../report/inspection.ts");
  const readers = ENGINES.filter(({ inspect }) => inspect);
  const names = formatList(
    readers.map(({ name }) => name),
    "disjunction",
  );
  const named = options.engine === undefined ? undefined : parseEngine(options.engine).engine;
  if (named && !named.inspect) throw new InputError(`inspect reads the output of ${names}, not of ${named.name}.`);

  const label = path === "-" ? "standard input" : path;
  const text = await readSaved(path, label, context.signal);
  if (text.trim() === "") throw new InputError(`Cannot inspect ${label}: it is empty. Save the plan or profile again.`);
  const found = recognise(named ? [named, ...readers] : readers, text, label);
  if (!found) {
    throw new InputError(
      `Found no plan or profile of ${named?.name ?? names} in ${label}. Give the output of EXPLAIN (not EXPLAIN LOGICAL) or a query profile, from its first line, as UTF-8 text.`,
    );
  }
  const { engine, inspection } = found;
  if (named && engine !== named) {
    throw new InputError(
      `The ${inspection.kind} in ${label} is from ${engine.name}, not ${named.name}. Use --engine ${engine.name}, or leave --engine out.`,
    );
  }
  printResult(context, options, inspectionSummary(engine.name, inspection), () =>
    inspectionText(engine.name, inspection),
  );
}

export function inspectCommand(context: Context): Command {
  return command("inspect", "explain a saved plan or profile", "profile.txt --engine starrocks")
    .argument("<FILE>", "the output of EXPLAIN or a query profile, plain or gzipped; - for standard input")
    .option("--engine <NAME>", "the engine that wrote it (default: detected from the text)")
    .action((path, options) => inspectAction(context, path, options));
}
