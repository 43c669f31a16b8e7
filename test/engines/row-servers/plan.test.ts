import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { dbms as mariadb } from "../../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../../src/engines/postgres/server/dbms.ts";
import { rowStoreForUrl } from "../../../src/engines/registry.ts";
import { plan } from "../../../src/engines/row-servers/plan.ts";
import { checkServers } from "../../../src/engines/row-servers/server-set.ts";
import { tempFolder } from "../../support/folders.ts";
import { localRequest } from "./support.ts";

const printing = (version) => `#!/bin/sh\necho "mariadbd  Ver ${version}-MariaDB for Linux"\n`;
const files = {
  "old/mariadbd": printing("10.5.2"),
  "chosen/mariadbd": printing("11.4.1"),
  "opt/maria@11.8/bin/mariadbd": printing("11.8.3"),
  "opt/maria@11.10/bin/mariadbd": printing("11.10.1"),
};
const root = tempFolder(files);
for (const file of Object.keys(files)) chmodSync(join(root, file), 0o755);
const product = { ...mariadb, local: { ...mariadb.local, folders: [join(root, "opt/maria*/bin")] } };
const env = { PATH: [join(root, "old"), join(root, "chosen")].join(delimiter), CONDA_PREFIX: "" };
const planned = (overrides) => plan(product, localRequest({ env, ...overrides }));

test.each([
  [{}, "11.4.1"],
  [{ version: "11.8" }, "11.8.3"],
  [{ env: { ...env, PATH: "" } }, "11.10.1"],
])("%j picks the installed %s", async (overrides, version) => {
  expect((await planned(overrides)).installation.version).toBe(version);
});

test.each([
  [{ version: "11.1" }, "MariaDB 11.1 is not installed (found: 10.5.2, 11.4.1, 11.10.1"],
  [{ version: "10.5" }, "too old"],
  [{ version: "latest" }, "not a MariaDB version"],
  [{ keep: true }, "--keep needs containers"],
  [{ containers: true }, "No container runtime answers at"],
  [{ images: ["mysql:8.4"] }, "No container runtime answers at"],
  [{ nodes: 100_000 }, "of memory"],
])("%j is refused", async (overrides, reason) => {
  await expect(planned(overrides)).rejects.toThrow(reason);
});

test.each([
  ["postgresql://me:secret@127.0.0.1:1", "holds a password"],
  ["postgres://127.0.0.1:1/db?password=secret", "holds a password"],
  ["postgres://127.0.0.1:1/db?sslmode=secret", "unknown option"],
  ["mariadb://127.0.0.1:1/secret", "has more after its port"],
])("%s is refused without being repeated", async (url, reason) => {
  const found = { mariadb, postgres }[rowStoreForUrl(url).name];
  const answer = await checkServers(found, localRequest({ url }));
  expect(answer.reason).toContain(reason);
  expect(JSON.stringify(answer)).not.toContain("secret");
});
