import { InputError, messageOf } from "../../common/errors.ts";
import { Connection } from "./connection.ts";
import type { Login } from "./link.ts";
import type { ClusterUrl } from "./url.ts";

const ACCESS_DENIED = [1045, 1698];

const codeOf = (error: unknown) => (error as { code?: string }).code;

export type Refusal = "no TLS" | "bad TLS" | "bad login";

/** How one protocol connects, and what its errors mean. */
export interface Door<Opened> {
  open(login: Login): Promise<Opened>;
  refusalOf(error: unknown): Refusal | undefined;
  /** The cause and the fix of any other error. */
  otherwise(cause: string, error: unknown): string;
}

export function mysqlRefusal(error: unknown): Refusal | undefined {
  if (codeOf(error) === "HANDSHAKE_NO_SSL_SUPPORT") return "no TLS";
  if (codeOf(error) === "HANDSHAKE_SSL_ERROR") return "bad TLS";
  return ACCESS_DENIED.includes((error as { errno: number }).errno) ? "bad login" : undefined;
}

function explain(error: unknown, door: Door<unknown>, password: string): InputError {
  const refusal = door.refusalOf(error);
  if (refusal === "no TLS") {
    return new InputError("The server offers no TLS. Turn it on there, or remove tls and ca from the URL.");
  }
  if (refusal === "bad TLS") {
    return new InputError(
      `TLS with the server failed: ${messageOf(error)}. Add ?ca=FILE to the URL to name its authority, or ?tls=unverified to accept any certificate.`,
    );
  }
  if (refusal === "bad login") {
    const fix = password
      ? "Check the URL's user and LAYOUTBENCH_PASSWORD."
      : "Put the password in LAYOUTBENCH_PASSWORD.";
    return new InputError(`The server refused the user or the password. ${fix}`);
  }
  return new InputError(door.otherwise(messageOf(error) || String(codeOf(error)), error));
}

export function signIn(url: ClusterUrl, password: string, signal: AbortSignal) {
  const door: Door<Connection> = {
    open: (login) => Connection.open(login, signal),
    refusalOf: mysqlRefusal,
    otherwise: (cause) =>
      `No front end answers on port ${url.port}: ${cause}. Check the host, and give the query port, usually 9030.`,
  };
  return signInBy(door, url, password, signal);
}

/** Uses TLS where the server offers it. A bad certificate is never a reason to go without. */
export async function signInBy<Opened>(door: Door<Opened>, url: ClusterUrl, password: string, signal: AbortSignal) {
  const plain: Login = { host: url.host, port: url.port, user: url.user, password };
  const attempt = async (login: Login) => ({ login, connection: await door.open(login) });
  try {
    if (url.tls === "off") return await attempt(plain);
    const tls = { ca: url.ca, rejectUnauthorized: url.tls !== "unverified" };
    return await attempt({ ...plain, tls }).catch((error) => {
      if (door.refusalOf(error) !== "no TLS" || url.tls !== "auto" || url.ca !== undefined) throw error;
      return attempt(plain);
    });
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error, door, password);
  }
}
