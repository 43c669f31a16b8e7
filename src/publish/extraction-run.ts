import { analyseExtraction, type ServerAnalysis } from "../extract/analyse-extraction.ts";
import { DEFAULT_DATA } from "../extract/data/spec.ts";
import { extractionDocument } from "../extract/report/document.ts";
import { extractionRows } from "../extract/report/rows.ts";
import { isTimed, OVERVIEW_LEGEND, overviewTable } from "../extract/report/tables.ts";
import {
  caveats,
  conclusion,
  conditions,
  extractionTitle,
  notes,
  problems,
  serverName,
  serverTitle,
} from "../extract/report/wording.ts";
import type { ExtractionRecord } from "../record/extraction.ts";
import type { RunFolder } from "../record/run-folder.ts";
import { dayOf, hardwareText, stateWarning } from "../report/run-text.ts";
import { facetsOf } from "./filters.ts";
import {
  measuredDigest,
  type PublicOptions,
  type PublicRun,
  publicReader,
  type Summary,
  scrubAll,
  scrubberFor,
} from "./public-run.ts";

/** The data of `extract` is generated, so its details are always published. */
export function publicExtraction(
  folder: RunFolder,
  stored: ExtractionRecord,
  { privateText }: PublicOptions,
): PublicRun {
  const scrub = scrubberFor(folder, stored, privateText);
  const clean = <Value>(value: Value) => scrubAll(value, scrub) as Value;
  // Only a server's words and the command can be private: the names that tie the record together are ours.
  const analysis = analyseExtraction({
    ...stored,
    command: clean(stored.command),
    failure: clean(stored.failure),
    targets: stored.targets.map((target) => ({ ...clean(target), id: target.id })),
    cells: stored.cells.map((cell) => ({ ...cell, reason: clean(cell.reason) })),
  });
  const { record, targets } = analysis;
  const run = {
    id: `extract-${measuredDigest(stored)}`,
    scenario: "extract",
    scale: record.data.rows / DEFAULT_DATA.rows,
  };

  const summaryOf = (server: ServerAnalysis): Summary => ({
    title: `${extractionTitle(record)} on ${serverName(server.target)}`,
    subtitle: dayOf(record),
    conclusion: [stateWarning(record) ?? [], conclusion(server, record)].flat().join(" "),
    table: overviewTable(server, record),
    footnote: [
      ...(server.groups.some(isTimed) ? [OVERVIEW_LEGEND] : []),
      `${serverTitle(server.target)}.`,
      conditions(server, record),
      ...caveats(server, record),
    ],
    notes: [...problems(server), ...notes(server, record)],
    facets: [facetsOf(run, server.target)],
  });
  const rowsOf = (server: ServerAnalysis) =>
    extractionRows({ record, targets: [server] }).map((row) => ({
      ...row,
      run: run.id,
      run_state: record.state,
      topology: server.target.topology,
      hardware: hardwareText(record.hardware),
      caveats: caveats(server, record).join(" "),
    }));
  return {
    ...run,
    record,
    details: true,
    scrub,
    summaries: () => targets.map(summaryOf),
    report: () => extractionDocument(analysis, publicReader(folder, scrub)),
    csv: { file: "extraction.csv", title: "Extraction results as CSV", rows: () => targets.flatMap(rowsOf) },
  };
}
