import { createInterface } from "node:readline";
import { ImageName } from "testcontainers";
import { getAuthConfig } from "testcontainers/build/container-runtime/index.js";
import { EngineFailure, InputError, messageOf } from "../../common/errors.ts";
import { formatBytes, formatDuration } from "../../common/format.ts";
import { unlessAborted } from "../waiting.ts";
import { likelyCause } from "./causes.ts";
import { localImage } from "./images.ts";
import type { Runtime } from "./runtime.ts";

export interface PullContext {
  signal: AbortSignal;
  progress(message: string): void;
  notice(message: string): void;
}

/** A slow line may take hours, so only silence ends a download. Unpacking a layer of gigabytes can be silent. */
const STALL_MS = 20 * 60_000;
const DOCKER_HUB = "https://index.docker.io/v1/";

interface PullEvent {
  id?: string;
  status?: string;
  error?: string;
  errorDetail?: { message?: string };
  progressDetail?: { current?: number; total?: number };
}

/** Turns Docker's events about single layers into one line. A layer's size is known only once it begins. */
function pullTally(): (event: PullEvent) => string {
  const layers = new Map<string, { received: number; size: number; done: boolean }>();
  return ({ id = "", status = "", progressDetail }) => {
    if (status === "Pulling fs layer") layers.set(id, { received: 0, size: 0, done: false });
    const layer = layers.get(id);
    if (layer && status === "Downloading") {
      layer.received = progressDetail?.current ?? layer.received;
      layer.size = Math.max(layer.received, progressDetail?.total ?? 0);
    }
    if (layer && /^(Download|Pull) complete$/.test(status)) layer.received = layer.size;
    if (layer && status === "Pull complete") layer.done = true;
    const all = [...layers.values()];
    const sum = (key: "received" | "size") => formatBytes(all.reduce((total, each) => total + each[key], 0));
    if (all.length === 0) return "asking the registry";
    return `${sum("received")} of ${sum("size")}, ${all.filter(({ done }) => done).length} of ${all.length} layers unpacked`;
  };
}

function pullFailure(image: string, text: string): Error {
  const problem = `Cannot download ${image}: ${text
    .trim()
    .replace(/^\(HTTP code \d+\).*? - /, "")
    .replace(/\.$/, "")}.`;
  if (/no matching manifest|no match for platform/i.test(text)) {
    return new InputError(`${problem} It is not built for this processor. Choose another version.`);
  }
  if (/toomanyrequests|rate limit/i.test(text)) return new EngineFailure(`${problem} Run docker login, or try later.`);
  if (/manifest unknown|not found|denied|unauthorized/i.test(text)) {
    return new InputError(`${problem} Check the version or --image, and run docker login if the image is private.`);
  }
  return new EngineFailure(`${problem} ${likelyCause({ text }) || "Check Docker's network and proxy settings."}`);
}

async function pull({ docker }: Runtime, image: ImageName, context: PullContext): Promise<void> {
  context.notice(`Downloading ${image.string}. Docker keeps it for later runs.`);
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`nothing came for ${formatDuration(STALL_MS)}`)), STALL_MS);
  const abortSignal = AbortSignal.any([context.signal, stalled.signal]);
  const download = async () => {
    // A public image needs no login, so a broken credential helper must not stop it.
    const authconfig = await getAuthConfig(image.registry ?? DOCKER_HUB).catch(() => undefined);
    const input = await docker.pull(image.string, { authconfig, abortSignal });
    const tally = pullTally();
    let shown = "";
    for await (const line of createInterface({ input })) {
      timer.refresh();
      const event: PullEvent = JSON.parse(line || "{}");
      const error = event.errorDetail?.message ?? event.error;
      if (error) throw new Error(error);
      const status = tally(event);
      if (status !== shown) context.progress(`downloading ${image.string}: ${status}`);
      shown = status;
    }
  };
  try {
    await unlessAborted(download(), abortSignal);
  } catch (error) {
    context.signal.throwIfAborted();
    throw pullFailure(image.string, messageOf(error));
  } finally {
    clearTimeout(timer);
  }
}

/** Downloads the images that are missing, and refuses one that would run under emulation. */
export async function pullImages(runtime: Runtime, images: readonly string[], context: PullContext): Promise<void> {
  for (const name of new Set(images)) {
    const image = ImageName.fromString(name);
    if (!(await localImage(runtime, image.string))) await pull(runtime, image, context);
    const built = (await localImage(runtime, image.string))?.Architecture;
    if (built && built !== runtime.architecture) {
      throw new InputError(
        `${name} is built for ${built} and ${runtime.name} runs on ${runtime.architecture}, so it would be emulated and its timings would mean nothing. Remove it (docker rmi ${name}) to download it afresh, or choose another version.`,
      );
    }
  }
}
