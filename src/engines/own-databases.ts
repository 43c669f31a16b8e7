import { messageOf } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { parseDatabaseName } from "./database-name.ts";
import type { Leftovers } from "./engine.ts";

/** So that a frozen server cannot hold up the end of a run. */
const STATEMENT_MS = 120_000;

/** Without `--older-than`, `clean` spares what was made in the last day. */
export const CLEAN_COMMAND = "layoutbench clean --url URL --older-than 0";

interface DatabaseServer {
  /** On a connection of its own, so that it works after a failure or an abort. */
  drop(database: string, deadline: AbortSignal): Promise<unknown>;
  /** True for an error that the server sent, as opposed to a lost connection or silence. */
  isAnswer(error: unknown): boolean;
}

function requireOurs(database: string): void {
  if (!parseDatabaseName(database)) throw new Error(`${database} is not a database that layoutbench made.`);
}

/** The databases that one run has made on a server. It creates and drops only names from `databaseName`. */
export class OwnDatabases {
  /** Those not yet dropped, including any whose CREATE was never answered. */
  readonly names = new Set<string>();
  readonly #server: DatabaseServer;

  constructor(server: DatabaseServer) {
    this.#server = server;
  }

  /** An abort waits for `send`: a cancelled CREATE could still go through, after the drop that follows the abort. */
  async create(database: string, send: (deadline: AbortSignal) => Promise<unknown>, signal?: AbortSignal) {
    requireOurs(database);
    signal?.throwIfAborted();
    const isNew = !this.names.has(database);
    this.names.add(database);
    try {
      await send(AbortSignal.timeout(STATEMENT_MS));
    } catch (error) {
      if (isNew && this.#server.isAnswer(error)) this.names.delete(database);
      throw signal?.reason ?? error;
    }
    signal?.throwIfAborted();
  }

  async drop(database: string): Promise<void> {
    if (this.names.has(database)) await this.#drop(database, AbortSignal.timeout(STATEMENT_MS));
    this.names.delete(database);
  }

  /** Tells `notice` what it could not drop. It gives up on a server that twice in a row gives no answer. */
  async dropAll(notice: (message: string) => void): Promise<void> {
    let cause: unknown;
    let unanswered = 0;
    for (const database of this.names) {
      try {
        await this.drop(database);
        unanswered = 0;
      } catch (error) {
        cause = error;
        unanswered = this.#server.isAnswer(error) ? 0 : unanswered + 1;
        if (unanswered === 2) break;
      }
    }
    if (this.names.size === 0) return;
    notice(`Could not drop ${formatList([...this.names])} (${messageOf(cause)}). Run: ${CLEAN_COMMAND}`);
  }

  /** Those of a server's databases that any run of ours has made. Dropping them has no deadline, as the user is there. */
  leftoversAmong(names: readonly (string | null | undefined)[], signal: AbortSignal): Leftovers {
    return {
      databases: names.flatMap((name) => (name && parseDatabaseName(name) ? name : [])),
      drop: (database) => this.#drop(database, signal),
    };
  }

  async #drop(database: string, signal: AbortSignal): Promise<void> {
    requireOurs(database);
    await this.#server.drop(database, signal);
  }
}

/** For `Cluster.kept`, on the user's server. */
export const keptOnServer = (runId: string): string[] => [
  `The layouts stay on the server, as layoutbench_${runId}_…. Drop them with: ${CLEAN_COMMAND}`,
];
