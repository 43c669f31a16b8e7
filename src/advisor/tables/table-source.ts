import type { RetailSpec } from "../../../datagen/spec.ts";
import { sameName } from "../../common/suggest.ts";
import type { DatasetTable, Work } from "../../dataset/dataset.ts";
import type { Server } from "../../dataset/server-dataset.ts";
import type { Encoding } from "../../dataset/table-options.ts";
import type { DatasetInput } from "../../scenario/dataset-schema.ts";
import { inOtherCatalog } from "./table-name.ts";
import type { Tables } from "./tables.ts";

/** The user's cluster. The caller closes it. */
export interface UserCluster {
  open(): Promise<Server>;
  /** Called once, when only the catalog has been read. It throws unless the user agrees. */
  confirmScan(tables: Pick<DatasetTable, "name" | "rows" | "bytes">[]): Promise<void>;
}

export type TableSource =
  /** `ddl` says how the tables are laid out today. */
  | { kind: "files"; folder: string; encoding?: Encoding; ddl?: string[] }
  | ({ kind: "generator" } & RetailSpec)
  /** A file or a shipped name. `server` is for `dataset.tables`. */
  | { kind: "scenario"; scenario: string; scale: number; seed: number; server?: UserCluster }
  /** `database` is for names that have none. */
  | { kind: "server"; server: UserCluster; database?: string }
  | { kind: "ddl"; ddl: string[]; stats: string };

export interface TablesRequest extends Work {
  /** The tables that the workload names, as `qualify` gives them, the most used first. Repeats do no harm. */
  names: readonly (readonly string[])[];
  cacheFolder: string;
}

/** How a scenario names the same data. */
export interface ScenarioData {
  /** Its `dataset` section, with absolute paths. */
  dataset: DatasetInput;
  /** The options that `run` needs with it. */
  scale?: number;
  seed?: number;
  data?: string;
  encoding?: Encoding;
}

/** `list` lacks the named tables that the source does not have. */
export interface OpenTables extends Tables, AsyncDisposable {
  /** Null for DDL and statistics. */
  scenarioData: ScenarioData | null;
  /** Sentences for the report: what was left out or assumed. */
  notes: string[];
}

export const isNamed = ({ names }: Pick<TablesRequest, "names">, table: string): boolean =>
  names.some((parts) => sameName(parts.at(-1), table) && !inOtherCatalog(parts));
