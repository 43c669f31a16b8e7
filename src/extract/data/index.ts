export { ChecksumSink, type Tally } from "./checksum.ts";
export { GROUPS, type Group } from "./groups.ts";
export { loadSource, schemaStatements } from "./load.ts";
export { TABLE_COUNT } from "./schema.ts";
export { SUPER_SELLER_RULE } from "./shard-keys.ts";
export { type DataFacts, generateSource, type Source } from "./source.ts";
export { checkSpec, DATA_VERSION, type DataSpec, DEFAULT_DATA, MIN_ROWS } from "./spec.ts";
