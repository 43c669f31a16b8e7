import { dirname, join } from "node:path";
import { LOOPBACK } from "../../../cluster/ports.ts";
import type { Product, ServerSettings } from "../../row-servers/product.ts";
import { dialect, POSTGRES_SCHEMES } from "./dialect.ts";
import { isAnswer, PgWire, refusalOf } from "./wire.ts";

const { identifier } = dialect;
const INITDB = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"];
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const REPORTED =
  "shared_buffers work_mem effective_cache_size random_page_cost max_parallel_workers_per_gather max_connections jit fsync";

const flags = (settings: ServerSettings) => Object.entries(settings).flatMap((pair) => ["-c", pair.join("=")]);
const megabytes = (bytes: number, least: number) => `${Math.max(least, Math.floor(bytes / 2 ** 20))}MB`;

export const product: Product = {
  name: "postgres",
  title: "PostgreSQL",
  url: { schemes: POSTGRES_SCHEMES, port: 5432, user: "postgres", takesDatabase: true },
  oldest: { PostgreSQL: "15" },
  client: (port) => `psql -h ${LOOPBACK} -p ${port} -U postgres`,

  protocol: {
    open: PgWire.open,
    refusalOf,
    isAnswer,
    sql: {
      identify: `SELECT 'PostgreSQL', current_setting('server_version'),
        ((rolcreatedb OR rolsuper) AND NOT pg_is_in_recovery())::int FROM pg_roles WHERE rolname = current_user`,
      settings: `SELECT name, current_setting(name) FROM unnest(string_to_array('${REPORTED}', ' ')) AS name`,
      databases: "SELECT datname FROM pg_database WHERE pg_has_role(datdba, 'USAGE') ORDER BY 1",
      createDatabase: (name) =>
        `CREATE DATABASE ${identifier(name)} TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'`,
      dropDatabase: (name) => `DROP DATABASE IF EXISTS ${identifier(name)} WITH (FORCE)`,
      analyze: (table) => `VACUUM (FREEZE, ANALYZE) ${identifier(table)}`,
      find: (id) => `SELECT 1 FROM pg_stat_activity WHERE pid = ${id} AND datname = current_database()`,
      limitQueries: (seconds) =>
        `SELECT set_config(name, least(nullif(setting::integer, 0), ${seconds * 1000}, ${MAX_TIMEOUT_MS})::text, false)
        FROM pg_settings WHERE name = 'statement_timeout'`,
      cancel: (id) => `SELECT pg_cancel_backend(${id})`,
      kill: (id) => `SELECT pg_terminate_backend(${id})`,
    },
  },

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
