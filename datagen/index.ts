export { DEFAULT_THREADS, generate } from "./generate.ts";
export { RETAIL_TABLES, type RetailTable, TABLE_NAMES } from "./schema.ts";
export { estimateSize } from "./sizes.ts";
export {
  GENERATOR_VERSION,
  GeneratorInputError,
  HOT_CUSTOMER_KEY,
  HOT_ITEM_KEY,
  MAX_ITEM_SKEW,
  MAX_SCALE,
  type RetailSpec,
  validateSpec,
} from "./spec.ts";
