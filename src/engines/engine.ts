import type { Links } from "../cluster/links.ts";
import type { Unavailable } from "../common/errors.ts";
import type { Row, TableFiles, TableLayout, TimeUnit } from "../common/table.ts";
import type { Refusal } from "../sql/refusals.ts";
import type { KeysAsWritten } from "../sql/requote.ts";
import type { AuditLog } from "./audit-log.ts";
import type { BucketHash, BucketRule } from "./bucket-hash.ts";
import type { DeclaredTable } from "./ddl/declared.ts";
import type { QueryFacts } from "./facts.ts";
import type { MovementRules } from "./movement-rules.ts";
import type { PlannerRules } from "./planner-rules.ts";
import type { Rewrite, TableChange } from "./rewrite.ts";
import type { Settings } from "./settings.ts";
import type { TableReader } from "./table-reader.ts";

/** The one seam between the harness and an engine. Only `check`, `start` and `server` touch the machine. */
export type Engine = EngineBase & (WithoutServerAccess | WithServerAccess);

interface EngineBase {
  name: string;
  /** One line for `layoutbench list`. */
  summary: string;
  /** True for an engine that a run without `--engine` never picks. */
  onlyWhenNamed?: boolean;
  defaultNodes: number;
  diskFactors: DiskFactors;
  dialect: Dialect;
  /** Whether queries exchange rows on a cluster of this many nodes. */
  shuffles(nodes: number): boolean;
  /** What this engine makes of a layout. */
  design(layout: LayoutRequest): LayoutDesign;
  /** Whether it can run as asked. It starts, downloads and changes nothing, but may connect to `request.url`. */
  check(request: EngineRequest): Promise<Availability>;
  /** Reads stored evidence. What it cannot read is unknown, with the reason. */
  readEvidence(evidence: Evidence): QueryFacts;

  bucketing?: Bucketing;
  /** Lets `advise` and `savings` read its audit log as a workload. */
  auditLog?: AuditLog;
  /** Reads a plan or profile as a person saved it. Undefined when the text is not this engine's. */
  inspect?(text: string): Inspection | undefined;
}

interface WithoutServerAccess {
  server?: undefined;
  /** On failure or abort it leaves nothing running. */
  start(request: EngineRequest, context: StartContext): Promise<Cluster>;
}

/** An engine that reads the user's tables also copies them into layouts, so its sessions need `fill`. */
interface WithServerAccess {
  server: ServerAccess;
  start(request: EngineRequest, context: StartContext): Promise<Cluster<FillingSession>>;
}

/** Hash buckets. They add `skew`, `buckets`, and the reasons why a query did not use a table's buckets. */
export interface Bucketing {
  hash: BucketHash;
  /** The method that suits the engine for choosing a bucket count. */
  rule: BucketRule;
  planner: PlannerRules;
  advice?: AdviceSupport;
}

/** What `advise` needs beyond `Bucketing`. */
export interface AdviceSupport {
  movement: MovementRules;
  /** The statements that give a table of the user's another design. */
  rewrite(change: TableChange): Rewrite;
  /** Where partitions by time are made as rows arrive: the units, and whether their column may hold NULL. */
  timePartitions?: { units: TimeUnit[]; nullable: boolean };
  /** Where layouts take a `definition`: the one for a statement in this engine's syntax. */
  definition?(declared: DeclaredTable): string;
}

export type AdvisableEngine = Engine & { bucketing: Required<Bucketing> };

export const isAdvisable = (engine: Engine): engine is AdvisableEngine => engine.bucketing?.advice !== undefined;

/** Work on the user's own cluster, at `request.url`. It adds `dataset.tables`, and `--url` for `skew`, `advise` and `clean`. */
export interface ServerAccess {
  /** What a `--url` may begin with, before `://`. Absent is the engine's name. */
  schemes?: string[];
  readTables(request: EngineRequest, signal: AbortSignal): Promise<TableReader>;
  /** Our databases there, which a killed run may have left. */
  leftovers(request: EngineRequest, signal: AbortSignal): Promise<Leftovers>;
}

/** For planning, per byte of source Parquet: what a loaded table takes, and what its load takes for a while. */
export interface DiskFactors {
  stored: number;
  lingering: number;
}

export interface Inspection {
  kind: "plan" | "profile";
  version: string | null;
  /** The query's wall time. */
  totalMs: number | null;
  facts: QueryFacts;
}

export interface Leftovers {
  /** Only those whose names `parseDatabaseName` accepts. */
  databases: string[];
  /** Those of them that are schemas in a database of the user's. */
  schemas?: string[];
  drop(database: string): Promise<void>;
}

