import { Unavailable } from "../../common/errors.ts";
import { type Connector, signIn } from "../connecting/sign-in.ts";
import { parseUrl } from "../connecting/url.ts";
import { parseDatabaseName } from "../database-name.ts";
import type { EngineRequest, Leftovers } from "../engine.ts";
import type { Product } from "./product.ts";
import type { Wire } from "./protocol.ts";
import { type Address, Server } from "./server.ts";

/** These give nothing away, and plans and messages use them as ordinary words. */
const GENERIC = /^(root|admin|default|user|password|test|public|localhost|postgres|postgresql|mysql|mariadb)$/i;

/** Proves that the server at `request.url` lets us in. Its errors may name the host and the user. */
export async function reachUserServer(product: Product, request: EngineRequest, signal: AbortSignal): Promise<Server> {
  const { title } = product;
  if (request.resourceGroup !== undefined) {
    throw new Unavailable(`layoutbench sets no resource group on ${title}.`, "Remove --resource-group.");
  }
  const { url } = parseUrl(request.url ?? "", product.url);
  const protocol = await product.protocol();
  const connector: Connector<Wire> = {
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
            `Check the host and the port, usually ${product.url.port}.`,
          ),
  };
  const { login, connection } = await signIn(connector, url, request.env.LAYOUTBENCH_PASSWORD ?? "", signal);
  connection.close();
  return new Server(protocol, { login, peer: { host: url.host, port: url.port }, entry: url.database });
}

export async function leftoversOn(server: Server, signal: AbortSignal): Promise<Leftovers> {
  const rows = await server.ask(server.protocol.sql.databases, signal);
  return {
    databases: rows.flatMap(([name]) => (name && parseDatabaseName(name) ? [name] : [])),
    drop: (database) => server.dropLeftover(database),
    close: async () => server.close(),
  };
}

export function privateTextOf({ login, entry = "" }: Address): Map<string, string> {
  const entries: [string, string][] = [
    [login.host, "192.0.2.1"],
    [entry, "<database>"],
    [login.user, "<user>"],
    [login.password, "<password>"],
  ];
  return new Map(entries.filter(([text]) => text && !GENERIC.test(text)));
}
