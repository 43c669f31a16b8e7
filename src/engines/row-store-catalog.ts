import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";
import type { Catalog } from "./choose-engine.ts";
import { schemeOf } from "./connecting/url.ts";
import { dbms as mariadb } from "./mariadb/dbms.ts";
import { ROW_STORES } from "./registry.ts";
import { checkServers } from "./row-servers/server-set.ts";
import { type RowStore, rowStoreOf } from "./row-store.ts";

/** MariaDB's adapter, but a run that asks for MySQL must not get MariaDB started in its place. */
const mysql: RowStore = {
  ...rowStoreOf(mariadb),
  name: "mysql",
  async check(request) {
    if (request.url) return checkServers(mariadb, request);
    const fix = "Add --url mysql://user@host:3306, or use --engine mariadb.";
    return { available: false, reason: "layoutbench does not start MySQL", fix };
  },
};

const NAMED = [...ROW_STORES, mysql];
const NAMES = NAMED.map(({ name }) => name);

function parse(text: string): ReturnType<Catalog<RowStore>["parse"]> {
  if (text.includes(",")) {
    throw new InputError("extract takes one NAME[@VERSION] for each --engine, and no settings. Repeat --engine.");
  }
  const [name = "", version] = text.split(/@(.*)/s);
  const engine = NAMED.find((each) => each.name === name.toLowerCase());
  if (!engine) throw new InputError(`extract has no engine "${name}". ${suggest(name, NAMES)}`);
  return { engine, version, settings: {} };
}

/** No message repeats the URL, which may hold a secret. */
function forUrl(url: string, engineName?: string): RowStore {
  const scheme = schemeOf(url);
  const able = NAMED.filter(({ server }) => server.schemes.includes(scheme));
  const named = engineName === undefined ? undefined : parse(engineName).engine;
  const engine = able.find((each) => each === named) ?? able.find(({ name }) => name === scheme) ?? able[0];
  if (engine) return engine;
  const starts = NAMES.map((name) => `${name}://`);
  throw new InputError(`The --url leads to no engine of extract. Begin it with ${formatList(starts, "disjunction")}.`);
}

export const ROW_STORE_CATALOG: Catalog<RowStore> = { all: ROW_STORES, parse, forUrl };
