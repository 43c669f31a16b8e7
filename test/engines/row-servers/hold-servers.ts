// Usage: hold-servers.ts CACHE. Keeps both servers busy until it is killed. Under root, it first becomes an ordinary user.
import { chownSync } from "node:fs";
import { dbms as mariadb } from "../../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../../src/engines/postgres/server/dbms.ts";
import { startServers } from "../../../src/engines/row-servers/server-set.ts";

const NOBODY = 65_534;
const [cacheFolder] = process.argv.slice(2);
if (process.getuid() === 0) {
  chownSync(cacheFolder, NOBODY, NOBODY);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}
const signal = new AbortController().signal;
const request = { nodes: 1, cacheFolder, env: { ...process.env, DOCKER_HOST: `unix://${cacheFolder}/none.sock` } };
async function hold(product, sql) {
  const { coordinator } = await startServers(product, request, { id: "held", signal, progress() {}, notice() {} });
  (await coordinator.connect(undefined, signal)).query(sql, signal);
}
await Promise.all([hold(mariadb, "SELECT SLEEP(600)"), hold(postgres, "DO 'BEGIN LOOP END LOOP; END'")]);
console.log("up");