export interface Dialect {
  identifier(name: string): string;
  string(text: string): string;
  /** What a SELECT can do on this engine beyond reading tables. A query that holds any of it is never sent. */
  refusals?: readonly Refusal[];
  /** As a `CAST` spells it. Absent is `STRING`. */
  textType?: string;
  /** The type of `now()`, where that is not `TIMESTAMP`. */
  instantType?: "TIMESTAMPTZ" | "DATETIME";
  /** For an engine that would refuse standard SQL, or answer it otherwise than the reference does. */
  translate?(sql: string, keysAsWritten?: KeysAsWritten): string;
  /** True where NULL sorts as the highest value, unlike in the reference, unless `translate` says otherwise. */
  nullsSortHigh?: boolean;
  /** In place of `translate`, for a query on the user's own tables. `names` are those of the layouts' tables and columns. */
  onOwnTables?(sql: string, names: readonly string[]): string;
  /** For the user's own tables, where `identifier` changes a name's case to suit the tables that we create. */
  catalog?: Dialect;
}

export interface LayoutRequest {
  /** Lower-case letters, digits and underscores. */
  database: string;
  tables: TableLayout[];
  /** The scenario's settings for this engine and layout. */
  settings: Settings;
  /** The engine's version, where it is known. */
  version?: string;
  /** The data nodes that were asked for. Absent is one. */
  nodes?: number;
  /** For tables that are filled on the server: the query that gives each one's rows, in the order of `tables`. */
  fills?: string[];
  /** The SQL that will be timed, where it is known. Other columns than it names need no statistics. */
  queries?: string[];
  /** Only a source for other layouts, so it is never settled and gets no statistics. */
  transient?: boolean;
}

/**
 * Two layouts whose designs have the same statements under one database name are reported as physically
 * the same, so the statements must show everything that shapes the stored data or the session.
 */
export interface LayoutDesign extends LayoutRequest {
  /** In the order sent, with a placeholder where a run has a local path. */
  statements: string[];
  /** Each feature that the engine lacks, with what was done instead. */
  adaptations: string[];
  /** Set when the layout's point cannot be made on this engine. It is then not loaded. */
  unsupported?: string;
}

export interface EngineRequest {
  /** What followed the `@`. */
  version?: string;
  nodes: number;
  cacheFolder: string;
  /** `LAYOUTBENCH_PASSWORD` in it is the password for `url`. */
  env: NodeJS.ProcessEnv;
  /** The user's own cluster, in place of one that we start. */
  url?: string;
  /** On `url`: the resource or workload group to run in. */
  resourceGroup?: string;
  /** On `url`: some layouts are filled from the user's tables there. */
  fromTables?: boolean;
  /** On `url`: every table is filled on the server, which so needs no way to our files. */
  withoutFiles?: boolean;
  /** Run in containers, for an engine that can also run without. */
  containers?: boolean;
  /** Images in place of the official ones, as `IMAGE` or `ROLE=IMAGE`. They imply containers. */
  images?: string[];
  /** Set when the data nodes' links will be limited: the image that does it, from beside each node's container. */
  limiterImage?: string;
  /** `stop` leaves the servers and the loaded layouts, and `Cluster.kept` says how to reach them. */
  keep?: boolean;
}

export type Availability = Available | ({ available: false } & Pick<Unavailable, "reason" | "fix" | "nodesThatFit">);

export interface Available {
  available: true;
  /** How it will run, as a phrase: "Java 17 and micromamba found". */
  how: string;
  /** Room where it stores tables. */
  freeDiskBytes: number | null;
  /** In place of the engine's, for servers that we configure ourselves. */
  diskFactors?: DiskFactors;
  /** Of the machine that runs it. */
  memoryBytes: number | null;
  /** The memory that it will take, where that may leave room for another engine beside it. */
  footprintBytes?: number;
  /** Set when layouts of the user's tables will be schemas in the database that `url` names, and not databases of their own. */
  inSchemas?: boolean;
  /** Set when each data node gets a container, so that `request.limiterImage` can limit its link. */
  inContainers?: boolean;
}

export interface StartContext {
  signal: AbortSignal;
  /** From `newRunId`: unique to this start. */
  id: string;
  /** What it is doing now. The next call replaces it. */
  progress(message: string): void;
  /** A line that stays on screen, such as the announcement of a download. */
  notice(message: string): void;
}

