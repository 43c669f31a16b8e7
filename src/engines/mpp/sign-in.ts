import { InputError, messageOf } from "../../common/errors.ts";
import { Connection } from "./connection.ts";
import type { Login } from "./link.ts";
import type { ClusterUrl } from "./url.ts";

const ACCESS_DENIED = 1045;

const codeOf = (error: unknown) => (error as { code?: string }).code;

function explain(error: unknown, url: ClusterUrl, password: string): InputError {
  if (codeOf(error) === "HANDSHAKE_NO_SSL_SUPPORT") {
    return new InputError("The server offers no TLS. Turn it on there, or remove tls and ca from the URL.");
  }
  if (codeOf(error) === "HANDSHAKE_SSL_ERROR") {
    return new InputError(
      `TLS with the server failed: ${messageOf(error)}. Add ?ca=FILE to the URL to name its authority, or ?tls=unverified to accept any certificate.`,
    );
  }
  if ((error as { errno?: number }).errno === ACCESS_DENIED) {
    const fix = password
      ? "Check the URL's user and LAYOUTBENCH_PASSWORD."
      : "Put the password in LAYOUTBENCH_PASSWORD.";
    return new InputError(`The server refused the user or the password. ${fix}`);
  }
  return new InputError(
    `No front end answers on port ${url.port}: ${messageOf(error) || codeOf(error)}. Check the host, and give the query port, usually 9030.`,
  );
}

/** Uses TLS where the server offers it. A bad certificate is never a reason to go without. */
export async function signIn(url: ClusterUrl, password: string, signal: AbortSignal) {
  const plain: Login = { host: url.host, port: url.port, user: url.user, password };
  const attempt = async (login: Login) => ({ login, connection: await Connection.open(login, signal) });
  try {
    if (url.tls === "off") return await attempt(plain);
    const tls = { ca: url.ca, rejectUnauthorized: url.tls !== "unverified" };
    return await attempt({ ...plain, tls }).catch((error) => {
      if (codeOf(error) !== "HANDSHAKE_NO_SSL_SUPPORT" || url.tls !== "auto" || url.ca !== undefined) throw error;
      return attempt(plain);
    });
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error, url, password);
  }
}
