import type Docker from "dockerode";
import { InputError } from "../../common/errors.ts";
import { formatList } from "../../common/format.ts";
import { unique } from "../../common/lists.ts";
import { suggest } from "../../common/suggest.ts";
import { statusOf } from "./leftovers.ts";
import type { Runtime } from "./runtime.ts";

/** `[REGISTRY[:PORT]/]NAME[:TAG][@DIGEST]`. It goes into the path of a request, so nothing else may pass. */
const IMAGE =
  /^(\w[\w.-]*(:\d+)?\/)?[a-z0-9][a-z0-9_.-]*(\/[a-z0-9][a-z0-9_.-]*)*(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?$/;

/** The image of each role: its default, or what the user gave as `ROLE=IMAGE` or, for every role, as `IMAGE`. */
export function chooseImages<Role extends string>(
  defaults: Record<Role, string>,
  given: readonly string[] = [],
): Record<Role, string> {
  const roles = Object.keys(defaults);
  const chosen = new Map<string | undefined, string>();
  for (const text of given) {
    const [, role, image = ""] = text.match(/^(?:([^=]*)=)?(.*)$/s) ?? [];
    if (role !== undefined && !roles.includes(role)) {
      throw new InputError(`--image ${text} names no role of this engine. ${suggest(role, roles)}`);
    }
    if (!IMAGE.test(image)) {
      const examples = formatList(Object.entries(defaults).map((pair) => `--image ${pair.join("=")}`));
      throw new InputError(`"${image}" is not the name of an image. Write it as in ${examples}.`);
    }
    if (chosen.has(role)) throw new InputError(`--image is given twice for ${role ?? "every role"}. Remove one.`);
    chosen.set(role, image);
  }
  const images = Object.entries(defaults).map(([role, image]) => [
    role,
    chosen.get(role) ?? chosen.get(undefined) ?? image,
  ]);
  return Object.fromEntries(images);
}

/**
 * Divides what `--image` gave among the engines that a run starts, each named as `NAME` or `NAME@VERSION`.
 * `ENGINE:ROLE=IMAGE` says whose an image is, which only a run of one engine may leave out.
 */
export function imagesByEngine(engines: readonly string[], given: readonly string[] = []): Map<string, string[]> {
  const names = unique(engines);
  const images = new Map<string, string[]>();
  for (const text of given) {
    const [, named, image = text] = text.match(/^([^:=]*):(.*=.*)$/s) ?? [];
    if (named === undefined && names.length > 1) {
      throw new InputError(
        `--image ${text} does not say which engine it is for. Write ENGINE:ROLE=IMAGE, where ENGINE is ${formatList(names, "disjunction")}.`,
      );
    }
    const engine = names.find((name) => named === undefined || name.toLowerCase() === named.toLowerCase());
    if (engine) images.set(engine, [...(images.get(engine) ?? []), image]);
    else if (named !== undefined) {
      const fix = names.length > 0 ? suggest(named, names) : `Add --engine ${named}.`;
      throw new InputError(`--image ${text} is for an engine that this run does not start. ${fix}`);
    }
  }
  return images;
}

/** v0.14, for amd64 and arm64. It has `tc` and `iperf3`. */
const LIMITER_IMAGE = "nicolaka/netshoot@sha256:7f08c4aff13ff61a35d30e30c5c1ea8396eac6ab4ce19fd02d5a4b3b5d0d09a2";

/** Separates what `--image` gave into the image that limits links, whose role is `tc`, and the engine's own. */
export function takeLimiterImage(given: readonly string[] = []): { limiterImage: string; images?: string[] } {
  const isLimiter = (text: string) => text.startsWith("tc=");
  const images = given.filter((text) => !isLimiter(text));
  const { tc } = chooseImages({ tc: LIMITER_IMAGE }, given.filter(isLimiter));
  return { limiterImage: tc, images: images.length > 0 ? images : undefined };
}

/** Undefined when the runtime has yet to download it. */
export function localImage({ docker }: Runtime, image: string): Promise<Docker.ImageInspectInfo | undefined> {
  return docker
    .getImage(image)
    .inspect()
    .catch((error) => {
      if (statusOf(error) === 404) return undefined;
      throw error;
    });
}
