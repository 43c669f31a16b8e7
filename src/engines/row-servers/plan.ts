import { chooseImages } from "../../cluster/containers/images.ts";
import { findRuntime, type Runtime, type Unavailable, unavailable } from "../../cluster/containers/runtime.ts";
import { usableMemoryBytes } from "../../cluster/machine.ts";
import { formatBytes, formatList, plural } from "../../common/format.ts";
import { inNumericOrder } from "../../common/lists.ts";
import type { EngineRequest } from "../engine.ts";
import { versionMatches } from "../versions.ts";
import { findInstallations } from "./installed.ts";
import type { Installation, Product } from "./product.ts";

const LEAST_BYTES = 256 * 2 ** 20;
const MOST_BYTES = 8 * 2 ** 30;

/** How our own servers will run. */
export type Plan = ({ runtime: Runtime; image: string } | { installation: Installation }) & {
  /** As each should start a sentence. Several are a coordinator and its shards. */
  titles: string[];
  /** What each may take. */
  shareBytes: number;
};

export function tooOld({ oldest }: Product, title: string, version: string): Unavailable | undefined {
  const least = oldest[title];
  // A version such as 10 stands for the newest of its line.
  if (!least || versionMatches(least, version) || inNumericOrder(version, least) >= 0) return undefined;
  return unavailable(`${title} ${version} is too old.`, `Use ${least} or later.`);
}

async function findInstalled(product: Product, { version, env, keep }: EngineRequest) {
  const { title, local } = product;
  if (keep) {
    return unavailable(
      `--keep needs containers or --url, as a local ${title} never outlives layoutbench.`,
      "Start Docker, or remove --keep.",
    );
  }
  const asRoot = local.refusesRoot && process.getuid?.() === 0;
  if (asRoot && process.platform !== "linux") return unavailable(`${title} refuses root.`, "Run as an ordinary user.");
  const all = await findInstallations(product, env);
  const installation = all.find(
    (each) => !tooOld(product, title, each.version) && (!version || versionMatches(each.version, version)),
  );
  if (installation) return { installation };
  const wanted = `${title} ${version ?? `${product.oldest[title]} or later`}`;
  const found = all.length > 0 ? ` (found: ${formatList(all.map((each) => each.version))})` : "";
  return unavailable(
    `No container runtime answers, and ${wanted} is not installed${asRoot ? ' where the user "nobody" can run it' : ""}${found}.`,
    `Start Docker, install it (${local.install}), or give --url.`,
  );
}

export async function plan(product: Product, request: EngineRequest): Promise<Plan | Unavailable> {
  const { name, title } = product;
  const { version, nodes, images } = request;
  if (version !== undefined && !/^\d+(\.\d+){0,2}$/.test(version)) {
    return unavailable(
      `"${version}" is not a ${title} version.`,
      `Write it as ${name}@${product.container.defaultTag}.`,
    );
  }
  // Another image may hold another product, whose versions are numbered differently.
  const old = version && !images?.length && tooOld(product, title, version);
  if (old) return old;
  const image = chooseImages({ [name]: `${name}:${version ?? product.container.defaultTag}` }, images)[name] as string;
  const runtime = await findRuntime(request.env);
  if ("reason" in runtime && (request.containers || images?.length)) return runtime;
  const way = "reason" in runtime ? await findInstalled(product, request) : { runtime, image };
  if ("reason" in way) return way;

  const shards = Array.from({ length: nodes }, (_, index) => `${title} shard ${index + 1}`);
  const titles = nodes > 1 ? [`The ${title} coordinator`, ...shards] : [title];
  // Half, as the tables are also read through the system's own cache.
  const spareBytes = Math.min(usableMemoryBytes() / 2, "reason" in runtime ? Infinity : runtime.spareMemoryBytes);
  const shareBytes = Math.min(MOST_BYTES, spareBytes / titles.length);
  if (shareBytes >= LEAST_BYTES) return { ...way, titles, shareBytes };
  return unavailable(
    `${plural(titles.length, `${title} server`)} would need ${formatBytes(LEAST_BYTES * titles.length)} of memory, and ${formatBytes(spareBytes)} can be spared.`,
    nodes > 1 ? "Use fewer --nodes." : "Free some memory, or give --url.",
  );
}
