import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** A file that is stored as it is, or gzipped under its name and `.gz`. */
export const readRecorded = (path) =>
  (existsSync(path) ? readFileSync(path) : gunzipSync(readFileSync(`${path}.gz`))).toString();

/** Each query on each layout of one engine in a run that layoutbench stored, unless its evidence was left out. */
export function recordedRun(folder, engine) {
  const read = (file) => readRecorded(join(folder, file));
  const { scenario, variants, cells } = JSON.parse(read("run.json"));
  const own = (entries) => entries.filter(({ target }) => target === engine);
  return own(cells)
    .filter(({ evidence }) => evidence["profile.txt"] && existsSync(join(folder, evidence["plan.txt"])))
    .map(({ task, variant, evidence, interfaceBytes }) => {
      const queried = scenario.queries.find(({ name }) => name === task).tables;
      return {
        query: task,
        layout: variant,
        tables: own(variants)
          .find(({ name }) => name === variant)
          .tables.filter(({ name }) => queried.includes(name)),
        plan: read(evidence["plan.txt"]),
        profile: read(evidence["profile.txt"]),
        interfaceBytes,
      };
    });
}
