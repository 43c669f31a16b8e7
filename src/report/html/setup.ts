import type { TargetAnalysis } from "../../analysis/analyse-run.ts";
import { formatBytes, formatCount } from "../../common/format.ts";
import type { Measurement } from "../../record/measurement.ts";
import type { RunRecord } from "../../record/record.ts";
import type { Query } from "../../scenario/scenario.ts";
import { orUnknown } from "../figures.ts";
import { hardwareText, repeatCommand, runDateText, sentStatements } from "../run-text.ts";
import { tabulate } from "../tables.ts";
import { code, folded, remark, titled } from "./blocks.ts";
import { type Content, html, htmlList, htmlTable } from "./markup.ts";

/** Gives a file of the run folder, or undefined if it is gone. */
export type ReadFile = (file: string) => string | undefined;

export function storedCode(file: string, read: ReadFile): Content {
  const text = read(file);
  return text === undefined ? remark(`The run folder has no ${file}.`) : code(text);
}

export function settingsTable(title: string, settings: [name: string, value: string][]): Content {
  return htmlTable(
    tabulate(title, settings, [
      { heading: "Setting", text: ([name]) => name },
      { heading: "Value", text: ([, value]) => value },
    ]),
  );
}

/** Each layout's statements and settings. A setting that all layouts share is listed once. */
export function layoutSetup({ layouts }: TargetAnalysis, { scenario }: RunRecord, read: ReadFile): Content {
  const loaded = layouts.filter(({ variant }) => variant.tables);
  const isShared = ([name, value]: [string, string]) => loaded.every(({ variant }) => variant.settings[name] === value);
  const shared = Object.entries(loaded[0]?.variant.settings ?? {}).filter(isShared);
  return [
    layouts.map(({ name, variant }) => {
      const description = scenario.layouts.find((layout) => layout.name === name)?.description;
      const own = Object.entries(variant.settings).filter((setting) => !isShared(setting));
      return folded(
        description ? `${name}: ${description}` : name,
        storedCode(variant.ddl, read),
        settingsTable("Its own settings, as read back", own),
      );
    }),
    folded("Settings of every layout, as read back", settingsTable("", shared)),
  ];
}

function queryBlock({ name, description, sql, parameters, variants }: Query, record: RunRecord): Content {
  return folded(
    description ? `${name}: ${description}` : name,
    code(sql),
    htmlList(Object.entries(parameters).map(([parameter, value]) => `${parameter} = ${JSON.stringify(value)}`)),
    variants.map(({ engine, layout, sql }) => [
      remark(`In its place for ${[engine, layout].filter(Boolean).join(" and ")}:`),
      code(sql),
    ]),
    sentStatements(record, name).map(({ caption, sql }) => [remark(caption), code(sql)]),
  );
}

/** Where and when a run was made, and with `details` how to repeat it. */
export function provenance(record: Measurement, details: boolean): Content {
  return html`${titled("Hardware", html`<p>layoutbench ran on ${hardwareText(record.hardware)}.</p>`)}
${details && titled("Repeat this run", code(repeatCommand(record)))}
${remark(runDateText(record))}`;
}

export function runSetup(record: RunRecord, details: boolean): Content {
  const { scenario, dataset } = record;
  const tables = tabulate("", dataset.tables, [
    { heading: "Table", text: ({ name }) => name },
    { heading: "Rows", numeric: true, text: ({ rows }) => formatCount(rows) },
    { heading: "Source size", numeric: true, text: ({ bytes }) => orUnknown(bytes, formatBytes) },
  ]);
  return html`<section id="run"><h2>About this run</h2>
${
  details &&
  titled(
    "SQL",
    scenario.queries.map((query) => queryBlock(query, record)),
  )
}
${titled("Data", html`<p>${dataset.description}.</p>`, htmlTable(tables))}
${provenance(record, details)}</section>`;
}
