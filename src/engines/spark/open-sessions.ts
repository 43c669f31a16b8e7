import { unlessAborted } from "../../cluster/waiting.ts";
import type { TableLayout } from "../../common/table.ts";
import { dropViewStatement } from "./sql.ts";
import { ThriftConnections } from "./thrift-connections.ts";
import type { ThriftSession } from "./thrift-session.ts";
import type { Endpoint } from "./thrift-socket.ts";

/** So that a frozen server cannot hold up the end of a run. */
const CLOSE_TIMEOUT_MS = 30_000;

/** Each session that is still open, with the tables that a temporary view may stand for in it. */
export type OpenSessions = Map<ThriftSession, TableLayout[]>;

/** Spark fails to close a session that has a temporary view whose name needs quotes, and then keeps it. */
export async function closeSession(session: ThriftSession, masked: TableLayout[]): Promise<void> {
  // A view that was never made is refused, as the table has its name.
  for (const table of masked) await session.run(dropViewStatement(table)).catch(() => {});
  await session.close();
}

/** Over new sockets, as the run's may have been lost. */
export async function closeAll(sessions: OpenSessions, endpoint: Endpoint): Promise<void> {
  const thrift = new ThriftConnections(endpoint);
  const closing = async () => {
    for (const [session, masked] of sessions) await closeSession(session.over(thrift), masked).catch(() => {});
  };
  await unlessAborted(closing(), AbortSignal.timeout(CLOSE_TIMEOUT_MS)).catch(() => {});
  thrift.close();
}
