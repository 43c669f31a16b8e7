import { join } from "node:path";
import { analyseRun } from "../../src/analysis/analyse-run.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import { figuresOnly } from "../../src/report/figures-only.ts";
import { renderHtml } from "../../src/report/html/render.ts";
import { runDocument } from "../../src/report/run/run-document.ts";

const published = RunFolder.open(join(import.meta.dirname, "../../results/return-rate-scale-10"));

/** The published Spark run, after `edit` has changed its record. */
export function publishedAnalysis(edit = () => {}) {
  const record = published.readRecord();
  edit(record);
  return analyseRun(record, (cell) => published.readEvidence(cell));
}

export const pageOf = (analysis, details = true) =>
  renderHtml(
    runDocument(details ? analysis : figuresOnly(analysis), { read: (file) => published.read(file), details }),
  );

export function renameLayout(record, from, to) {
  for (const each of [...record.scenario.layouts, ...record.variants]) if (each.name === from) each.name = to;
  for (const cell of record.cells) if (cell.variant === from) cell.variant = to;
}

/** Adds copies of the `bucketed` layout, each a little slower than the last. */
export function growTo(record, layouts) {
  const copies = (items, key, name) =>
    items.filter((item) => item[key] === "bucketed").map((item) => ({ ...item, [key]: name }));
  for (let count = record.variants.length; count < layouts; count++) {
    const name = `copy-${count}`;
    const slowed = (samples) => samples.map(({ round, ms }) => ({ round, ms: ms * (1 + count / 50) }));
    record.scenario.layouts.push(...copies(record.scenario.layouts, "name", name));
    record.variants.push(...copies(record.variants, "name", name).map((each) => ({ ...each, physical: name })));
    record.cells.push(
      ...copies(record.cells, "variant", name).map((each) => ({ ...each, samples: slowed(each.samples) })),
    );
  }
}
