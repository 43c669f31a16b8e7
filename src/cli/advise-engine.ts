import { availableParallelism } from "node:os";
import type { ClusterSize } from "../advisor/movement/movement.ts";
import { datasetSection } from "../advisor/tables/scenario-tables.ts";
import { mean } from "../analysis/statistics.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import {
  chooseTargets,
  engineForUrl,
  parseEngine,
  requestFor,
  type Target,
  type Wanted,
} from "../engines/choose-engine.ts";
import { type AdvisableEngine, type Engine, isAdvisable } from "../engines/engine.ts";
import { ENGINES } from "../engines/registry.ts";
import { findScenario } from "../scenario/shipped.ts";
import type { AdviseOptions } from "./advise-options.ts";
import type { Context } from "./context.ts";

/** For a cluster that is not on this machine. */
const CORES_PER_NODE = 8;

export interface Rules {
  engine: AdvisableEngine;
  why: string;
}

const advisable = () => ENGINES.filter(isAdvisable);
const rules = (engine: AdvisableEngine, why: string): Rules => ({
  engine,
  why: `Advising for ${engine.name}, ${why}.`,
});

/** Undefined when the options name no engine. */
export function namedRules({ engine: name, url, nodes }: AdviseOptions): Rules | undefined {
  const named = name === undefined ? undefined : parseEngine(name);
  const behindUrl = url === undefined ? undefined : engineForUrl(url, name);
  if (named && behindUrl && named.engine.name !== behindUrl.name) {
    throw new InputError(`--engine names ${named.engine.name}, and --url leads to ${behindUrl.name}. Remove --engine.`);
  }
  if (named?.version !== undefined && behindUrl) {
    throw new InputError("--engine names a version to start, and --url a cluster that runs. Remove the version.");
  }
  const engine = named?.engine ?? behindUrl;
  if (!engine) return undefined;
  if (isAdvisable(engine) && !engine.shuffles(nodes ?? engine.defaultNodes)) {
    throw new InputError(
      `One ${engine.name} server has no shuffle, so a distribution key cannot reduce it. Give the number of shards, as in --nodes 3.`,
    );
  }
  if (isAdvisable(engine)) return rules(engine, named ? "as asked" : "which --url leads to");
  const others = advisable().map((each) => each.name);
  throw new InputError(
    `${engine.name} has no shuffle that advise can estimate, so it gets no distribution keys. Use --engine ${formatList(others, "disjunction")}; it need not be installed.`,
  );
}

/** With `--url`, `--nodes` only describes the cluster. */
export const engineOptions = ({ env }: Context, { url, nodes, containers, image, resourceGroup }: AdviseOptions) => ({
  nodes: url === undefined ? nodes : undefined,
  containers,
  images: image,
  resourceGroup,
  cacheFolder: cacheFolder(env),
  env,
});

export async function defaultRules(context: Context, options: AdviseOptions, logged: string[]): Promise<Rules> {
  const writers = advisable().filter(({ name }) => logged.includes(name));
  if (writers.length > 1) {
    throw new InputError(
      `The logs are from ${formatList(writers.map(({ name }) => name))}, whose rules differ. Name one with --engine.`,
    );
  }
  if (writers[0]) return rules(writers[0], "which wrote the logs");
  for (const engine of advisable().filter(({ onlyWhenNamed }) => !onlyWhenNamed)) {
    const { available } = await engine.check(requestFor(engine, engineOptions(context, options)));
    if (available) return rules(engine, "the first engine that shuffles and can run here; --engine names another");
  }
  return rules(advisable()[0] as AdvisableEngine, "as no engine that shuffles can run here; --engine names another");
}

export const wantedFor = (engine: Engine, { engine: name, url }: AdviseOptions): Wanted => ({
  names: [name ?? engine.name],
  urls: url === undefined ? [] : [url],
});

/** The engine to check the advice on, or why there is none. `--verify` and `--url` insist on one. */
export async function optimiserFor(context: Context, engine: Engine, options: AdviseOptions): Promise<Target | string> {
  const { verify, url, whatIf, stats, scenario } = options;
  const insisted = verify || url !== undefined;
  const turnedOff = "--no-what-if turned the check off.";
  if (stats !== undefined) return "The check needs real tables: give --data DIR or --url in place of --stats.";
  if (!whatIf && !verify) return turnedOff;
  if (!insisted && options.engine === undefined) return `To check it, add --engine ${engine.name}.`;
  const fromTables = url !== undefined && (!scenario || datasetSection(findScenario(scenario)).tables !== undefined);
  try {
    const { targets } = await chooseTargets(wantedFor(engine, options), {
      ...engineOptions(context, options),
      fromTables,
      withoutFiles: fromTables,
    });
    return whatIf ? (targets[0] as Target) : turnedOff;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (!insisted) return error.message;
    throw new InputError(
      verify
        ? `--verify needs a running engine. ${error.message}`
        : `${error.message}\nWith --no-what-if, advise only reads from your cluster.`,
    );
  }
}

/** `nodeCores` is what the cluster behind `--url` says of itself. The options win over it. */
export function clusterSize(engine: Engine, options: AdviseOptions, nodeCores: (number | null)[]): ClusterSize {
  const nodes = options.nodes ?? (nodeCores.length || engine.defaultNodes);
  const known = nodeCores.filter((cores) => cores !== null);
  const coresEach = known.length > 0 ? mean(known) : CORES_PER_NODE;
  const elsewhere = options.url !== undefined || options.stats !== undefined;
  return { nodes, cores: options.cores ?? (elsewhere ? Math.round(nodes * coresEach) : availableParallelism()) };
}

export function whySizeIsAssumed({ url, nodes, cores }: AdviseOptions, nodeCores: (number | null)[]): string[] {
  const missing = [
    ...(nodes === undefined && nodeCores.length === 0 ? ["nodes"] : []),
    ...(cores === undefined && !nodeCores.some(Boolean) ? ["cores"] : []),
  ];
  if (url === undefined || missing.length === 0) return [];
  const fix = formatList(missing.map((name) => `--${name}`));
  return [`The cluster did not say how many ${formatList(missing)} it has, so that is assumed. Give ${fix}.`];
}
