import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type TLSSocket } from "node:tls";
import { type TlsOptions, tlsIsOptional, tlsOptions } from "../connecting/url.ts";
import { MissingPrerequisite } from "./missing-prerequisite.ts";
import type { SparkUrl } from "./server-url.ts";

/** How to reach one Thrift server. Messages leave its name out, as they may be stored. */
export interface Endpoint {
  host: string;
  port: number;
  tls?: TlsOptions;
  sasl: boolean;
  user?: string;
  password?: string;
}

export const ANSWER_TIMEOUT_MS = 15_000;
/** What Hive's own client sends. A server without passwords still refuses an empty one. */
export const ANONYMOUS = "anonymous";
export const ADDRESS_FIX = "Check the host, and that the port is the Thrift server's (10000 unless it was changed).";
const SASL = { start: 1, ok: 2, complete: 5 };
/** How a server without TLS ends a TLS handshake: by hanging up, or by answering in its own protocol. */
const NOT_TLS = /^(ECONNRESET|EPIPE|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;

class NoTls extends MissingPrerequisite {}
class NoSasl extends MissingPrerequisite {}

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
  new MissingPrerequisite(`the server could not be reached (${code})`, ADDRESS_FIX);

async function connected(socket: Socket, secure: boolean): Promise<void> {
  await next(socket, "connect").catch(({ code }) => Promise.reject(unreachable(code)));
  if (!secure) return;
  await next(socket, "secureConnect").catch(({ code }) => {
    if ((socket as TLSSocket).authorizationError) {
      throw new MissingPrerequisite(
        `the server's certificate is not trusted (${code})`,
        "Use the host name that it is made out to, and add ca=FILE to --url if its issuer is private.",
      );
    }
    if (NOT_TLS.test(code)) throw new NoTls("the server has no TLS", "Turn it on there, or put tls=off in --url.");
    throw new MissingPrerequisite(
      `the TLS handshake failed (${code})`,
      `${ADDRESS_FIX} If it has no TLS, put tls=off in --url.`,
    );
  });
}

function saslMessage(status: number, text: string): Buffer {
  const header = Buffer.alloc(5, status);
  header.writeUInt32BE(Buffer.byteLength(text), 1);
  return Buffer.concat([header, Buffer.from(text)]);
}

async function logIn(socket: Socket, { user = ANONYMOUS, password }: Endpoint): Promise<void> {
  const credentials = `\0${user}\0${password ?? ANONYMOUS}`;
  socket.write(Buffer.concat([saslMessage(SASL.start, "PLAIN"), saslMessage(SASL.ok, credentials)]));
  const reply = await next(socket, "data").catch(({ code }) => {
    if (code === "ETIMEDOUT") throw unreachable(code);
    throw new NoSasl("the server does not take a SASL login", "Remove auth from --url.");
  });
  if (reply[0] === SASL.complete) return;
  if (reply.includes("Unsupported mechanism")) {
    throw new MissingPrerequisite(
      "the server wants Kerberos, which is not supported",
      "Use one that takes a user and a password.",
    );
  }
  if (!reply.includes("Error validating the login")) {
    throw new MissingPrerequisite("the server does not answer as a Thrift server in binary mode", ADDRESS_FIX);
  }
  throw new MissingPrerequisite(
    password === undefined ? "the server wants a password" : "the server refused the user or the password",
    "Name the user in --url, as spark://USER@HOST, and put the password in LAYOUTBENCH_PASSWORD.",
  );
}

export function isLocal({ remoteAddress = "", localAddress }: Pick<Socket, "remoteAddress" | "localAddress">): boolean {
  return remoteAddress.startsWith("127.") || remoteAddress === localAddress;
}

/** A socket that is ready for Thrift calls. `vet` sees it before any credential is sent, and may throw. */
export async function openSocket(endpoint: Endpoint, vet?: (socket: Socket) => void): Promise<Socket> {
  const { host, port, tls } = endpoint;
  const socket = tls
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls })
    : connect(port, host);
  try {
    await connected(socket, tls !== undefined);
    // A layout's session may be idle for long, and ends with its socket.
    socket.setKeepAlive(true, 60_000);
    vet?.(socket);
    if (endpoint.sasl) await logIn(socket, endpoint);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Anyone on the way can make a server seem to lack TLS, so a password crosses a network bare only when told to. */
export function requirePrivacy(url: SparkUrl, { tls, sasl, password }: Endpoint, local: boolean): void {
  if (tls || !sasl || password === undefined || local || url.tls === "off") return;
  throw new MissingPrerequisite(
    "the server has no TLS, so the password would cross the network unencrypted",
    "Turn TLS on there, or accept that with tls=off in --url.",
  );
}

/** Finds out what the URL leaves open: whether the server has TLS, and whether SASL. */
export async function negotiate(url: SparkUrl, password?: string): Promise<{ endpoint: Endpoint; local: boolean }> {
  const tls = tlsOptions(url);
  const endpoint = {
    host: url.host,
    port: url.port,
    user: url.user || undefined,
    password,
    tls,
    sasl: url.sasl ?? true,
  };
  for (;;) {
    try {
      const socket = await openSocket(endpoint, (each) => requirePrivacy(url, endpoint, isLocal(each)));
      const local = isLocal(socket);
      socket.destroy();
      return { endpoint, local };
    } catch (error) {
      if (error instanceof NoTls && tlsIsOptional(url)) endpoint.tls = undefined;
      else if (error instanceof NoSasl && url.sasl === undefined) endpoint.sasl = false;
      else throw error;
    }
  }
}
