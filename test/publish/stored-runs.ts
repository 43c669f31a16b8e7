import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { readRecord } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

const onQuery = (call) => {
  call.ms = { a: 200, b: 100, c: 400 }[call.layout];
};
const { folder: original } = await runOnFake(fakeEngine({ onQuery }), fakeScenario(3));
let copies = 0;

/** A run in which a takes 200 ms, b 100 and c 400, with its record edited. */
export function storedRun(edit = () => {}, folder = join(tempFolder(), "my-run-folder")) {
  cpSync(original, folder, { recursive: true });
  const record = readRecord(folder);
  record.startedAt = new Date(Date.UTC(2026, 0, ++copies)).toISOString();
  record.hardware = { cpu: "Test CPU", cores: 2, memoryBytes: 8e9, os: "Linux x64", node: "20.19.0" };
  Object.assign(record.targets[0], { version: "1.0", memoryBytes: null, topology: "one process" });
  renameTarget(record, "duckdb");
  edit(record, folder);
  writeFileSync(join(folder, "run.json"), JSON.stringify(record));
  return folder;
}

export function renameTarget(record, id) {
  record.targets[0].id = id;
  for (const each of [...record.variants, ...record.cells]) each.target = id;
}

export function renameLayout(record, from, to) {
  for (const each of [...record.scenario.layouts, ...record.variants]) if (each.name === from) each.name = to;
  for (const cell of record.cells) if (cell.variant === from) cell.variant = to;
}

export function addVersion(record, version) {
  const id = `duckdb@${version}`;
  record.targets.push({ ...record.targets[0], id, version });
  record.variants.push(...record.variants.slice(0, 3).map((variant) => ({ ...variant, target: id })));
  record.cells.push(...structuredClone(record.cells.slice(0, 3)).map((cell) => ({ ...cell, target: id })));
}

export const onVersion = (version, edit = () => {}) =>
  storedRun((record) => {
    record.targets[0].version = version;
    edit(record);
  });

export const readSite = (folder) =>
  Object.fromEntries(filesUnder(folder).map((file) => [relative(folder, file), readFileSync(file, "utf8")]));
