import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import type { Server } from "../dataset/server-dataset.ts";
import { requestsFor, type Wanted } from "../engines/choose-engine.ts";
import { ENGINES } from "../engines/registry.ts";
import type { Context } from "./context.ts";

async function connect({ env, signal }: Context, wanted: Wanted, resourceGroup?: string): Promise<Server> {
  if (wanted.urls.length === 0) {
    throw new InputError("dataset.tables names tables on your cluster. Add --url, as in starrocks://user@host:9030.");
  }
  const [target, ...others] = requestsFor(wanted, { resourceGroup, cacheFolder: cacheFolder(env), env });
  if (!target || others.length > 0) {
    throw new InputError(
      "Tables on a cluster can be benchmarked only on that cluster. Give one --url, and no other --engine.",
    );
  }
  const { engine, request } = target;
  if (!engine.server) {
    const able = ENGINES.filter(({ server }) => server).map(({ name }) => name);
    throw new InputError(
      `${engine.name} cannot read tables on a server. Use a --url of ${formatList(able, "disjunction")}, or export the tables to files.`,
    );
  }
  return {
    reader: await engine.server.readTables(request, signal),
    dialect: engine.dialect.catalog ?? engine.dialect,
    signal,
  };
}

/** The one cluster that `--url` names. It connects when first opened. */
export function serverAccess(context: Context, wanted: Wanted, resourceGroup?: string) {
  let server: Server | undefined;
  const close = () => {
    server?.reader.close();
    server = undefined;
  };
  return {
    async open(): Promise<Server> {
      server ??= await connect(context, wanted, resourceGroup);
      return server;
    },
    close,
    [Symbol.dispose]: close,
  };
}
