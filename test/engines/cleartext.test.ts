import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { signIn } from "../../src/engines/connecting/sign-in.ts";
import { MariadbConnection } from "../../src/engines/mariadb/protocol.ts";
import { FeClient } from "../../src/engines/mpp/fe-client.ts";
import { mysqlRefusal } from "../../src/engines/mysql-protocol/client.ts";
import { PgConnection, refusalOf } from "../../src/engines/postgres/server/protocol.ts";

const { signal } = new AbortController();
const PASSWORD = "not-for-others";
const bytes = (text) => Buffer.from(text, "latin1");

function postgresAskingForCleartext(socket) {
  socket.on("data", (data) => {
    const asksForTls = data.length === 8;
    if (data.toString("latin1", 0, 1) === "p") socket.end();
    else socket.write(bytes(asksForTls ? "N" : "R\0\0\0\x08\0\0\0\x03"));
  });
}

const mysqlAskingFor = (plugin) => (socket) => {
  const send = (sequence, text) => socket.write(Buffer.from([text.length, 0, 0, sequence, ...bytes(text)]));
  const salt = "s".repeat(20);
  // Version 10, with the 4.1 protocol and plugins, and without TLS.
  const greeting = `\x0a8.0.0\0\x01\0\0\0${salt.slice(0, 8)}\0\x01\x82\x21\x02\0\x08\0\x15${"\0".repeat(10)}`;
  send(0, `${greeting}${salt.slice(8)}\0mysql_native_password\0`);
  socket.on("data", (data) => (data[3] === 1 ? send(2, `\xfe${plugin}\0${salt}\0`) : socket.end()));
};

/** Signs in to a mock on loopback, whatever host the URL names. Gives the failure, and all that the mock received. */
async function tryLogin(serve, connector, url) {
  let received = "";
  const server = createServer((socket) => {
    socket.on("data", (data) => (received += data.toString("latin1"))).on("error", () => {});
    serve(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const toMock = { ...connector, open: (login) => connector.open({ ...login, host: "127.0.0.1" }), otherwise: String };
  const address = { port: server.address().port, user: "ann", ...url };
  const error = await signIn(toMock, address, PASSWORD, signal).catch((cause) => cause);
  // Waits for every connection to end, and so for its last bytes.
  await once(server.close(), "close");
  return { message: error.message, received };
}

const MARIADB = { open: (login) => MariadbConnection.open(login, undefined, signal), refusalOf: mysqlRefusal };
const MPP = { open: (login) => FeClient.open(login, signal), refusalOf: mysqlRefusal };
const REMOTE = { host: "db.example", tls: "auto" };

describe.each([
  [
    "PostgreSQL",
    postgresAskingForCleartext,
    { open: (login) => PgConnection.open(login, undefined, signal), refusalOf },
  ],
  ["MariaDB", mysqlAskingFor("mysql_clear_password"), MARIADB],
  ["StarRocks or Doris", mysqlAskingFor("mysql_clear_password"), MPP],
])("%s without TLS", (_name, serve, connector) => {
  test("gets no cleartext password on another machine", async () => {
    const { message, received } = await tryLogin(serve, connector, REMOTE);
    expect(message).toMatch(/would cross the network unencrypted.*tls=off/);
    expect(received).toContain("ann");
    expect(received).not.toContain(PASSWORD);
  });

  test.each([
    { host: "db.example", tls: "off" },
    { host: "127.0.0.1", tls: "auto" },
  ])("gets it at $host with tls=$tls", async (url) => {
    expect((await tryLogin(serve, connector, url)).received).toContain(PASSWORD);
  });
});

test("no password is encrypted with a key that came without TLS", async () => {
  const { message } = await tryLogin(mysqlAskingFor("sha256_password"), MARIADB, REMOTE);
  expect(message).toContain("would cross the network unencrypted");
});