export interface Cluster<Opened extends Session = Session> {
  /** As the engine itself reports it. */
  version: string;
  /** How it runs, as a phrase for reports: "one local process with 2 cores". */
  topology: string;
  nodes: number;
  /** True when several nodes share one host, which makes shuffle cheaper than a real network does. */
  sharedHost: boolean;
  /** How many of a table's buckets it can work on at once, where that is not one a node. */
  bucketSlots?: number;
  /** Caveats for the report. */
  notes: string[];
  /** Paths, hosts and credentials that the engine's output may hold, each with the text to store in its place. */
  privateText: Map<string, string>;
  /** Aborted with an `EngineFailure` once the engine or one of its nodes has died. */
  failure: AbortSignal;
  /**
   * Resolves once every server has answered, even with a refusal, and rejects with an `EngineFailure` when one
   * is known to be gone. Any other error counts as silence. Absent for an engine in this process.
   */
  ping?(signal: AbortSignal): Promise<void>;
  /** How long after a node's death `ping` may still find all well. */
  noticeMs?: number;
  /** With `keep`: how to connect afterwards and how to remove it. Shown to the user and never stored. */
  kept?: string[];
  /** Where the data nodes have network interfaces of their own that we can read. */
  links?: Links;
  /** Creates the layout's database and a session of its own on it. */
  open(design: LayoutDesign, signal: AbortSignal): Promise<Opened>;
  /** Closes the sessions and removes all that `start` and `open` made. Safe to call twice. */
  stop(): Promise<void>;
}

export interface Client {
  /** Does ahead of the next query what that would otherwise do first, so that it is not in the sample. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** This call is what is timed, so it only sends the statement and receives the rows. Refuses what `resultMeter` does. */
  query(sql: string, signal: AbortSignal): Promise<Row[]>;
  /** Resolves once what the last query left to do is done, so that it is not in the next sample. */
  idle?(): Promise<void>;
}

/**
 * One layout on a running engine. When a signal aborts, the work is cancelled on the engine, the call rejects
 * with the signal's reason, and the session stays usable.
 */
export interface Session extends Client {
  /** Read back from the engine after the layout's own were applied and result caches turned off. */
  settings: Record<string, string>;
  /** Every documented setting as it was before the session changed any. */
  defaults?: Record<string, string>;
  /** Optional settings that this version lacks, and the like. */
  notes: string[];
  load(table: TableLayout, source: TableFiles, signal: AbortSignal): Promise<Load>;
  /** Collects statistics and waits, with a deadline, until the engine is quiet. Returns what did not settle. */
  settle(signal: AbortSignal): Promise<string[]>;
  /** Called after timing: a warning for each thing that has changed since `settle`. */
  recheck?(signal: AbortSignal): Promise<string[]>;
  storage(table: TableLayout, signal: AbortSignal): Promise<Storage>;
  /**
   * Has the server itself end any later query or probe that runs this long, also on clients added later. So none
   * outlives a killed run. Absent for an engine in this process.
   */
  limitQueries?(seconds: number, signal: AbortSignal): Promise<void>;
  /** A further connection to the loaded layout, with the same settings. It is closed with the session. */
  addClient(signal: AbortSignal): Promise<Client>;
  /** The plan alone. The query is not run. */
  explain(sql: string, signal: AbortSignal): Promise<Evidence>;
  /** Runs the query once more, untimed, for its plan and profile. `received` gets the answer, if that run gives one. */
  probe(sql: string, signal: AbortSignal, received?: (rows: Row[]) => void): Promise<Evidence>;
  /** Drops the layout's database. */
  drop(): Promise<void>;
}

export interface FillingSession extends Session {
  /** As `load`, by `INSERT … SELECT`. The query gives the table's columns, in order and by name. */
  fill(table: TableLayout, select: string, signal: AbortSignal): Promise<Load>;
}

export const MAX_RESULT_ROWS = 1_000_000;

export const MAX_RESULT_BYTES = 250_000_000;
/** Roughly what holding a value costs beside its characters, so that a wide row of NULLs counts too. */
export const VALUE_BYTES = 16;

/** To be called with each row of one answer. It gives false from the first row that is past a limit. */
export function resultMeter(maxRows = MAX_RESULT_ROWS): (row: Row) => boolean {
  let rows = 0;
  let bytes = 0;
  return (row) => {
    for (const value of row) bytes += VALUE_BYTES + (value?.length ?? 0);
    return ++rows <= maxRows && bytes <= MAX_RESULT_BYTES;
  };
}

export class TooManyRows extends Error {
  constructor() {
    super(
      `The query returns more than ${MAX_RESULT_ROWS.toLocaleString("en")} rows or ${MAX_RESULT_BYTES / 1e6} MB, so its time would mostly be that of fetching the rows. Aggregate the result or add a LIMIT.`,
    );
  }
}

export interface Load {
  /** From the first statement until the rows can be read; gathering the figures is not in it. */
  ms: number;
  shuffleBytes: number | null;
}

/** A table as read back from the engine. */
export interface Storage {
  bytes: number | null;
  /** The engine's own rendering of the table's definition. */
  definition: string | null;
  /** Per partition; null when the table has none. */
  buckets: number | null;
  /** Whether its colocation group is stable, where it has one. */
  groupStable?: boolean;
  /** By bucket number, summed over partitions. */
  bucketRows: number[] | null;
  tablets: { node: number; rows: number; bytes: number }[] | null;
}

/** Plans and profiles as the engine gave them, by file name (`plan.txt`). */
export type Evidence = Record<string, string>;
