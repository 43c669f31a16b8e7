import type { RunAnalysis, TargetAnalysis } from "../analysis/analyse-run.ts";
import type { RunRecord } from "../record/record.ts";
import type { Query } from "../scenario/scenario.ts";
import { conclusion } from "./conclusion.ts";
import { bucketTable, concurrencyTable } from "./layout-tables.ts";
import { codeBlock, escapeMarkdown, markdownList, markdownTable } from "./markdown-text.ts";
import { matrixConclusion, matrixNotes, matrixTables } from "./matrix.ts";
import { conditions, problems, runNotes, targetNotes, whyNot } from "./notes.ts";
import { layoutTable, queryTable, stageTable, workTable } from "./query-tables.ts";
import { repeatCommand, runDateText, sentStatements, stateWarning, targetTitle } from "./run-text.ts";
import type { Table } from "./tables.ts";
import { joinBlocks } from "./text-format.ts";

const section = (level: number, title: string, ...blocks: string[]): string[] =>
  blocks.some(Boolean) ? [`${"#".repeat(level)} ${escapeMarkdown(title)}`, ...blocks.filter(Boolean)] : [];

const tableSection = (table: Table): string[] =>
  section(3, table.title, table.rows.length > 0 ? markdownTable(table) : "");

function targetSection(analysis: RunAnalysis, target: TargetAnalysis): string[] {
  const { record } = analysis;
  return [
    ...section(
      2,
      targetTitle(target.target),
      escapeMarkdown(conclusion(target).join(" ")),
      escapeMarkdown(conditions(record, target)),
    ),
    ...section(3, "Problems", markdownList(problems(target))),
    ...[layoutTable(target), ...record.tasks.map(({ name }) => queryTable(target, name))].flatMap(tableSection),
    ...[concurrencyTable(target, record), bucketTable(target, record)].flatMap(tableSection),
    ...section(3, "Why buckets went unused", markdownList(whyNot(target))),
    ...section(3, "Notes", markdownList([...targetNotes(target, record), ...runNotes(analysis)])),
    ...[workTable(target), stageTable(target)].flatMap(tableSection),
    ...section(
      3,
      "DDL",
      target.layouts.map(({ name, variant }) => `- [${escapeMarkdown(name)}](${variant.ddl})`).join("\n"),
    ),
  ];
}

function querySection({ name, description, sql, parameters }: Query, record: RunRecord): string[] {
  const values = Object.entries(parameters).map(([parameter, value]) => `${parameter} = ${JSON.stringify(value)}`);
  const sent = sentStatements(record, name).flatMap((each) => [
    escapeMarkdown(each.caption),
    codeBlock(each.sql, "sql"),
  ]);
  return section(3, name, escapeMarkdown(description), codeBlock(sql, "sql"), markdownList(values), ...sent);
}

export function markdownReport(analysis: RunAnalysis): string {
  const { record } = analysis;
  const { scenario } = record;
  const layouts = scenario.layouts
    .filter(({ description }) => description)
    .map(({ name, description }) => `${name}: ${description}`);
  return joinBlocks([
    `# ${escapeMarkdown(scenario.name)}`,
    escapeMarkdown(stateWarning(record) ?? ""),
    escapeMarkdown(scenario.description),
    ...section(
      2,
      "Across engines",
      escapeMarkdown(matrixConclusion(analysis).join(" ")),
      markdownList(matrixNotes(analysis)),
      ...matrixTables(analysis).flatMap(tableSection),
    ),
    ...analysis.targets.flatMap((target) => targetSection(analysis, target)),
    ...section(2, "Layouts", markdownList(layouts)),
    ...section(2, "Queries", ...scenario.queries.flatMap((query) => querySection(query, record))),
    ...section(2, "Repeat this run", codeBlock(repeatCommand(record), "sh"), escapeMarkdown(runDateText(record))),
  ]);
}
