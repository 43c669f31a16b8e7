export { ChecksumSink, type Sink, type Tally } from "./checksum.ts";
export { GROUP_KINDS, GROUPS, type Group, type GroupKey, type GroupKind } from "./groups.ts";
export { loadSource, schemaStatements } from "./load.ts";
export { type Copy, TABLE_COUNT } from "./schema.ts";
export { SHARD_KEYS, type ShardKeyFigures, SUPER_SELLER_RULE, type SuperSeller } from "./shard-keys.ts";
export { type DataFacts, generateSource, type Source } from "./source.ts";
export { checkSpec, DATA_VERSION, type DataSpec, DEFAULT_DATA, MAX_ROWS, MIN_ROWS } from "./spec.ts";
