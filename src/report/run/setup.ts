import type { TargetAnalysis } from "../../analysis/analyse-run.ts";
import { formatBytes, formatCount } from "../../common/format.ts";
import type { Measurement } from "../../record/measurement.ts";
import type { RunRecord } from "../../record/record.ts";
import { parameterText } from "../../scenario/parameters.ts";
import type { Query } from "../../scenario/scenario.ts";
import { type Block, type Content, code, folded, list, remark, section, table, text } from "../document.ts";
import { orUnknown } from "../figures.ts";
import { hardwareText, repeatCommand, runDateText, sentStatements } from "../run-text.ts";
import { tabulate } from "../tables.ts";

/** Gives a file of the run folder, or undefined if it is gone. */
export type ReadFile = (file: string) => string | undefined;

export function storedSql(file: string, read: ReadFile): Block {
  const sql = read(file);
  return sql === undefined ? remark(`The run folder has no ${file}.`) : code(sql, "sql", file);
}

export function settingsTable(title: string, settings: [name: string, value: string][]): Block {
  return table(
    tabulate(title, settings, [
      { heading: "Setting", text: ([name]) => name },
      { heading: "Value", text: ([, value]) => value },
    ]),
  );
}

/** Each layout's statements and settings. A setting that all layouts share is listed once. */
export function layoutSetup({ layouts }: TargetAnalysis, read: ReadFile): Content {
  const loaded = layouts.filter(({ variant }) => variant.tables);
  const isShared = ([name, value]: [string, string]) => loaded.every(({ variant }) => variant.settings[name] === value);
  const shared = Object.entries(loaded[0]?.variant.settings ?? {}).filter(isShared);
  return [
    layouts.map(({ name, variant }) => {
      const own = Object.entries(variant.settings).filter((setting) => !isShared(setting));
      return folded(name, storedSql(variant.ddl, read), settingsTable("Its own settings, as read back", own));
    }),
    folded("Settings of every layout, as read back", settingsTable("", shared)),
  ];
}

function querySql({ name, sql, parameters, variants }: Query, record: RunRecord): Block {
  return folded(
    name,
    code(sql, "sql"),
    list(Object.entries(parameters).map(parameterText)),
    variants.map(({ engine, layout, sql }) => [
      remark(`The SQL used instead for ${[engine, layout].filter(Boolean).join(" and ")}:`),
      code(sql, "sql"),
    ]),
    sentStatements(record, name).map(({ caption, sql }) => [remark(caption), code(sql, "sql")]),
  );
}

/** Ends the report of any kind of run: `content`, then where and when it was made, and with `details` how to repeat it. */
export function aboutRun(record: Measurement, details: boolean, ...content: Content[]): Block {
  return section(
    { title: "About this run", id: "run", detail: true },
    content,
    section("Hardware", text(`layoutbench ran on ${hardwareText(record.hardware)}.`)),
    details && section("Repeat this run", code(repeatCommand(record), "sh")),
    remark(runDateText(record)),
  );
}

export function runSetup(record: RunRecord, details: boolean): Block {
  const { scenario, dataset } = record;
  const queries = scenario.queries.map((query) => querySql(query, record));
  const tables = tabulate("", dataset.tables, [
    { heading: "Table", text: ({ name }) => name },
    { heading: "Rows", numeric: true, text: ({ rows }) => formatCount(rows) },
    { heading: "Source size", numeric: true, text: ({ bytes }) => orUnknown(bytes, formatBytes) },
  ]);
  return aboutRun(
    record,
    details,
    details && section("SQL", queries),
    section("Data", text(`${dataset.description}.`), table(tables)),
  );
}
