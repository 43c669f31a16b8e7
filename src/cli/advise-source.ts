import type { TableSource, UserCluster } from "../advisor/tables/table-source.ts";
import type { KnownTable } from "../advisor/tables/tables.ts";
import { formatBytes, formatCount, formatList, plural } from "../common/format.ts";
import type { Progress } from "../common/progress.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { Engine } from "../engines/engine.ts";
import { orUnknown } from "../report/figures.ts";
import { wantedFor } from "./advise-engine.ts";
import type { AdviseOptions } from "./advise-options.ts";
import { databasesText } from "./ask-for-clusters.ts";
import { confirm } from "./confirm.ts";
import type { Context } from "./context.ts";
import { serverAccess } from "./server-access.ts";

/** The user's cluster may be production, so nothing is scanned or created on it unasked. */
export function usersCluster(context: Context, engine: Engine, options: AdviseOptions, progress: Progress) {
  const access = serverAccess(context, wantedFor(engine, options), options.resourceGroup);
  const ask = (notice: string, question: string) => {
    progress.notice(notice);
    return confirm(context, question, options.yes);
  };
  const server: UserCluster = {
    open: access.open,
    confirmScan(tables) {
      const sized = tables.map(
        ({ name, rows, bytes }) => `${name} (${orUnknown(rows, formatCount)} rows, ${orUnknown(bytes, formatBytes)})`,
      );
      return ask(
        `On your cluster, the advisor will scan ${formatList(sized)}, several times each, to count keys and filters. It only reads them.`,
        "Scan these tables there?",
      );
    },
  };
  return {
    server,
    async confirmWhatIf(tables: KnownTable[], { room }: Target) {
      if (options.url === undefined) return;
      const bytes = tables.reduce((sum, { storedBytes }) => sum + storedBytes, 0);
      await ask(
        `To ask your cluster's optimiser, the advisor will copy up to ${plural(tables.length, "table")} twice, about ${formatBytes(2 * bytes)} in all, into ${databasesText(2, room.inSchemas)}. They are dropped afterwards. --no-what-if leaves this out.`,
        "Copy the tables there?",
      );
    },
    [Symbol.dispose]: access.close,
  };
}

export function tableSource(options: AdviseOptions, server: UserCluster): TableSource {
  const { data, encoding, ddl, stats, scenario, url, database, scale, seed, skew } = options;
  if (data !== undefined) return { kind: "files", folder: data, encoding, ddl };
  if (ddl && stats !== undefined) return { kind: "ddl", ddl, stats };
  if (scenario !== undefined) return { kind: "scenario", scenario, scale, seed, server };
  if (url !== undefined) return { kind: "server", server, database };
  return { kind: "generator", scale, seed, skew };
}
