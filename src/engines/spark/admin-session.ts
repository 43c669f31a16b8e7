import { unlessAborted } from "../../cluster/waiting.ts";
import { messageOf, Unavailable } from "../../common/errors.ts";
import { dialect } from "./sql.ts";
import { ThriftConnections } from "./thrift-connections.ts";
import { ThriftSession } from "./thrift-session.ts";
import { ADDRESS_FIX, type Endpoint } from "./thrift-socket.ts";

/** Generous: a server's first session starts its metastore client. */
const SESSION_TIMEOUT_MS = 120_000;

/** Bucketed tables belong to the built-in catalog, which need not be a server's default. */
export const BUILT_IN_CATALOG = "spark_catalog";

export const inBuiltInCatalog = (database: string) => `${BUILT_IN_CATALOG}.${dialect.identifier(database)}`;

/** A session on the user's server for housekeeping. It sets nothing, as the server may share one session among all. */
export interface AdminSession extends Disposable {
  thrift: ThriftConnections;
  session: ThriftSession;
}

/** Closing `thrift` ends it: the server closes a session with the socket that opened it. */
export async function openAdminSession(endpoint: Endpoint, signal?: AbortSignal): Promise<AdminSession> {
  const thrift = new ThriftConnections(endpoint);
  const deadline = AbortSignal.timeout(SESSION_TIMEOUT_MS);
  try {
    const opening = thrift.connect().then(() => ThriftSession.open(thrift));
    const session = await unlessAborted(opening, signal ? AbortSignal.any([signal, deadline]) : deadline);
    return { thrift, session, [Symbol.dispose]: () => thrift.close() };
  } catch (error) {
    const answered = !thrift.broken.aborted && !deadline.aborted;
    thrift.close();
    signal?.throwIfAborted();
    if (error instanceof Unavailable) throw error;
    if (!answered) throw new Unavailable("The server does not answer as a Thrift server", ADDRESS_FIX);
    const words = messageOf(error).replaceAll(endpoint.user || "<user>", "<user>");
    throw new Unavailable(`The server refused a session (${words})`, "Check that the user in --url may use it.");
  }
}
