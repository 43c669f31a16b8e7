import { EngineFailure } from "../../common/errors.ts";
import type { ThriftConnections } from "./thrift-connections.ts";
import { ThriftSession } from "./thrift-session.ts";

/** As `Cluster.ping`. It runs no job, so it does not queue behind one. The driver itself watches the executors. */
export function pinger(thrift: ThriftConnections): () => Promise<void> {
  let session: ThriftSession | undefined;
  return async () => {
    try {
      session ??= await ThriftSession.open(thrift);
      await session.askName();
    } catch (error) {
      if (error instanceof EngineFailure) throw error;
    }
  };
}
