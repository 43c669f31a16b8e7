import { InputError } from "../common/errors.ts";
import { suggest } from "../common/suggest.ts";
import type { Availability, Engine, EngineRequest } from "./engine.ts";
import { ENGINE_NAMES, ENGINES } from "./registry.ts";

/** An engine that a run will use, and how. */
export interface Target {
  /** Its name in reports; unique in a run. */
  label: string;
  engine: Engine;
  request: EngineRequest;
  room: Extract<Availability, { available: true }>;
}

export type EngineOptions = Omit<EngineRequest, "version" | "nodes"> & { nodes?: number };

/** Reads `NAME[@VERSION]`. */
export function parseEngine(text: string): { engine: Engine; version?: string } {
  const [name = "", ...version] = text.split("@");
  const engine = ENGINES.find((each) => each.name === name.toLowerCase());
  if (!engine) throw new InputError(`There is no engine "${name}". ${suggest(name, ENGINE_NAMES)}`);
  return { engine, version: version.length > 0 ? version.join("@") : undefined };
}

export function requestFor(engine: Engine, options: EngineOptions, version?: string): EngineRequest {
  return { ...options, version, nodes: options.nodes ?? engine.defaultNodes };
}

/** The engine that a URL's scheme names, or else the one named. No message repeats the URL, which may hold a secret. */
export function engineForUrl(url: string, engineName?: string): Engine {
  const engine = ENGINES.find(({ name }) => url.toLowerCase().startsWith(`${name}://`));
  if (engine) return engine;
  if (engineName) return parseEngine(engineName).engine;
  throw new InputError(
    "The --url does not say which engine it leads to. Begin it with the engine's name, as in starrocks://user@host:9030.",
  );
}

export interface Wanted {
  /** As `NAME[@VERSION]`. One whose engine a URL leads to is that cluster, and is not started as well. */
  names: string[];
  urls: string[];
}

export function requestsFor({ names, urls }: Wanted, options: EngineOptions): Omit<Target, "room">[] {
  const theirs = urls.map((url) => ({ url, engine: engineForUrl(url, names.length === 1 ? names[0] : undefined) }));
  const ours = names.map(parseEngine).filter(({ engine, version }) => {
    return version !== undefined || !theirs.some((cluster) => cluster.engine === engine);
  });
  if (theirs.length > 0 && ours.length === 0 && (options.nodes || options.containers || options.images)) {
    throw new InputError(
      "--nodes, --containers and --image shape a cluster that layoutbench starts, and --url names one that runs. Remove them.",
    );
  }
  if (options.images && ours.length > 1)
    throw new InputError("--image cannot tell several engines apart. Run one at a time.");
  const { cacheFolder, env, keep, resourceGroup, withoutFiles } = options;
  return [
    ...theirs.map(({ url, engine }, index) => ({
      label: theirs.length > 1 || ours.length > 0 ? `${engine.name}-url${index + 1}` : engine.name,
      engine,
      request: { ...requestFor(engine, { cacheFolder, env, keep, resourceGroup, withoutFiles }), url },
    })),
    ...ours.map(({ engine, version }) => ({
      label: version ? `${engine.name}@${version}` : engine.name,
      engine,
      request: requestFor(engine, { ...options, resourceGroup: undefined }, version),
    })),
  ];
}

export function whyUnavailable({ reason, fix }: { reason: string; fix: string }): string {
  return `${reason.replace(/\.$/, "")}. ${fix}`;
}

async function checked(target: Omit<Target, "room">): Promise<Target> {
  const room = await target.engine.check(target.request);
  if (!room.available) throw new InputError(`${target.label} cannot run here: ${whyUnavailable(room)}`);
  return { ...target, room };
}

/** The engines named, which are never replaced, or else the first that can run. `why` says which and why. */
export async function chooseTargets(
  wanted: Wanted,
  options: EngineOptions,
): Promise<{ targets: Target[]; why: string }> {
  if (options.resourceGroup !== undefined && wanted.urls.length === 0) {
    throw new InputError("--resource-group applies to your own cluster. Add --url, or remove it.");
  }
  const requests = requestsFor(wanted, options);
  if (requests.length > 0) {
    const twice = requests.find(({ label }, index) => requests.findIndex((other) => other.label === label) < index);
    if (twice) throw new InputError(`--engine ${twice.label} is given twice. Remove one.`);
    const targets = await Promise.all(requests.map(checked));
    return {
      targets,
      why: `Using ${targets.map(({ label, room }) => `${label} as asked (${room.how})`).join(", then ")}.`,
    };
  }
  const passedOver: string[] = [];
  for (const engine of ENGINES.filter(({ onlyWhenNamed }) => !onlyWhenNamed)) {
    const request = requestFor(engine, options);
    const room = await engine.check(request);
    if (room.available) {
      return {
        targets: [{ label: engine.name, engine, request, room }],
        why: [`Using ${engine.name} (${room.how}).`, ...passedOver].join(" "),
      };
    }
    passedOver.push(`Not ${engine.name}: ${whyUnavailable(room)}`);
  }
  throw new InputError(`No engine can run here as asked.\n${passedOver.join("\n")}`);
}
