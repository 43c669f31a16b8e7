import type { RunAnalysis } from "../analysis/analyse-run.ts";
import { conclusion } from "./conclusion.ts";
import { bucketTable, concurrencyTable } from "./layout-tables.ts";
import { matrixConclusion, matrixNotes, matrixTables } from "./matrix.ts";
import { conditions, problems, runNotes, targetNotes, whyNot } from "./notes.ts";
import { layoutTable, queryTable } from "./query-tables.ts";
import { stateWarning, targetTitle } from "./run-text.ts";
import { bullets, paragraph, terminalTable } from "./terminal.ts";

/** The conclusion first, then the figures behind it. */
export function terminalReport(analysis: RunAnalysis): string {
  const { record } = analysis;
  const warning = stateWarning(record);
  const sections = analysis.targets.flatMap((target) => [
    paragraph(`${record.scenario.name} on ${targetTitle(target.target)}\n${conclusion(target).join(" ")}`),
    ...bullets("Problems", problems(target)),
    ...[layoutTable(target), ...record.tasks.map(({ name }) => queryTable(target, name))].map(terminalTable),
    ...[concurrencyTable(target, record), bucketTable(target, record)]
      .filter(({ rows }) => rows.length > 0)
      .map(terminalTable),
    ...bullets("Why buckets went unused", whyNot(target)),
    ...bullets("Notes", [conditions(record, target), ...targetNotes(target, record), ...runNotes(analysis)]),
  ]);
  const across = matrixConclusion(analysis).join(" ");
  const matrix = across
    ? [paragraph(across), ...matrixTables(analysis).map(terminalTable), ...bullets("Notes", matrixNotes(analysis))]
    : [];
  return `${[...(warning ? [paragraph(warning)] : []), ...matrix, ...sections].join("\n\n")}\n`;
}
