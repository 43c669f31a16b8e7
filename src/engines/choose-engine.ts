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

async function named(text: string, options: EngineOptions): Promise<Target> {
  const { engine, version } = parseEngine(text);
  const request = requestFor(engine, options, version);
  const room = await engine.check(request);
  if (!room.available) throw new InputError(`${text} cannot run here: ${room.reason} ${room.fix}`);
  return { label: version ? `${engine.name}@${version}` : engine.name, engine, request, room };
}

/** The engines named, which are never replaced, or else the first that can run. `why` says which and why. */
export async function chooseTargets(
  names: string[],
  options: EngineOptions,
): Promise<{ targets: Target[]; why: string }> {
  if (names.length > 0) {
    const targets = await Promise.all(names.map((name) => named(name, options)));
    const twice = targets.find(({ label }, index) => targets.findIndex((other) => other.label === label) < index);
    if (twice) throw new InputError(`--engine ${twice.label} is given twice. Remove one.`);
    return {
      targets,
      why: `Using ${targets.map(({ label, room }) => `${label} as asked (${room.how})`).join(", then ")}.`,
    };
  }
  const passedOver: string[] = [];
  for (const engine of ENGINES) {
    const request = requestFor(engine, options);
    const room = await engine.check(request);
    if (room.available) {
      return {
        targets: [{ label: engine.name, engine, request, room }],
        why: [`Using ${engine.name} (${room.how}).`, ...passedOver].join(" "),
      };
    }
    passedOver.push(`Not ${engine.name}: ${room.reason} ${room.fix}`);
  }
  throw new InputError(`No engine can run here as asked.\n${passedOver.join("\n")}`);
}
