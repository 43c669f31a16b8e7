import { delimiter, dirname, join } from "node:path";
import { findProgram } from "../../cluster/machine.ts";
import { LOOPBACK } from "../../cluster/ports.ts";
import { InputError } from "../../common/errors.ts";
import type { Dbms, ServerSettings } from "../row-servers/dbms.ts";

/** Its own `TIMESTAMP` has a time zone and ends in 2038. */
const TYPES: Record<string, string> = { VARCHAR: "VARCHAR(255)", TIMESTAMP: "DATETIME" };

/** `loose` lets a version that has dropped an option start all the same. */
const flags = (settings: ServerSettings) => Object.entries(settings).map((pair) => `--loose-${pair.join("=")}`);

async function installerOf(program: string): Promise<string> {
  const folders = [".", "../bin", "../scripts"].map((folder) => join(dirname(program), folder));
  const installer = await findProgram("mariadb-install-db", folders.join(delimiter));
  if (installer) return installer;
  throw new InputError("MariaDB is installed without mariadb-install-db. Install its whole server package.");
}

export const dbms: Dbms = {
  name: "mariadb",
  title: "MariaDB",
  summary: "MariaDB in a container or as installed; MariaDB or MySQL on your server",
  url: { schemes: ["mariadb", "mysql"], port: 3306, user: "root" },
  oldest: { MariaDB: "10.6", MySQL: "8.0" },
  client: (port) => `mariadb -h ${LOOPBACK} -P ${port} -u root -p`,
  protocol: async () => (await import("./protocol.ts")).protocol,
  columnType: (type) => TYPES[type] ?? type,
  tableOptions: " ENGINE=InnoDB",

  settings: (memoryBytes) => ({
    innodb_buffer_pool_size: `${Math.max(128, Math.floor((memoryBytes * 0.75) / 2 ** 20))}M`,
    max_connections: 300,
    local_infile: "ON",
    skip_name_resolve: "ON",
    // The data is thrown away.
    innodb_flush_log_at_trx_commit: 0,
    innodb_doublewrite: 0,
  }),

  container: {
    defaultTag: "11.4",
    // With options alone, and with these names, the entry points of both `mariadb` and `mysql` start their server.
    spec: (settings, passwordFile) => ({
      command: ["docker-entrypoint.sh", ...flags(settings)],
      env: { MYSQL_ROOT_PASSWORD_FILE: passwordFile, MYSQL_INITDB_SKIP_TZINFO: "1" },
    }),
  },

  local: {
    program: "mariadbd",
    folders: [
      "/usr/sbin",
      "/usr/libexec",
      "/usr/local/mysql/bin",
      "/opt/homebrew/opt/mariadb*/bin",
      "/usr/local/opt/mariadb*/bin",
      "/home/linuxbrew/.linuxbrew/opt/mariadb*/bin",
    ],
    versionArgs: ["--no-defaults", "--version"],
    version: /Ver (\d+(?:\.\d+)*)\S*MariaDB/,
    install: "apt install mariadb-server, or brew install mariadb",
    refusesRoot: false,
    // The installer's accounts need the Unix socket, which is never opened.
    secret: (password) =>
      `CREATE OR REPLACE USER root@'${LOOPBACK}' IDENTIFIED BY '${password}';\nGRANT ALL ON *.* TO root@'${LOOPBACK}' WITH GRANT OPTION;\n`,
    // Never with --user, which makes the installer change the owner of a folder of the system's.
    initialise: async ({ program, path }) => ({
      program: await installerOf(program),
      args: [
        "--no-defaults",
        `--datadir=${join(path, "data")}`,
        "--auth-root-authentication-method=socket",
        "--skip-test-db",
        "--force",
        "--innodb-flush-log-at-trx-commit=0",
      ],
    }),
    serve: ({ program, path, secretFile }, port, settings) => ({
      program,
      args: [
        "--no-defaults",
        `--datadir=${join(path, "data")}`,
        `--init-file=${join(path, secretFile)}`,
        `--secure-file-priv=${path}`,
        `--bind-address=${LOOPBACK}`,
        `--port=${port}`,
        "--socket=",
        "--pid-file=server.pid",
        ...(process.getuid?.() === 0 ? ["--user=root"] : []),
        ...flags(settings),
      ],
    }),
  },
};
