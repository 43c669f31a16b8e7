import { codeBlock, escapeMarkdown } from "../../report/markdown-text.ts";
import { repeatCommand, runDateText, stateWarning } from "../../report/run-text.ts";
import type { Table } from "../../report/tables.ts";
import { type Format, joinBlocks, MARKDOWN, TERMINAL } from "../../report/text-format.ts";
import type { ExtractionAnalysis } from "../analyse-extraction.ts";
import { indexTable, isTimed, shardKeyTables, speedTable, strategyTable, workTable } from "./tables.ts";
import {
  conclusion,
  conditions,
  DESCRIPTION,
  extractionTitle,
  notes,
  problems,
  serverTitle,
  superSellerText,
} from "./wording.ts";

const tables = (format: Format, ...all: Table[]): string[] =>
  all.filter(({ rows }) => rows.length > 0).map(format.table);

/** The conclusion first, then the figures behind it. */
function results({ record, targets }: ExtractionAnalysis, format: Format): string[] {
  const superSellers = superSellerText(record);
  return [
    format.paragraph(stateWarning(record) ?? ""),
    ...targets.flatMap((server) => [
      format.heading(`Extraction on ${serverTitle(server.target)}`, 2),
      format.paragraph(conclusion(server, record).join(" ")),
      ...format.list("Problems", problems(server)),
      ...tables(format, ...server.groups.filter(isTimed).map(speedTable), workTable(server)),
      ...format.list("Notes", [conditions(server, record), ...notes(server, record)]),
    ]),
    superSellers && format.heading("Shard keys", 2),
    format.paragraph(superSellers),
    ...tables(format, ...shardKeyTables(record), indexTable(record)),
  ];
}

export const terminalExtraction = (analysis: ExtractionAnalysis): string => joinBlocks(results(analysis, TERMINAL));

export function markdownExtraction(analysis: ExtractionAnalysis): string {
  const { record } = analysis;
  return joinBlocks([
    MARKDOWN.heading(extractionTitle(record), 1),
    DESCRIPTION,
    ...results(analysis, MARKDOWN),
    MARKDOWN.heading("About this run", 2),
    ...tables(MARKDOWN, strategyTable(record)),
    record.targets.map(({ id, ddl }) => `- [DDL on ${escapeMarkdown(id)}](${ddl})`).join("\n"),
    codeBlock(repeatCommand(record), "sh"),
    escapeMarkdown(runDateText(record)),
  ]);
}
