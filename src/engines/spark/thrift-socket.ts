import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type TLSSocket } from "node:tls";
import { unlessAborted } from "../../cluster/waiting.ts";
import { Unavailable } from "../../common/errors.ts";
import { type Login, type LoginRefusal, signIn } from "../connecting/sign-in.ts";
import type { SparkUrl } from "./server-url.ts";

/** How to reach one Thrift server. Messages leave its name out, as they may be stored. */
export interface Endpoint extends Login {
  sasl: boolean;
}

export const ANSWER_TIMEOUT_MS = 15_000;
/** What Hive's own client sends. A server without passwords still refuses an empty one. */
export const ANONYMOUS = "anonymous";
export const ADDRESS_FIX = "Check the host, and that the port is the Thrift server's (10000 unless it was changed).";
const SASL = { start: 1, ok: 2, complete: 5 };
/** How a server without TLS ends a TLS handshake: by hanging up, or by answering in its own protocol. */
const NOT_TLS = /^(ECONNRESET|EPIPE|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;

class NoSasl extends Unavailable {}

/** For a refusal in the middle of a run. At the first sign-in, `signIn` explains it. */
const REFUSALS: Record<LoginRefusal, string> = {
  "bad login": "the user or the password is not accepted",
  "bad TLS": "its certificate is not trusted",
  "no TLS": "it offers no TLS",
  cleartext: "it has no TLS, so the password was not sent",
};

class LoginRefused extends Error {
  readonly refusal: LoginRefusal;

  constructor(refusal: LoginRefusal, cause = REFUSALS[refusal]) {
    super(cause);
    this.refusal = refusal;
  }
}

/** The event's value. The driver's own handshake would wait for ever on a server that hangs up or stays silent. */
function next(socket: Socket, event: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const fail = (code: string) => reject(Object.assign(new Error(code), { code }));
    const timer = setTimeout(fail, ANSWER_TIMEOUT_MS, "ETIMEDOUT").unref();
    socket.on("error", reject).once("close", () => fail("ECONNRESET"));
    socket.once(event, (value) => {
      clearTimeout(timer);
      resolve(value);
    });
  });
}

const unreachable = (code: string | undefined) =>
  new Unavailable(`The server could not be reached (${code})`, ADDRESS_FIX);

async function connected(socket: Socket, secure: boolean): Promise<void> {
  await next(socket, "connect").catch(({ code }) => Promise.reject(unreachable(code)));
  if (!secure) return;
  await next(socket, "secureConnect").catch(({ code }) => {
    if ((socket as TLSSocket).authorizationError) throw new LoginRefused("bad TLS", code);
    if (NOT_TLS.test(code)) throw new LoginRefused("no TLS");
    throw new Unavailable(
      `The TLS handshake failed (${code})`,
      `${ADDRESS_FIX} If it has no TLS, put tls=off in --url.`,
    );
  });
}

function saslMessage(status: number, text: string): Buffer {
  const header = Buffer.alloc(5, status);
  header.writeUInt32BE(Buffer.byteLength(text), 1);
  return Buffer.concat([header, Buffer.from(text)]);
}

async function logIn(socket: Socket, { user, password, refusesCleartext }: Endpoint): Promise<void> {
  if (refusesCleartext && !isLocal(socket)) throw new LoginRefused("cleartext");
  const credentials = `\0${user || ANONYMOUS}\0${password || ANONYMOUS}`;
  socket.write(Buffer.concat([saslMessage(SASL.start, "PLAIN"), saslMessage(SASL.ok, credentials)]));
  const reply = await next(socket, "data").catch(({ code }) => {
    if (code === "ETIMEDOUT") throw unreachable(code);
    throw new NoSasl("The server does not take a SASL login", "Remove auth from --url.");
  });
  if (reply[0] === SASL.complete) return;
  if (reply.includes("Unsupported mechanism")) {
    throw new Unavailable(
      "The server wants Kerberos, which is not supported",
      "Use one that takes a user and a password.",
    );
  }
  if (!reply.includes("Error validating the login")) {
    throw new Unavailable("The server does not answer as a Thrift server in binary mode", ADDRESS_FIX);
  }
  throw new LoginRefused("bad login");
}

export function isLocal({ remoteAddress = "", localAddress }: Pick<Socket, "remoteAddress" | "localAddress">): boolean {
  return remoteAddress.startsWith("127.") || remoteAddress === localAddress;
}

/** A socket that is ready for Thrift calls. */
export async function openSocket(endpoint: Endpoint): Promise<Socket> {
  const { host, port, tls } = endpoint;
  const socket = tls
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls })
    : connect(port, host);
  try {
    await connected(socket, tls !== undefined);
    // A layout's session may be idle for long, and ends with its socket.
    socket.setKeepAlive(true, 60_000);
    if (endpoint.sasl) await logIn(socket, endpoint);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Finds out what the URL leaves open: whether the server has TLS, and whether SASL. */
export async function negotiate(url: SparkUrl, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  async function attempt(endpoint: Endpoint): Promise<{ endpoint: Endpoint; local: boolean }> {
    try {
      const socket = await openSocket(endpoint);
      const local = isLocal(socket);
      socket.destroy();
      return { endpoint, local };
    } catch (error) {
      if (error instanceof NoSasl && url.sasl === undefined) return attempt({ ...endpoint, sasl: false });
      throw error;
    }
  }
  const connector = {
    open: (login: Login) => unlessAborted(attempt({ ...login, sasl: url.sasl ?? true }), signal),
    refusalOf: (error: unknown) => (error instanceof LoginRefused ? error.refusal : undefined),
    otherwise: unreachable,
  };
  return (await signIn(connector, url, env.LAYOUTBENCH_PASSWORD ?? "", signal)).connection;
}
