import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../common/digest.ts";
import { InputError, messageOf } from "../common/errors.ts";
import { parseBoundedJson } from "../common/json.ts";
import { checkNewFolder, writeNewFile, writeWhole } from "../common/output.ts";
import { readBytes, readTextFile } from "../common/text-file.ts";
import type { Evidence } from "../engines/engine.ts";
import { findInconsistency } from "./consistency.ts";
import { type ExtractionRecord, extractionSchema } from "./extraction.ts";
import { FORMAT_VERSION, type Measurement } from "./measurement.ts";
import { type CellRecord, type RunRecord, recordSchema } from "./record.ts";
import { type SweepRecord, sweepSchema } from "./sweep.ts";

export const RECORD_FILE = "run.json";
export const MAX_RECORD_BYTES = 500_000_000;

export type AnyRecord = RunRecord | ExtractionRecord;

export const isExtraction = (record: AnyRecord): record is ExtractionRecord => "kind" in record;

export const isSweep = (record: AnyRecord | SweepRecord): record is SweepRecord => "points" in record;

/** Where a run keeps what it learns, as it learns it. */
export interface RunStore {
  write(file: string, text: string): void;
  save(record: Measurement): void;
  read(file: string): string | undefined;
}

/** A user's name for something as one safe file name. A name that had to change gets a digest, so none collide. */
export function fileName(name: string): string {
  const safe = name.replace(/[^\w.-]|^\./g, "_").slice(0, 60);
  return safe === name ? name : `${safe}-${digest(name).slice(0, 6)}`;
}

export class RunFolder implements RunStore {
  readonly path: string;

  private constructor(path: string) {
    this.path = path;
  }

  /** Refuses a folder that holds anything: a run is never overwritten. */
  static create(path: string): RunFolder {
    checkNewFolder(path);
    writeNewFile(join(path, RECORD_FILE), "");
    return new RunFolder(path);
  }

  /** Takes the folder, or its `run.json`. */
  static open(path: string): RunFolder {
    const folder = basename(path) === RECORD_FILE ? dirname(path) : path;
    if (!existsSync(join(folder, RECORD_FILE))) {
      const cause = existsSync(folder) ? `holds no ${RECORD_FILE}` : "does not exist";
      throw new InputError(`${path} ${cause}. Give the folder that a run wrote.`);
    }
    return new RunFolder(folder);
  }

  /** The folder of a sweep's point, which may not exist yet. */
  inner(name: string): RunFolder {
    return new RunFolder(join(this.path, name));
  }

  get hasRecord(): boolean {
    return existsSync(join(this.path, RECORD_FILE));
  }

  write(file: string, text: string): void {
    writeWhole(join(this.path, file), text);
  }

  /** Answers are rows of the user's data, which others on this machine may have no right to read. */
  keepAnswersPrivate(): void {
    mkdirSync(join(this.path, "answers"), { recursive: true, mode: 0o700 });
  }

  save(record: Measurement | SweepRecord): void {
    this.write(RECORD_FILE, `${JSON.stringify(record, null, 1)}\n`);
  }

  /** The record of a run of layouts. */
  readRecord(): RunRecord {
    const record = this.readAnyRecord();
    if (isExtraction(record)) throw new InputError(`${this.path} is a run of extract. Give a run of layouts.`);
    return record;
  }

  /** The record of one run, of any kind. */
  readAnyRecord(): AnyRecord {
    const record = this.readRunOrSweep();
    if (!isSweep(record)) return record;
    const example = join(this.path, record.points[0]?.folder ?? "");
    throw new InputError(
      `${this.path} holds a run for each of several sizes or link rates. Give one of its runs, such as ${example}.`,
    );
  }

  readRunOrSweep(): AnyRecord | SweepRecord {
    const path = join(this.path, RECORD_FILE);
    const text = readTextFile(path, MAX_RECORD_BYTES);
    const damaged = (cause: string) =>
      new InputError(`${path} is damaged or is no run record (${cause}). Restore it from a copy.`);
    let value: { formatVersion?: unknown; kind?: unknown } | null;
    try {
      value = parseBoundedJson(text) as typeof value;
    } catch (error) {
      throw damaged(messageOf(error));
    }
    if (Number(value?.formatVersion) > FORMAT_VERSION) {
      throw new InputError(
        `${path} has format ${value?.formatVersion}, and this layoutbench reads up to ${FORMAT_VERSION}. Upgrade layoutbench.`,
      );
    }
    const runSchema = value?.kind === "extraction" ? extractionSchema : recordSchema;
    const { data, error } = (value?.kind === "sweep" ? sweepSchema : runSchema).safeParse(value);
    if (!data) throw damaged(`at ${error.issues[0]?.path.join(".") || "the top"}`);
    const odd = isSweep(data) ? undefined : findInconsistency(data);
    if (odd) throw damaged(`at ${odd}`);
    return data;
  }

  /** Undefined for a file that the record names and that is gone. */
  read(file: string): string | undefined {
    return existsSync(join(this.path, file))
      ? readBytes(join(this.path, file), MAX_RECORD_BYTES).toString()
      : undefined;
  }

  readEvidence(cell: CellRecord): Evidence {
    const files = Object.entries(cell.evidence).map(([name, file]) => [name, this.read(file)]);
    return Object.fromEntries(files.filter(([, text]) => text !== undefined));
  }
}
