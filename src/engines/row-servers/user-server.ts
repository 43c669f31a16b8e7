import { Unavailable } from "../../common/errors.ts";
import { type Connector, signIn } from "../connecting/sign-in.ts";
import { parseUrl } from "../connecting/url.ts";
import type { EngineRequest, Leftovers } from "../engine.ts";
import type { Dbms } from "./dbms.ts";
import type { RawConnection } from "./protocol.ts";
import { Server } from "./server.ts";

/** Proves that the server at `request.url` lets us in. Its errors may name the host and the user. */
export async function reachUserServer(dbms: Dbms, request: EngineRequest, signal: AbortSignal): Promise<Server> {
  const { title } = dbms;
  if (request.resourceGroup !== undefined) {
    throw new Unavailable(`layoutbench sets no resource group on ${title}.`, "Remove --resource-group.");
  }
  const { url } = parseUrl(request.url ?? "", dbms.url);
  const protocol = await dbms.protocol();
  const connector: Connector<RawConnection> = {
    open: (login) => protocol.open(login, url.database, signal),
    refusalOf: protocol.refusalOf,
    otherwise: (cause, error) =>
      protocol.isAnswer(error)
        ? new Unavailable(
            `The server refused the connection: ${cause}.`,
            "Check the URL, and what its user is allowed.",
          )
        : new Unavailable(
            `No ${title} answers on port ${url.port}: ${cause}.`,
            `Check the host and the port, usually ${dbms.url.port}.`,
          ),
  };
  const { login, connection } = await signIn(connector, url, request.env.LAYOUTBENCH_PASSWORD ?? "", signal);
  connection.close();
  return new Server(protocol, { login, peer: { host: url.host, port: url.port }, entry: url.database });
}

export async function leftoversOn(server: Server, signal: AbortSignal): Promise<Leftovers> {
  const rows = await server.ask(server.protocol.sql.databases, signal);
  return server.databases.leftoversAmong(
    rows.map(([name]) => name),
    signal,
  );
}
