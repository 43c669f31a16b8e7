import { messageOf, Unavailable } from "../../common/errors.ts";
import { isLoopback, type ServerUrl, type TlsOptions, tlsIsOptional, tlsOptions } from "./url.ts";

export const CONNECT_MS = 15_000;

export interface Login {
  host: string;
  port: number;
  user: string;
  password: string;
  /** Absent for a connection without TLS. */
  tls?: TlsOptions;
  /** Set where others could read the connection. A server that asks for the password itself then gets none. */
  refusesCleartext?: boolean;
}

export type LoginRefusal = "no TLS" | "bad TLS" | "bad login" | "cleartext";

/** How one protocol connects, and what its errors mean. */
export interface Connector<Opened> {
  open(login: Login): Promise<Opened>;
  refusalOf(error: unknown): LoginRefusal | undefined;
  /** The cause and the fix of any other error. */
  otherwise(cause: string, error: unknown): Unavailable;
}

function explain(error: unknown, connector: Connector<unknown>, password: string): Unavailable {
  if (error instanceof Unavailable) return error;
  const refusal = connector.refusalOf(error);
  if (refusal === "no TLS") {
    return new Unavailable("The server offers no TLS.", "Turn it on there, or remove tls and ca from the URL.");
  }
  if (refusal === "bad TLS") {
    return new Unavailable(
      `TLS with the server failed: ${messageOf(error)}.`,
      "Add ?ca=FILE to the URL to name its authority, or ?tls=unverified to accept any certificate.",
    );
  }
  if (refusal === "cleartext") {
    return new Unavailable(
      "The server has no TLS and asks for the password itself, which would cross the network unencrypted.",
      "Turn TLS on there, or accept that with tls=off in --url.",
    );
  }
  if (refusal === "bad login") {
    const fix = password
      ? "Check the URL's user and LAYOUTBENCH_PASSWORD."
      : "Put the password in LAYOUTBENCH_PASSWORD.";
    return new Unavailable("The server refused the user or the password.", fix);
  }
  return connector.otherwise(messageOf(error) || String((error as { code?: string }).code), error);
}

/** Uses TLS where the server offers it. A bad certificate is never a reason to go without. */
export async function signIn<Opened>(
  connector: Connector<Opened>,
  url: ServerUrl,
  password: string,
  signal: AbortSignal,
) {
  const plain: Login = { host: url.host, port: url.port, user: url.user, password };
  const attempt = async (login: Login) => ({ login, connection: await connector.open(login) });
  const tls = tlsOptions(url);
  try {
    if (!tls) return await attempt(plain);
    return await attempt({ ...plain, tls }).catch((error) => {
      if (connector.refusalOf(error) !== "no TLS" || !tlsIsOptional(url)) throw error;
      // Anyone on the way can make a server seem to lack TLS.
      return attempt({ ...plain, refusesCleartext: password !== "" && !isLoopback(url.host) });
    });
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error, connector, password);
  }
}

/** For the user, who should know how the connection is protected. */
export function protectionOf({ tls }: Login): string {
  if (!tls) return "no TLS";
  return tls.rejectUnauthorized ? "TLS" : "unverified TLS";
}
