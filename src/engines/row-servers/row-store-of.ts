import type { RowStore } from "../row-store.ts";
import type { Product } from "./product.ts";

interface Particulars extends Pick<RowStore, "name" | "summary" | "dialect"> {
  schemes: string[];
  /** For a server that layoutbench does not start: what to say when there is no `--url`. */
  withoutUrl?: { reason: string; fix: string };
}

/** The product is imported on use, so that listing the row stores loads no driver. */
export function rowStoreOf({ schemes, withoutUrl, ...own }: Particulars, load: () => Promise<Product>): RowStore {
  const sets = () => import("./server-set.ts");
  return {
    ...own,
    async check(request) {
      if (withoutUrl && !request.url) return { available: false, ...withoutUrl };
      return (await sets()).checkServers(await load(), { ...request, nodes: 1 });
    },
    server: {
      schemes,
      leftovers: async (request, signal) => (await sets()).findLeftovers(await load(), request, signal),
    },

    async start(request, context) {
      const product = await load();
      const set = await (await sets()).startServers(product, { ...request, nodes: 1 }, context);
      const { coordinator: server, shards: _none, ...facts } = set;
      const settings = await server.ask(product.protocol.sql.settings, context.signal).catch(async (error) => {
        await set.stop();
        throw error;
      });
      return {
        ...facts,
        settings: Object.fromEntries(settings),
        async open(name, signal) {
          await server.createDatabase(name, signal);
          return {
            name,
            connect: (until) => server.connect(name, until),
            kill: ({ id }, until) => server.kill(name, id, until),
            drop: () => server.dropDatabase(name),
          };
        },
      };
    },
  };
}
