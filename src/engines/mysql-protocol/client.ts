import { connect } from "node:net";
import mysql from "mysql2";
import { messageOf } from "../../common/errors.ts";
import { CONNECT_MS, type Login, type LoginRefusal } from "../connecting/sign-in.ts";

const ACCESS_DENIED = [1045, 1698];

/** A client that has begun to connect, and its socket. */
export function mysqlClient({ tls, refusesCleartext, ...login }: Login, options: mysql.ConnectionOptions) {
  const { host, port } = login;
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
  const client = mysql.createConnection({
    ...login,
    // mysql2 gives TLS no name when the host is an IP address, and Node would check the certificate against "localhost".
    stream: Object.assign(socket, { _host: host }),
    ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
    enableCleartextPlugin: !refusesCleartext,
    // Anyone on the way could answer with a key of their own, and so read the password.
    allowPublicKeyRetrieval: !refusesCleartext,
    connectTimeout: CONNECT_MS,
    charset: "UTF8MB4_GENERAL_CI",
    ...options,
  });
  return { socket, client };
}

export function mysqlRefusal(error: unknown): LoginRefusal | undefined {
  const { code, errno = 0 } = error as { code?: string; errno?: number };
  if (code === "HANDSHAKE_NO_SSL_SUPPORT") return "no TLS";
  if (code === "HANDSHAKE_SSL_ERROR") return "bad TLS";
  // mysql2 replaces the code of an error from a plugin, so only its text tells.
  if (/`(enableCleartextPlugin|allowPublicKeyRetrieval)`/.test(messageOf(error))) return "cleartext";
  return ACCESS_DENIED.includes(errno) ? "bad login" : undefined;
}
