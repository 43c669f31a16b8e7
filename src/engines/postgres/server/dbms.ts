import { dirname, join } from "node:path";
import { LOOPBACK } from "../../../cluster/ports.ts";
import { Unavailable } from "../../../common/errors.ts";
import type { Dbms, ServerSettings } from "../../row-servers/dbms.ts";
import type { Server } from "../../row-servers/server.ts";
import { typeName } from "../names.ts";

const INITDB = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"];

const flags = (settings: ServerSettings) => Object.entries(settings).flatMap((pair) => ["-c", pair.join("=")]);
const megabytes = (bytes: number, least: number) => `${Math.max(least, Math.floor(bytes / 2 ** 20))}MB`;

async function checkSchemas(server: Server, signal: AbortSignal): Promise<void> {
  const [[mayCreate, publication] = []] = await server.ask(
    `SELECT has_database_privilege(current_database(), 'CREATE') AND current_setting('transaction_read_only') = 'off',
      (SELECT min(pubname::text) FROM pg_publication WHERE puballtables)`,
    signal,
  );
  if (mayCreate !== "t") {
    throw new Unavailable(
      "This user may not create schemas in that database, or it is read-only.",
      "Grant CREATE on it, or name another user or server.",
    );
  }
  // A subscriber stops at the first row of a table that it lacks, and the server then keeps all its write-ahead log.
  if (publication) {
    throw new Unavailable(
      `The publication ${publication} is for all tables of that database, so every layout's rows would go to its subscribers.`,
      "Use a copy of the database, or export the tables to files.",
    );
  }
}

export const dbms: Dbms = {
  name: "postgres",
  title: "PostgreSQL",
  summary: "PostgreSQL in a container, as installed or on your server",
  url: { schemes: ["postgres", "postgresql"], port: 5432, user: "postgres", takesDatabase: true },
  oldest: { PostgreSQL: "15" },
  client: (port) => `psql -h ${LOOPBACK} -p ${port} -U postgres`,
  protocol: async () => (await import("./protocol.ts")).protocol,
  columnType: (type) => (type === "VARCHAR" ? 'VARCHAR(255) COLLATE "C"' : typeName(type)),
  checkSchemas,

  settings: (memoryBytes) => ({
    shared_buffers: megabytes(memoryBytes / 2, 128),
    work_mem: megabytes(memoryBytes / 64, 4),
    maintenance_work_mem: megabytes(memoryBytes / 16, 64),
    max_connections: 300,
    // A query locks every partition and index that it reads.
    max_locks_per_transaction: 256,
    // The data is thrown away, and nothing should work in the background while queries are timed.
    fsync: "off",
    full_page_writes: "off",
    wal_level: "minimal",
    max_wal_senders: 0,
    autovacuum: "off",
    // So that a crash shows as one.
    restart_after_crash: "off",
    // So that a statement on a shard ends with the coordinator's.
    client_connection_check_interval: "1s",
    // A failed statement may hold the password by which the servers reach each other.
    log_min_error_statement: "panic",
    // Some packages turn it on, which would hide the log from us.
    logging_collector: "off",
  }),

  container: {
    defaultTag: "17",
    spec: (settings, passwordFile) => ({
      command: ["docker-entrypoint.sh", "postgres", ...flags(settings)],
      env: {
        POSTGRES_PASSWORD_FILE: passwordFile,
        POSTGRES_INITDB_ARGS: INITDB.join(" "),
        POSTGRES_HOST_AUTH_METHOD: "scram-sha-256",
      },
      // Parallel hash joins live there. It is a limit, and takes nothing by itself.
      sharedMemoryBytes: 4 * 2 ** 30,
    }),
  },

  local: {
    program: "postgres",
    folders: [
      "/usr/lib/postgresql/*/bin",
      "/usr/pgsql-*/bin",
      "/usr/local/pgsql/bin",
      "/opt/homebrew/opt/postgresql*/bin",
      "/usr/local/opt/postgresql*/bin",
      "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    ],
    versionArgs: ["--version"],
    version: /\(PostgreSQL\) (\d+(?:\.\d+)*)/,
    install: "apt install postgresql, or brew install postgresql@17",
    refusesRoot: true,
    secret: (password) => password,
    // Neither is killed outright: that would leave shared memory behind, and children in sessions of their own.
    initialise: async ({ program, path, secretFile }) => ({
      program: join(dirname(program), "initdb"),
      args: ["-D", join(path, "data"), "--username=postgres", `--pwfile=${join(path, secretFile)}`, ...INITDB],
      quit: "CONT",
    }),
    serve: ({ program, path }, port, settings) => ({
      program,
      args: [
        "-D",
        join(path, "data"),
        ...flags({ ...settings, port, listen_addresses: LOOPBACK, unix_socket_directories: "" }),
      ],
      quit: "QUIT",
    }),
    // Takes over the folder's shared memory, as a new server would, and exits before any recovery.
    clearUp: ({ program, path }) => ({ program, args: ["--check", "-D", join(path, "data")] }),
  },
};
