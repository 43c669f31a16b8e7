import { resolve } from "node:path";
import type { RunAnalysis } from "../analysis/analyse-run.ts";
import { digest } from "../common/digest.ts";
import type { Scrub } from "../common/scrub.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import type { AnyRecord, RunFolder } from "../record/run-folder.ts";
import { figuresOnly } from "../report/html/figures-only.ts";
import { htmlReport } from "../report/html/html-report.ts";
import { analyseFolder } from "../report/write-reports.ts";
import { publicText } from "./private-text.ts";

/** A run with nothing private left in `analysis` or in its report. Pages are made from these alone. */
export interface PublicRun {
  /** Its folder on the site, which owes nothing to the name of the run's own. */
  id: string;
  analysis: RunAnalysis;
  /** False when it is published as figures only. */
  details: boolean;
  report(): Promise<string>;
  scrub: Scrub;
  /** Whether the scenario or the command line changed a setting of the engine. */
  tuned: boolean;
  /** Never shown: equal for queries, layouts and targets that are the same, in the order of the record. */
  identity: { queries: string[]; layouts: string[]; targets: string[] };
}

/** Fields that hold one of our own codes, or a file to be read, which a user named `ok` must not change. */
const CODES = new Set(
  "state status verdict outcome cause kind strategy distribution phase reference ddl answer evidence".split(" "),
);
/** Objects whose keys are the user's or the engine's words. */
const OPEN_KEYS = new Set(["settings", "defaults", "parameters"]);

export function scrubAll(value: unknown, scrub: Scrub, openKeys = false): unknown {
  if (typeof value === "string") return scrub(value);
  if (Array.isArray(value)) return value.map((each) => scrubAll(each, scrub));
  if (typeof value !== "object" || value === null || value instanceof Map) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => {
      if (openKeys) return [scrub(key), scrubAll(each, scrub, true)];
      return [key, CODES.has(key) ? each : scrubAll(each, scrub, OPEN_KEYS.has(key))];
    }),
  );
}

/** Names tie the parts of a run together, so two that scrub to the same text are numbered. */
function keepingNamesApart({ scenario, targets }: RunRecord, scrub: Scrub): Scrub {
  const names = [...scenario.layouts, ...scenario.queries].map(({ name }) => name).concat(targets.map(({ id }) => id));
  const known = new Map<string, string>();
  for (const name of new Set(names)) {
    const clean = scrub(name);
    known.set(name, [...known.values()].includes(clean) ? `${clean} (${known.size + 1})` : clean);
  }
  return (text) => {
    if (!known.has(text)) known.set(text, scrub(text));
    return known.get(text) ?? "";
  };
}

function identityOf({ scenario, dataset, hardware, targets }: RunRecord): PublicRun["identity"] {
  const machine = [hardware.cpu, hardware.cores, hardware.memoryBytes, hardware.os];
  return {
    queries: scenario.queries.map(({ sql, parameters, variants }) => digest([sql, parameters, variants])),
    layouts: scenario.layouts.map(({ tables, settings }) => digest([tables, settings])),
    targets: targets.map(({ engine, topology, nodes, settings }) =>
      digest([dataset.fingerprint, machine, engine, topology, nodes, settings]),
    ),
  };
}

function isTuned({ scenario, targets }: RunRecord): boolean {
  return targets
    .flatMap(({ engine, settings }) => [settings, ...scenario.layouts.map((layout) => layout.settings[engine] ?? {})])
    .some((settings) => Object.keys(settings).length > 0);
}

export const scrubberFor = (folder: RunFolder, record: AnyRecord, privateText: ReadonlyMap<string, string>): Scrub =>
  publicText(record, new Map([...privateText, [resolve(folder.path), "<run>"]]));

export const publicReader = (folder: RunFolder, scrub: Scrub) => (file: string) =>
  scrub(folder.read(file) ?? "-- The run no longer holds this file.");

export const measuredDigest = ({ startedAt, targets, cells }: Measurement): string =>
  digest([startedAt, targets.map(({ version }) => version), cells.map(({ status, samples }) => [status, samples])]);

/** The run is judged first and cleaned after, so that cleaning can change no figure. */
export function publicRun(
  folder: RunFolder,
  options: { details?: boolean; privateText: ReadonlyMap<string, string> },
): PublicRun {
  const stored = analyseFolder(folder);
  const { record } = stored;
  const details = record.dataset.synthetic || options.details === true;
  const scrub = scrubberFor(folder, record, options.privateText);
  const clean = scrubAll(stored, keepingNamesApart(record, scrub)) as RunAnalysis;
  const words = clean.record.scenario.name.toLowerCase().match(/[a-z\d]+/g) ?? ["run"];
  const read = publicReader(folder, scrub);
  return {
    id: `${words.join("-").slice(0, 40)}-${measuredDigest(record)}`,
    analysis: details ? clean : figuresOnly(clean),
    details,
    report: () => htmlReport(clean, { read, details }),
    scrub,
    tuned: isTuned(record),
    identity: identityOf(record),
  };
}
