import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { schemeOf } from "./connecting/url.ts";
import { doris } from "./doris/doris-engine.ts";
import { duckdb } from "./duckdb/duckdb-engine.ts";
import type { Engine } from "./engine.ts";
import { dbms as mariadbDbms } from "./mariadb/dbms.ts";
import { postgres } from "./postgres/postgres-engine.ts";
import { dbms as postgresDbms } from "./postgres/server/dbms.ts";
import { type RowStore, rowStoreOf } from "./row-store.ts";
import { spark } from "./spark/spark-engine.ts";
import { starrocks } from "./starrocks/starrocks-engine.ts";

const engines: Engine[] = [starrocks, doris, spark, duckdb, postgres];

/**
 * Every engine. With no `--engine`, the first that can run here is used, except those that must be named.
 * `registerEngine` adds to it, so read it when it is needed and not when a module loads.
 */
export const ENGINES: readonly Engine[] = engines;

export const engineNames = (): string[] => engines.map(({ name }) => name);

/** What `extract` runs on. With none named, the first that can run here is used. */
export const ROW_STORES: readonly RowStore[] = [mariadbDbms, postgresDbms].map(rowStoreOf);

/** The one that a URL's scheme names. */
export function rowStoreForUrl(url: string): RowStore | undefined {
  return ROW_STORES.find(({ server }) => server.schemes.includes(schemeOf(url)));
}

const REQUIRED_MEMBERS = [
  ...(["summary", "defaultNodes", "diskFactors", "dialect"] as const),
  ...(["shuffles", "design", "check", "start", "readEvidence"] as const),
];

/** Adds an engine after the built-in ones, for the rest of this process. Options and scenarios can then name it. */
export function registerEngine(engine: Engine): void {
  const { name } = engine;
  if (!/^[a-z][a-z\d-]*$/.test(name ?? "")) {
    throw new InputError(`"${name}" cannot name an engine. Use lower-case letters, and then digits or hyphens too.`);
  }
  if ([...engines, ...ROW_STORES].some((each) => each.name === name)) {
    throw new InputError(`There is already an engine named "${name}". Choose another name.`);
  }
  const missing = REQUIRED_MEMBERS.filter((member) => engine[member] === undefined);
  if (missing.length > 0)
    throw new InputError(`The engine "${name}" lacks ${formatList(missing)}. Add what is missing.`);
  engines.push(engine);
}
