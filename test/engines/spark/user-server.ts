import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect } from "node:tls";
import { Servers } from "../../../src/cluster/owned-process.ts";
import { freePorts, LOOPBACK } from "../../../src/cluster/ports.ts";
import { waitFor } from "../../../src/cluster/waiting.ts";
import { openAdminSession } from "../../../src/engines/spark/admin-session.ts";
import { LOG_CONFIGURATION } from "../../../src/engines/spark/launch.ts";
import { openSocket } from "../../../src/engines/spark/thrift-socket.ts";
import { installedSpark } from "./harness.ts";
import { QUICK_JAVA } from "./java-options.ts";

export const USER = "amsel";
export const PASSWORD = "pa ss;w0rd";

/** A loopback server whose connections can be cut. */
export async function listen(onSocket) {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    onSocket(socket);
  }).listen(0, LOOPBACK);
  await once(server, "listening");
  const cut = () => {
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  return { port: server.address().port, cut, close: () => cut(server.close()) };
}

/** Just enough of an LDAP directory for Spark to check a password against: it answers the bind request. */
const directory = () =>
  listen((socket) =>
    socket.once("data", (bind) => {
      const result = bind.includes(USER) && bind.includes(PASSWORD) ? 0 : 49;
      socket.write(Buffer.from([0x30, 12, 2, 1, bind[4], 0x61, 7, 10, 1, result, 4, 0, 4, 0]));
    }),
  );

function makeCertificate(javaHome, folder) {
  const [store, ca] = [join(folder, "keys.jks"), join(folder, "ca.pem")];
  const keytool = (words, ...rest) =>
    execFileSync(
      join(javaHome, "bin/keytool"),
      [...words.split(" "), "-storepass", "secret", "-keystore", store, ...rest],
      { stdio: "ignore" },
    );
  keytool(`-genkeypair -storetype JKS -keyalg EC -keypass secret -dname CN=test -ext san=ip:${LOOPBACK}`);
  keytool("-exportcert -rfc", "-file", ca);
  return { store, ca };
}

/** A real Thrift server as a user might run one: a Hive metastore, passwords, TLS and scheduler pools. */
export async function startUserServer(folder) {
  const { home, javaHome } = await installedSpark();
  const { store, ca } = makeCertificate(javaHome, folder);
  const ldap = await directory();
  const ports = await freePorts("thrift", "ui");
  const warehouse = join(folder, "warehouse");
  mkdirSync(join(folder, "tmp"));
  writeFileSync(join(folder, "log4j2.properties"), LOG_CONFIGURATION);
  const conf = [
    `spark.ui.port=${ports.ui}`,
    `spark.sql.warehouse.dir=${warehouse}`,
    "spark.scheduler.mode=FAIR",
    "spark.sql.ui.explainMode=extended",
    "spark.sql.thriftServer.incrementalCollect=true",
  ];
  const hiveconf = [
    `server2.thrift.bind.host=${LOOPBACK}`,
    `server2.thrift.port=${ports.thrift}`,
    "server2.authentication=LDAP",
    `server2.authentication.ldap.url=ldap://${LOOPBACK}:${ldap.port}`,
    "server2.use.SSL=true",
    `server2.keystore.path=${store}`,
    "server2.keystore.password=secret",
    `exec.scratchdir=${join(folder, "tmp/hive")}`,
  ];
  const servers = new Servers();
  servers.start({
    name: "The user's server",
    program: "bash",
    args: [
      ...[join(home, "bin/spark-submit"), "--master", "local[2]"],
      ...["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"],
      ...conf.flatMap((pair) => ["--conf", pair]),
      "spark-internal",
      ...hiveconf.flatMap((pair) => ["--hiveconf", `hive.${pair}`]),
    ],
    cwd: folder,
    env: {
      ...QUICK_JAVA,
      PATH: process.env.PATH,
      LC_ALL: "C.UTF-8",
      JAVA_HOME: javaHome,
      SPARK_HOME: home,
      SPARK_CONF_DIR: folder,
      SPARK_LOCAL_IP: LOOPBACK,
      SPARK_DAEMON_JAVA_OPTS: `"-Djava.io.tmpdir=${join(folder, "tmp")}"`,
    },
  });

  const tls = { ca: readFileSync(ca), rejectUnauthorized: true };
  // The same server as it is without TLS.
  const plain = await listen((socket) => {
    const secure = connect({ host: LOOPBACK, port: ports.thrift, ...tls }).on("error", () => socket.destroy());
    socket
      .pipe(secure)
      .pipe(socket)
      .on("close", () => secure.destroy());
  });
  const endpoint = { host: LOOPBACK, port: ports.thrift, tls, sasl: true, user: USER, password: PASSWORD };
  const listening = async () => (await openSocket({ ...endpoint, sasl: false })).destroy();
  await waitFor("the server", listening, { timeoutMs: 300_000, intervalMs: 500, signal: servers.failure });
  const link = await openAdminSession(endpoint);
  return {
    ports,
    ca,
    plain,
    warehouse,
    /** Whether the server still has a session of anyone's. */
    holds: (session) =>
      session
        .over(link.thrift)
        .run("SET spark.sql.ansi.enabled")
        .then(
          () => true,
          () => false,
        ),
    /** In the user's own session. */
    run: (sql) => link.session.run(sql),
    async stop() {
      link.thrift.close();
      plain.close();
      ldap.close();
      await servers.stop();
    },
  };
}
