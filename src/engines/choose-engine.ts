import { imagesByEngine } from "../cluster/containers/images.ts";
import { InputError, whyUnavailable } from "../common/errors.ts";
import { suggest } from "../common/suggest.ts";
import { schemeOf } from "./connecting/url.ts";
import type { Availability, Available, Engine, EngineRequest } from "./engine.ts";
import { whyPrivate } from "./private-settings.ts";
import { ENGINES, engineNames } from "./registry.ts";

/** What choosing needs of an engine or a row store. */
type Choice = Pick<Engine, "name" | "check" | "onlyWhenNamed"> & { defaultNodes?: number };

/** All that a command can run on, and how `--engine` and `--url` name one. */
export interface Catalog<Kind extends Choice> {
  all: readonly Kind[];
  parse(text: string): { engine: Kind; version?: string; settings: Record<string, string> };
  forUrl(url: string, engineName?: string): Kind;
}

/** An engine that a run will use, and how. */
export interface Target<Kind extends Choice = Engine> {
  /** Its name in reports; unique in a run. */
  label: string;
  engine: Kind;
  request: EngineRequest;
  /** Given with `--engine`. They win over the scenario's in every layout. */
  settings: Record<string, string>;
  room: Available;
}

export type EngineOptions = Omit<EngineRequest, "version" | "nodes"> & { nodes?: number };

/** Reads `NAME[@VERSION][,SETTING=VALUE…]`. */
export function parseEngine(text: string): { engine: Engine; version?: string; settings: Record<string, string> } {
  // A comma that no name and equals sign follow is part of a value.
  const [head = "", ...pairs] = text.split(/,(?=[\w.-]+=)/);
  const [name = "", ...version] = head.split("@");
  const found = ENGINES.find((each) => each.name === name.toLowerCase());
  if (!found) {
    const fix = name.includes(",") ? "Write a setting as in spark,NAME=VALUE." : suggest(name, engineNames());
    throw new InputError(`There is no engine "${name}". ${fix}`);
  }
  const settings = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  const secret = Object.entries(settings).map(whyPrivate).find(Boolean);
  if (secret) throw new InputError(secret);
  return {
    engine: found,
    version: version.length > 0 ? version.join("@") : undefined,
    settings,
  };
}

const settingsSuffix = (settings: Target["settings"]): string =>
  Object.entries(settings)
    .map(([name, value]) => `,${name}=${value}`)
    .join("");

const nameWithVersion = ({ name }: Choice, version?: string): string => (version ? `${name}@${version}` : name);

/** The `--engine` value that asks for this target. */
export function engineArgument({
  engine,
  request: { version },
  settings,
}: Omit<Target<Choice>, "room" | "label">): string {
  return `${nameWithVersion(engine, version)}${settingsSuffix(settings)}`;
}

export function requestFor(engine: Choice, options: EngineOptions, version?: string): EngineRequest {
  return { ...options, version, nodes: options.nodes ?? engine.defaultNodes ?? 1 };
}

