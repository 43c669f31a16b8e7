import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { dbms as mariadb } from "../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../src/engines/postgres/server/dbms.ts";
import { findInstallations } from "../../src/engines/row-servers/installed.ts";
import { importImage } from "./image.ts";

// Debian's servers behind entry points that keep the official ones' contract: the same variables, a refusal without a
// password, a change of user, and a port that opens only after the set-up.

const POSTGRES_ENTRY = `#!/bin/bash
set -eu
if [[ $EUID = 0 ]]; then
  mkdir -p "$PGDATA" /var/run/postgresql
  chown server "$PGDATA" /var/run/postgresql
  exec setpriv --reuid 999 --regid 999 --clear-groups "$0" "$@"
fi
initdb --username=postgres --pwfile="$POSTGRES_PASSWORD_FILE" $POSTGRES_INITDB_ARGS
echo "host all all all $POSTGRES_HOST_AUTH_METHOD" >> "$PGDATA/pg_hba.conf"
echo "listen_addresses = '*'" >> "$PGDATA/postgresql.conf"
exec "$@"
`;

const MARIADB_ENTRY = `#!/bin/bash
set -eu
[[ $1 = -* ]] && set -- mariadbd "$@"
if [[ $EUID = 0 ]]; then
  mkdir -p /var/lib/mysql /run/mysqld
  chown server /var/lib/mysql /run/mysqld
  exec setpriv --reuid 999 --regid 999 --clear-groups "$0" "$@"
fi
echo "GRANT ALL ON *.* TO root@'%' IDENTIFIED BY '$(< "$MYSQL_ROOT_PASSWORD_FILE")';" > /tmp/root.sql
mariadb-install-db --datadir=/var/lib/mysql --rpm --skip-test-db "\${@:2}"
exec "$@" --init-file=/tmp/root.sql
`;

const entered = (script) => ({
  "/usr/bin/docker-entrypoint.sh": script,
  "/etc/passwd": "root:x:0:0::/:/bin/sh\nserver:x:999:999::/:/bin/sh\n",
});

export async function importPostgres(name) {
  const [{ program }] = await findInstallations(postgres, { PATH: "" });
  const home = dirname(dirname(program));
  const modules = ["plpgsql", "dict_snowball", "postgres_fdw"].map((module) => join(home, "lib", `${module}.so`));
  return importImage(name, {
    programs: [program, join(home, "bin/initdb"), "setpriv", "chown", "locale"],
    librariesFor: modules,
    paths: [...modules, home.replace("/lib/", "/share/"), "/usr/share/zoneinfo/UTC"],
    files: entered(POSTGRES_ENTRY),
    changes: ["ENV PGDATA=/var/lib/postgresql/data"],
  });
}

export async function importMariadb(name) {
  const [{ program }] = await findInstallations(mariadb, { PATH: "" });
  const shares = readdirSync("/usr/share").filter((folder) => /^(mysql|mariadb)$/.test(folder));
  return importImage(name, {
    programs: [program, "mariadb-install-db", "my_print_defaults", "setpriv", "chown", "uname"],
    paths: shares.map((folder) => join("/usr/share", folder)),
    files: entered(MARIADB_ENTRY),
  });
}
