import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import hive from "hive-driver";
import { unlessAborted } from "../../cluster/waiting.ts";
import { EngineFailure } from "../../common/errors.ts";
import { ANONYMOUS, type Endpoint, openSocket } from "./thrift-socket.ts";

const { TCLIService, TCLIService_types } = hive.thrift;
/** A dying server's sockets close just before its exit is seen, and the exit tells more. */
const EXIT_GRACE_MS = 2000;

type Transport = Parameters<InstanceType<typeof hive.auth.NoSaslAuthentication>["authenticate"]>[0];

/** Hands the driver a socket that is already open. After SASL its messages are framed, which is the driver's default. */
function transportOver(socket: Socket, { tls, sasl }: Endpoint): Transport {
  const transport: Partial<Transport> = {
    getTransport: () => socket,
    getOptions: () => (sasl ? {} : { transport: undefined }),
    // Thrift starts sending on this event, and sets TCP_NODELAY.
    emit: () => socket.emit(tls ? "secureConnect" : "connect"),
  };
  return transport as Transport;
}

/**
 * Sockets to one Thrift server. A socket serves one call at a time, but a session is not tied to one, so a cancel
 * or a concurrent query takes another.
 */
export class ThriftConnections {
  readonly #endpoint: Endpoint;
  readonly #broken = new AbortController();
  readonly #sockets: Socket[] = [];
  readonly #idle: hive.HiveDriver[] = [];

  constructor(endpoint: Endpoint, failure?: AbortSignal) {
    this.#endpoint = endpoint;
    // Every call in flight listens to it.
    setMaxListeners(0, this.broken);
    failure?.addEventListener("abort", () => this.#broken.abort(failure.reason));
  }

  get user(): string {
    return this.#endpoint.user || ANONYMOUS;
  }

  /** Aborted once no call can succeed any more. */
  get broken(): AbortSignal {
    return this.#broken.signal;
  }

  /** Opens a spare socket. Rejects while nothing listens. */
  async connect(): Promise<true> {
    this.#idle.push(await this.#open());
    return true;
  }

  /**
   * The driver's own promises never settle when a socket closes. This one rejects. With `ownSocket`, the call's socket
   * stays open and serves no other.
   */
  async call<T>(request: (driver: hive.HiveDriver) => Promise<T>, { ownSocket = false } = {}): Promise<T> {
    this.broken.throwIfAborted();
    const driver =
      (ownSocket ? undefined : this.#idle.pop()) ?? (await this.#open().catch((error) => this.#lose(error)));
    try {
      return await unlessAborted(request(driver), this.broken);
    } finally {
      if (!ownSocket) this.#idle.push(driver);
    }
  }

  close(): void {
    this.#broken.abort(new EngineFailure("Spark has been stopped."));
    for (const socket of this.#sockets) socket.destroy();
  }

  async #open(): Promise<hive.HiveDriver> {
    const endpoint = this.#endpoint;
    const socket = await openSocket(endpoint);
    this.#sockets.push(socket);
    if (this.broken.aborted) socket.destroy();
    this.broken.throwIfAborted();
    const client = new hive.HiveClient(TCLIService, TCLIService_types);
    const authentication = { authenticate: async () => transportOver(socket, endpoint) };
    const { host, port } = endpoint;
    await client.connect({ host, port }, new hive.connections.TcpConnection(), authentication);
    const lose = (error?: Error) => this.#lose(error).catch(() => {});
    client.on("error", lose).on("close", lose);
    return new hive.HiveDriver(TCLIService_types, client.getClient());
  }

  async #lose(cause?: Error): Promise<never> {
    await sleep(EXIT_GRACE_MS, undefined, { signal: this.broken }).catch(() => {});
    this.#broken.abort(new EngineFailure(`The connection to Spark was lost${cause ? `: ${cause.message}` : "."}`));
    throw this.broken.reason;
  }
}
