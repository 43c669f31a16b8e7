import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Login } from "../connecting/sign-in.ts";
import type { FillingSession, LayoutDesign } from "../engine.ts";
import { OwnDatabases } from "../own-databases.ts";
import { Connection, isAnswer } from "./connection.ts";
import { createDatabase, dropDatabase } from "./dialect.ts";
import { type Deployment, MppSession } from "./session.ts";
import { applySettings } from "./settings.ts";

export const databasesOn = (login: Login): OwnDatabases =>
  new OwnDatabases({
    isAnswer,
    async drop(database, deadline) {
      using connection = await Connection.open(login, deadline);
      await connection.rows(dropDatabase(database), deadline);
    },
  });

/** The sessions of one run on a cluster, each on a database of its own. */
export class Sessions {
  readonly databases: OwnDatabases;
  readonly #deployment: Deployment;
  readonly #connections: Connection[] = [];

  constructor(deployment: Deployment) {
    this.#deployment = deployment;
    this.databases = databasesOn(deployment.login);
  }

  async open(design: LayoutDesign, signal: AbortSignal): Promise<FillingSession> {
    const { flavor, login, resourceGroup } = this.#deployment;
    const { database } = design;
    if (design.unsupported) throw new Error(design.unsupported);
    const connection = await Connection.open(login, signal).catch((error) => {
      signal.throwIfAborted();
      throw new EngineFailure(`The FE no longer answers: ${messageOf(error)}`);
    });
    this.#connections.push(connection);
    const drop = () => {
      connection.close();
      // A database that cannot be dropped now stays noted for `dropAll`.
      return this.databases.drop(database).catch(() => {});
    };
    try {
      await this.databases.create(database, (deadline) => connection.rows(createDatabase(database), deadline), signal);
      await connection.use(database, signal);
      const applied = await applySettings(flavor, connection, design, resourceGroup, signal);
      return new MppSession(this.#deployment, design, connection, applied, drop);
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  close(): void {
    for (const connection of this.#connections) connection.close();
  }
}
