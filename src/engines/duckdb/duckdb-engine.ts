import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { Duck, quoteIdentifier, quoteString } from "../../common/duckdb.ts";
import { plural } from "../../common/format.ts";
import { availableLocally } from "../availability.ts";
import type { Engine } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import { readEvidence } from "./duckdb-profile.ts";
import { DuckdbSession } from "./duckdb-session.ts";
import { design } from "./duckdb-sql.ts";

async function embeddedVersion(): Promise<string> {
  using duck = await Duck.open();
  return (await duck.rows("SELECT ltrim(version(), 'v')"))[0]?.[0] ?? "";
}

export const duckdb: Engine = {
  name: "duckdb",
  summary: "Embedded; applies partition and sort order, but one process has no shuffle",
  shuffles: () => false,
  defaultNodes: 1,
  diskFactors: { stored: 1.3, lingering: 0 },
  dialect: { identifier: quoteIdentifier, string: quoteString, instantType: "TIMESTAMPTZ" },
  design,
  readEvidence,

  async check({ version, nodes, cacheFolder, url, containers, images, keep }) {
    if (url || containers || images || keep) {
      const fix = "Leave out --url, --containers, --image and --keep.";
      return { available: false, reason: "DuckDB runs inside layoutbench, not as a server.", fix };
    }
    if (nodes > 1) return { available: false, reason: "DuckDB is one process.", fix: "Leave out --nodes." };
    const embedded = version === undefined ? undefined : await embeddedVersion();
    if (embedded && version !== undefined && !versionMatches(embedded, version)) {
      return { available: false, reason: `The embedded DuckDB is ${embedded}.`, fix: "Leave out the version." };
    }
    // It holds little beyond its tables.
    return availableLocally("embedded; one process, so no shuffle to measure", cacheFolder, 0);
  },

  async start({ cacheFolder }) {
    const version = await embeddedVersion();
    const folder = await createWorkFolder(cacheFolder, "duckdb");
    const sessions: DuckdbSession[] = [];
    return {
      version,
      topology: `one process with ${plural(availableParallelism(), "core")}`,
      nodes: 1,
      sharedHost: false,
      notes: [],
      privateText: new Map([[folder.path, "<work>"]]),
      failure: new AbortController().signal,
      async open(layout) {
        const session = new DuckdbSession(layout, join(folder.path, `${layout.database}.duckdb`));
        sessions.push(session);
        await session.connect();
        return session;
      },
      async stop() {
        for (const session of sessions) session.close();
        await folder.remove();
      },
    };
  },
};
