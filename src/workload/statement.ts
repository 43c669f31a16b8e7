import { digest } from "../common/digest.ts";
import type { Classification } from "./classify.ts";
import type { Quoting } from "./scanner.ts";

/** A statement of a file or a log, once it is known what it is. */
export interface Statement {
  sql: string;
  quoting: Quoting;
  tokens: string[];
  classification: Classification;
  place: string;
  /** Null for the engine's own. */
  catalog: string | null;
  database: string | null;
  name: string | null;
}

export function digestOf({ classification, tokens, catalog, database }: Statement): string {
  if (classification.is !== "writer") return digest([catalog, database, tokens.join(" ")]);
  // However many rows it brings, and from whichever files, it is the same job.
  const normalizer = classification.kind === "load" ? classification.table : tokens.slice(0, classification.length);
  return digest([catalog, database, classification.kind, normalizer.join(" ")]);
}