/** The engine that a URL's scheme names, or else the one named. No message repeats the URL, which may hold a secret. */
export function engineForUrl(url: string, engineName?: string): Engine {
  const engine = ENGINES.find(({ name, server }) => (server?.schemes ?? [name]).includes(schemeOf(url)));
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

const ENGINE_CATALOG: Catalog<Engine> = { all: ENGINES, parse: parseEngine, forUrl: engineForUrl };

export const requestsFor = (wanted: Wanted, options: EngineOptions) => requestsAmong(ENGINE_CATALOG, wanted, options);

export const chooseTargets = (wanted: Wanted, options: EngineOptions) => chooseAmong(ENGINE_CATALOG, wanted, options);

function requestsAmong<Kind extends Choice>(
  catalog: Catalog<Kind>,
  { names, urls }: Wanted,
  options: EngineOptions,
): Omit<Target<Kind>, "room">[] {
  const named = names.map(catalog.parse);
  const theirs = urls.flatMap((url, index) => {
    const engine = catalog.forUrl(
      url,
      new Set(named.map((each) => each.engine.name)).size === 1 ? names[0] : undefined,
    );
    const asNamed = named.filter((each) => each.engine.name === engine.name && each.version === undefined);
    return (asNamed.length > 0 ? asNamed : [{ engine, settings: {} }]).map((each) => ({
      ...each,
      url,
      number: index + 1,
    }));
  });
  const ours = named.filter(
    ({ engine, version }) => version !== undefined || !theirs.some((cluster) => cluster.engine.name === engine.name),
  );
  if (theirs.length > 0 && ours.length === 0 && (options.nodes || options.containers || options.images)) {
    throw new InputError(
      "--nodes, --containers and --image apply to a cluster that layoutbench starts, but --url names one that is already running. Remove them.",
    );
  }
  const images = imagesByEngine(
    ours.map(({ engine, version }) => nameWithVersion(engine, version)),
    options.images,
  );
  const { cacheFolder, env, keep, resourceGroup, fromTables, withoutFiles } = options;
  return [
    ...theirs.map(({ url, number, engine, settings }) => ({
      label: `${engine.name}${urls.length > 1 || ours.length > 0 ? `-url${number}` : ""}${settingsSuffix(settings)}`,
      engine,
      settings,
      request: { ...requestFor(engine, { cacheFolder, env, keep, resourceGroup, fromTables, withoutFiles }), url },
    })),
    ...ours.map(({ engine, version, settings }) => {
      const own = { ...options, images: images.get(nameWithVersion(engine, version)), resourceGroup: undefined };
      const target = { engine, settings, request: requestFor(engine, own, version) };
      return { ...target, label: engineArgument(target) };
    }),
  ];
}

/** As `engine.check`, which also refuses links that cannot be limited as asked. */
async function roomFor(engine: Choice, request: EngineRequest): Promise<Availability> {
  const room = await engine.check(request);
  if (!room.available || !request.limiterImage) return room;
  if (!room.inContainers) {
    const reason = "--network limits the link of each node's container, and this engine would run without containers.";
    const fix = "Leave out --network, or use an engine with several nodes, with Docker running and --containers.";
    return { available: false, reason, fix };
  }
  if (request.nodes > 1) return room;
  const reason = "--network limits the links between data nodes, and there would be only one.";
  return { available: false, reason, fix: "Give --nodes 2 or more." };
}

/** Without `--nodes`, a cluster that does not fit is made smaller, down to two nodes: one would shuffle nothing. */
export async function checkRequest(
  engine: Choice,
  request: EngineRequest,
  nodesOption: number | undefined,
): Promise<{ request: EngineRequest; room: Availability }> {
  const room = await roomFor(engine, request);
  if (room.available || nodesOption !== undefined) return { request, room };
  const nodes = room.nodesThatFit ?? 0;
  if (nodes < 2) return { request, room };

  const smaller = { ...request, nodes };
  const found = await roomFor(engine, smaller);
  if (!found.available) return { request, room };
  const how = `${found.how}; ${nodes} nodes, as there is too little memory for ${request.nodes}`;
  return { request: smaller, room: { ...found, how } };
}

async function checked<Kind extends Choice>(
  target: Omit<Target<Kind>, "room">,
  options: EngineOptions,
): Promise<Target<Kind>> {
  const { request, room } = await checkRequest(target.engine, target.request, options.nodes);
  if (!room.available) throw new InputError(`${target.label} cannot run here: ${whyUnavailable(room)}`);
  return { ...target, request, room };
}

/** The engines named, which are never replaced, or else the first that can run. `why` says which and why. */
export async function chooseAmong<Kind extends Choice>(
  catalog: Catalog<Kind>,
  wanted: Wanted,
  options: EngineOptions,
): Promise<{ targets: Target<Kind>[]; why: string }> {
  if (options.resourceGroup !== undefined && wanted.urls.length === 0) {
    throw new InputError("--resource-group applies to your own cluster. Add --url, or remove it.");
  }
  if (options.limiterImage && wanted.urls.length > 0) {
    throw new InputError(
      "--network limits the links of containers that layoutbench starts, but --url names a cluster with a network of its own. Remove one.",
    );
  }
  const requests = requestsAmong(catalog, wanted, options);
  if (requests.length > 0) {
    const twice = requests.find(({ label }, index) => requests.findIndex((other) => other.label === label) < index);
    if (twice) throw new InputError(`--engine ${twice.label} is given twice. Remove one.`);
    const targets = await Promise.all(requests.map((target) => checked(target, options)));
    return {
      targets,
      why: `Using ${targets.map(({ label, room }) => `${label} as asked (${room.how})`).join(", and ")}.`,
    };
  }
  const passedOver: string[] = [];
  for (const engine of catalog.all.filter(({ onlyWhenNamed }) => !onlyWhenNamed)) {
    const { request, room } = await checkRequest(engine, requestFor(engine, options), options.nodes);
    if (room.available) {
      return {
        targets: [{ label: engine.name, engine, request, settings: {}, room }],
        why: [`Using ${engine.name} (${room.how}).`, ...passedOver].join(" "),
      };
    }
    passedOver.push(`Not ${engine.name}: ${whyUnavailable(room)}`);
  }
  throw new InputError(`No engine can run here as asked.\n${passedOver.join("\n")}`);
}
