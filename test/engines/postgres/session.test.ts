import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Duck, quoteString } from "../../../src/common/duckdb.ts";
import { EngineFailure } from "../../../src/common/errors.ts";
import { scrubber } from "../../../src/common/scrub.ts";
import { startCluster } from "../../../src/engines/postgres/cluster.ts";
import { copyBatches } from "../../../src/engines/postgres/copy-text.ts";
import { privateTextOf } from "../../../src/engines/private-text.ts";
import { ConnectionLost } from "../../../src/engines/row-servers/connection.ts";
import { startServers } from "../../../src/engines/row-servers/server-set.ts";
import { tempFolder } from "../../support/folders.ts";

vi.mock("../../../src/engines/row-servers/server-set.ts", () => ({ startServers: vi.fn() }));

const { signal } = new AbortController();
const table = { name: "Sales", columns: [{ name: "shop", type: "BIGINT" }], replicas: 1 };

/** On a server that answers every statement with no rows, and hangs up on the statement `lost`. */
async function openLayout(user, entry) {
  const connection = {
    query: async () => [],
    run: async (sql) => (sql === "lost" ? Promise.reject(new ConnectionLost("gone")) : { rows: [] }),
  };
  vi.mocked(startServers).mockResolvedValue({
    nodes: 1,
    notes: [],
    privateText: privateTextOf({ user, password: "s3cret" }, [[entry, "<database>"]]),
    coordinator: { createDatabase: async () => {}, connect: async () => connection },
    shards: [],
  });
  const cluster = await startCluster({}, {});
  const session = await cluster.open({ database: "layout", tables: [table], settings: {} }, signal);
  return { session, scrub: scrubber(cluster.privateText) };
}

test("a user or database called like a table or a column leaves that name in the plans", async () => {
  expect((await openLayout("sales", "shop")).scrub("sales.shop s3cret")).toBe("sales.shop <password>");
  expect((await openLayout("ann", "books")).scrub("ann books")).toBe("<user> <database>");
});

test("a lost connection is the engine's failure, for every client", async () => {
  const { session } = await openLayout("ann");
  for (const client of [session, await session.addClient(signal)]) {
    await expect(client.query("lost", signal)).rejects.toThrow(EngineFailure);
  }
});

test("a load's sort spills into a folder in the cache, which goes with it", async () => {
  const cache = tempFolder();
  const file = join(tempFolder(), "rows.parquet");
  using duck = await Duck.open();
  await duck.run(`COPY (SELECT 2 - range AS shop FROM range(2)) TO ${quoteString(file)}`);
  const open = vi.spyOn(Duck, "open");
  const batches = [];
  for await (const texts of copyBatches({ ...table, sort: ["shop"] }, [file], 1, cache, signal)) batches.push(texts);
  expect(batches).toEqual([["1\n2\n"]]);
  expect(open).toHaveBeenCalledWith(":memory:", { temp_directory: expect.stringContaining(join(cache, "work")) });
  expect(readdirSync(join(cache, "work"))).toEqual([]);
});
