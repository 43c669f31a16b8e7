import { chooseImages } from "../../cluster/containers/images.ts";
import { findRuntime, type Runtime } from "../../cluster/containers/runtime.ts";
import { usableMemoryBytes } from "../../cluster/machine.ts";
import { Unavailable } from "../../common/errors.ts";
import { formatBytes, formatList, plural } from "../../common/format.ts";
import { inNumericOrder } from "../../common/lists.ts";
import type { EngineRequest } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import type { Dbms, Installation } from "./dbms.ts";
import { findInstallations } from "./installed.ts";

const LEAST_BYTES = 256 * 2 ** 20;
const MOST_BYTES = 8 * 2 ** 30;

/** How our own servers will run. */
export type Plan = ({ runtime: Runtime; image: string } | { installation: Installation }) & {
  /** As each should start a sentence. Several are a coordinator and its shards. */
  titles: string[];
  /** What each may take. */
  shareBytes: number;
};

function isTooOld({ oldest }: Dbms, title: string, version: string): boolean {
  const least = oldest[title];
  // A version such as 10 stands for the newest of its line.
  return least !== undefined && !versionMatches(least, version) && inNumericOrder(version, least) < 0;
}

export function requireRecent(dbms: Dbms, title: string, version: string): void {
  if (!isTooOld(dbms, title, version)) return;
  throw new Unavailable(`${title} ${version} is too old.`, `Use ${dbms.oldest[title]} or later.`);
}

async function findInstalled(dbms: Dbms, { version, env, keep }: EngineRequest) {
  const { title, local } = dbms;
  if (keep) {
    throw new Unavailable(
      `--keep needs containers or --url, as a local ${title} never outlives layoutbench.`,
      "Start Docker, or remove --keep.",
    );
  }
  const asRoot = local.refusesRoot && process.getuid?.() === 0;
  if (asRoot && process.platform !== "linux")
    throw new Unavailable(`${title} refuses root.`, "Run as an ordinary user.");
  const all = await findInstallations(dbms, env);
  const installation = all.find(
    (each) => !isTooOld(dbms, title, each.version) && (!version || versionMatches(each.version, version)),
  );
  if (installation) return { installation };
  const wanted = `${title} ${version ?? `${dbms.oldest[title]} or later`}`;
  const found = all.length > 0 ? ` (found: ${formatList(all.map((each) => each.version))})` : "";
  throw new Unavailable(
    `No container runtime answers, and ${wanted} is not installed${asRoot ? ' where the user "nobody" can run it' : ""}${found}.`,
    `Start Docker, install it (${local.install}), or give --url.`,
  );
}

export async function plan(dbms: Dbms, request: EngineRequest): Promise<Plan> {
  const { name, title } = dbms;
  const { version, nodes, images } = request;
  if (version !== undefined && !/^\d+(\.\d+){0,2}$/.test(version)) {
    throw new Unavailable(
      `"${version}" is not a ${title} version.`,
      `Write it as ${name}@${dbms.container.defaultTag}.`,
    );
  }
  // Another image may hold another product, whose versions are numbered differently.
  if (version && !images?.length) requireRecent(dbms, title, version);
  const image = chooseImages({ [name]: `${name}:${version ?? dbms.container.defaultTag}` }, images)[name] as string;
  const way = await findRuntime(request.env).then(
    (runtime) => ({ runtime, image }),
    (error) => (request.containers || images?.length ? Promise.reject(error) : findInstalled(dbms, request)),
  );

  const shards = Array.from({ length: nodes }, (_, index) => `${title} shard ${index + 1}`);
  const titles = nodes > 1 ? [`The ${title} coordinator`, ...shards] : [title];
  // Half, as the tables are also read through the system's own cache.
  const spareBytes = Math.min(usableMemoryBytes() / 2, "runtime" in way ? way.runtime.spareMemoryBytes : Infinity);
  const shareBytes = Math.min(MOST_BYTES, spareBytes / titles.length);
  if (shareBytes >= LEAST_BYTES) return { ...way, titles, shareBytes };
  throw new Unavailable(
    `${plural(titles.length, `${title} server`)} would need ${formatBytes(LEAST_BYTES * titles.length)} of memory, and ${formatBytes(spareBytes)} can be spared.`,
    nodes > 1 ? "Use fewer --nodes." : "Free some memory, or give --url.",
  );
}
