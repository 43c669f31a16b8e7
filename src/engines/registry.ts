import { doris } from "./doris/doris-engine.ts";
import { duckdb } from "./duckdb/duckdb-engine.ts";
import type { Engine } from "./engine.ts";
import { mariadb } from "./mariadb/mariadb-store.ts";
import { postgres } from "./postgres/postgres-engine.ts";
import { postgresRowStore } from "./postgres/server/index.ts";
import type { RowStore } from "./row-store.ts";
import { spark } from "./spark/spark-engine.ts";
import { starrocks } from "./starrocks/starrocks-engine.ts";

/** Every engine. With no `--engine`, the first that can run here is used, bar those that must be named. */
export const ENGINES: readonly Engine[] = [starrocks, doris, spark, duckdb, postgres];

export const ENGINE_NAMES = ENGINES.map((engine) => engine.name);

/** What `extract` runs on. With none named, the first that can run here is used. */
export const ROW_STORES: readonly RowStore[] = [mariadb, postgresRowStore];

/** The one that a URL's scheme names. */
export function rowStoreForUrl(url: string): RowStore | undefined {
  return ROW_STORES.find(({ server }) => server.schemes.some((scheme) => url.toLowerCase().startsWith(`${scheme}://`)));
}
