import { join } from "node:path";
import { readDdl } from "../../src/engines/ddl/read-ddl.ts";
import { recordedRun } from "../support/recorded-run.ts";
import { SqlError } from "./mysql-server.ts";

/** Runs on the real engines. The image of test/docker/stand-in-image.ts needs each of these folders. */
const RETURN_RATE = "../../results/return-rate-two-engines";
const RUNS = {
  starrocks: [RETURN_RATE, "../engines/starrocks/recorded/runs/contract"],
  doris: [RETURN_RATE, ...["contract", "what-if", "advice"].map((name) => `../engines/doris/recorded/runs/${name}`)],
};

/** A profile before its BEs have all reported. Doris does not say so: the last fragment is only empty. */
const INTERIM = {
  starrocks: (text) => text.replace("Query State: Finished", "Query State: Running"),
  doris: (text) => text.replace(/^(.*\n {4}Fragment \d+:\n).*(\nAppendix:)/s, "$1$2"),
};

/** A query with other constants gets the same recording. */
const normalized = (sql) => sql.replace(/\d+/g, "?").replace(/\s+/g, " ").trim();
const statementOf = (profile) => /^( +- )Sql Statement: (.*?)\n\1/ms.exec(profile)[2];

/** What a plan depends on in a table's `CREATE TABLE`, whether we wrote it or the FE printed it. */
function layoutOf(definition) {
  const [{ hash, partitioning, colocate }] = readDdl(definition, "A definition");
  return [hash, partitioning?.listed, colocate !== undefined].join();
}

const recordings = {};

/** The real engine's plan and profile for this query on tables that are laid out like these. Nothing is made up. */
export function findRecording(catalog, database, sql) {
  const engine = catalog.engine.name;
  recordings[engine] ??= RUNS[engine].flatMap((folder) => recordedRun(join(import.meta.dirname, folder), engine));
  const { tables } = catalog.database(database);
  const sameLayout = ({ name, definition }) =>
    tables.has(`${name}__stored`) && layoutOf(tables.get(`${name}__stored`).definition) === layoutOf(definition);
  const found = recordings[engine].find(
    (each) => normalized(statementOf(each.profile)) === normalized(sql) && each.tables.every(sameLayout),
  );
  if (!found) throw new SqlError(`The stand-in has no recording of this query on this layout: ${sql.slice(0, 80)}`);
  return found;
}

/** With a user and a host in place of those that were scrubbed from it. Doris' BEs then differ by their ports. */
export function replayProfile({ profile }, { engine, user, host, whole }) {
  const text = profile
    .replace("<user>", user)
    .replace(
      /(hostname:192\.0\.2\.(\d+), port:)(\d+)/g,
      (_, start, node, port) => start + (Number(port) + Number(node)),
    )
    .replace(/192\.0\.2\.\d+/g, host);
  return whole ? text : INTERIM[engine](text);
}
