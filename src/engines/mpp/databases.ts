import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Login } from "../connecting/sign-in.ts";
import { requireOurDatabase } from "../database-name.ts";
import type { FillingSession, LayoutDesign } from "../engine.ts";
import { Connection } from "./connection.ts";
import { createDatabase, dropDatabase } from "./dialect.ts";
import { type Deployment, MppSession } from "./session.ts";
import { applySettings } from "./settings.ts";

const DROP_MS = 30_000;

/** On a connection of its own and with a deadline of its own, so that it works after a failure or an abort. */
export async function dropOurDatabase(login: Login, database: string): Promise<void> {
  requireOurDatabase(database);
  const deadline = AbortSignal.timeout(DROP_MS);
  using connection = await Connection.open(login, deadline);
  await connection.rows(dropDatabase(database), deadline);
}

/** The databases that one run has made on a cluster, and their sessions. */
export class Databases {
  readonly #deployment: Deployment;
  readonly #made = new Map<string, Connection>();

  constructor(deployment: Deployment) {
    this.#deployment = deployment;
  }

  get names(): string[] {
    return [...this.#made.keys()];
  }

  async open(design: LayoutDesign, signal: AbortSignal): Promise<FillingSession> {
    const { flavor, login, resourceGroup } = this.#deployment;
    const { database } = design;
    if (design.unsupported) throw new Error(design.unsupported);
    const connection = await Connection.open(login, signal).catch((error) => {
      signal.throwIfAborted();
      throw new EngineFailure(`The FE no longer answers: ${messageOf(error)}`);
    });
    try {
      // Noted first, as the statement may go through although its answer is lost.
      this.#made.set(database, connection);
      await connection.rows(createDatabase(database), signal).catch((error) => {
        if (error.sqlMessage !== undefined) this.#made.delete(database);
        throw error;
      });
      await connection.use(database, signal);
      const applied = await applySettings(flavor, connection, design, resourceGroup, signal);
      // A database that cannot be dropped now stays noted for `dropAll`.
      const drop = () => this.#drop(database).catch(() => {});
      return new MppSession(this.#deployment, design, connection, applied, drop);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  closeSessions(): void {
    for (const connection of this.#made.values()) connection.close();
  }

  /** What could not be dropped stays in `names`. */
  async dropAll(): Promise<void> {
    const results = await Promise.allSettled(this.names.map((database) => this.#drop(database)));
    const failed = results.find((result) => result.status === "rejected");
    if (failed) throw failed.reason;
  }

  async #drop(database: string): Promise<void> {
    const connection = this.#made.get(database);
    if (!connection) return;
    connection.close();
    await dropOurDatabase(this.#deployment.login, database);
    this.#made.delete(database);
  }
}
