import { doris } from "./doris/doris-engine.ts";
import { duckdb } from "./duckdb/duckdb-engine.ts";
import type { Engine } from "./engine.ts";
import { spark } from "./spark/spark-engine.ts";
import { starrocks } from "./starrocks/starrocks-engine.ts";

/** Every engine. With no `--engine`, the first that can run here is used, bar those that must be named. */
export const ENGINES: readonly Engine[] = [starrocks, doris, spark, duckdb];

export const ENGINE_NAMES = ENGINES.map((engine) => engine.name);
