import { duckdb } from "./duckdb/duckdb-engine.ts";
import type { Engine } from "./engine.ts";
import { spark } from "./spark/spark-engine.ts";

/** Every engine. With no `--engine`, the first that can run here is used. */
export const ENGINES: readonly Engine[] = [spark, duckdb];

export const ENGINE_NAMES = ENGINES.map((engine) => engine.name);
