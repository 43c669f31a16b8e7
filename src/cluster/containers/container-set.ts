import { setMaxListeners } from "node:events";
import { getContainerRuntimeClient } from "testcontainers";
import { EngineFailure, InputError, messageOf } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import { sum } from "../../common/lists.ts";
import { scrubber } from "../../common/scrub.ts";
import type { Links } from "../links.ts";
import { LOOPBACK } from "../ports.ts";
import { unlessAborted } from "../waiting.ts";
import { likelyCause } from "./causes.ts";
import { Container, type ContainerSpec } from "./container.ts";
import { failureAtExit } from "./container-exit.ts";
import { labelsFor, removeAtExit, removeCluster } from "./leftovers.ts";
import { limiterOf, Sidecar } from "./limiter.ts";
import { type PullContext, pullImages } from "./pull.ts";
import type { Runtime } from "./runtime.ts";

export interface SetRequest {
  runtime: Runtime;
  /** The engine's name, for labels. */
  engine: string;
  containers: ContainerSpec[];
  /** Absolute paths that are one folder, a Docker volume, in all containers. A path that the image lacks is root's. */
  sharedFolders?: string[];
  /** After `ready`, `stop` leaves the containers running, and only `layoutbench clean --kept` removes them. */
  keep?: boolean;
  /** Runs beside each data node, so that its link can be limited. */
  limiterImage?: string;
}

/** An engine's `StartContext` fits. */
export interface SetContext extends PullContext {
  id: string;
}

/** Docker Desktop's default can be 65,535 bytes, and a limited link drops a packet that is larger than its burst. */
const ETHERNET_MTU = { "com.docker.network.driver.mtu": "1500" };

const networkName = (id: string) => `layoutbench-${id}`;

/** The name by which the containers of run `id` reach the one called `name`. Known before any has started. */
export const hostNameOf = (id: string, name: string): string => `${networkName(id)}-${name}`;

/** testcontainers is set up through the process's environment alone, and keeps the first runtime that it finds. */
async function pointTestcontainersAt(runtime: Runtime, network: string): Promise<void> {
  Object.assign(process.env, runtime.variables, {
    TESTCONTAINERS_HOST_OVERRIDE: LOOPBACK,
    // Its reaper listens on every interface, and would remove a kept cluster.
    TESTCONTAINERS_RYUK_DISABLED: "true",
  });
  const client = await getContainerRuntimeClient();
  await client.network
    .getById(network)
    .inspect()
    .catch(() => {
      throw new InputError(
        `testcontainers is set to use another container runtime than ${runtime.name}. Remove tc.host from ~/.testcontainers.properties.`,
      );
    });
}

/** The containers of one cluster, on a network of their own. When any of them ends, the cluster has failed. */
export class ContainerSet {
  /** In the order asked for. */
  readonly containers: Container[] = [];
  /** Container names and addresses, each with a documentation address to store in its place. */
  readonly privateText = new Map<string, string>();
  readonly #failure = new AbortController();
  /** Aborted with an `EngineFailure` that gives the likely cause and the end of the dead container's logs. */
  readonly failure = this.#failure.signal;
  readonly #request: SetRequest;
  readonly #id: string;
  readonly #watching = new AbortController();
  readonly #cancelRemovalAtExit: () => void;
  readonly #starts: Promise<Container>[] = [];
  readonly #sidecars: Sidecar[] = [];
  #isKept = false;
  #stopping?: Promise<void>;

  private constructor(request: SetRequest, id: string) {
    this.#request = request;
    this.#id = id;
    // Each container is watched through it.
    setMaxListeners(0, this.#watching.signal);
    this.#cancelRemovalAtExit = removeAtExit(request.runtime, id);
  }

  /** Pulls missing images and returns once every container runs. On failure or abort it leaves nothing. */
  static async start(request: SetRequest, context: SetContext): Promise<ContainerSet> {
    const images = request.containers.map(({ image }) => image);
    await pullImages(request.runtime, images.concat(request.limiterImage ?? []), context);
    context.progress(`starting ${plural(request.containers.length, "container")}`);
    const set = new ContainerSet(request, context.id);
    try {
      await set.#start(context.signal);
    } catch (error) {
      await set.stop();
      context.signal.throwIfAborted();
      if (error instanceof InputError || error instanceof EngineFailure) throw error;
      const text = messageOf(error).trim();
      throw new EngineFailure(
        `${request.runtime.name} could not start the containers: ${text}\n${likelyCause({ text })}`.trim(),
      );
    }
    return set;
  }

  async #start(signal: AbortSignal): Promise<void> {
    const { runtime, engine, containers, sharedFolders = [], keep = false, limiterImage } = this.#request;
    const labels = labelsFor(this.#id, engine, keep);
    const network = networkName(this.#id);
    const options = limiterImage ? ETHERNET_MTU : {};
    await runtime.docker.createNetwork({ Name: network, Driver: "bridge", Labels: labels, Options: options });
    await pointTestcontainersAt(runtime, network);
    const volumes = sharedFolders.map((path, index) => ({ name: `${network}-shared-${index + 1}`, path }));
    for (const { name } of volumes) await runtime.docker.createVolume({ Name: name, Labels: labels });

    // One at a time, as Docker fills a new volume from the image of the first container that mounts it.
    for (const [index, spec] of containers.entries()) {
      signal.throwIfAborted();
      const hostName = hostNameOf(this.#id, spec.name);
      const publicName = `192.0.2.${index + 1}`;
      this.privateText.set(hostName, publicName).set(`${hostName}.${network}`, publicName);
      const starting = Container.start(spec, { hostName, network, labels, volumes });
      this.#starts.push(starting);
      const death = this.#failAtEndOf(hostName, spec);
      const container = await unlessAborted(starting, AbortSignal.any([signal, this.failure]));
      // A container that has already ended has no address.
      if (!container.address) await unlessAborted(death, signal);
      this.failure.throwIfAborted();
      this.containers.push(container);
      this.privateText.set(container.address, publicName);
    }

    if (!limiterImage) return;
    for (const node of this.#dataNodes) {
      signal.throwIfAborted();
      const sidecar = await Sidecar.start(runtime.docker, node, limiterImage, labels);
      this.#sidecars.push(sidecar);
      void this.#failAtEndOf(sidecar.name, sidecar);
    }
    await this.#sidecars[0]?.check(signal);
  }

  async #failAtEndOf(hostName: string, spec: Pick<ContainerSpec, "title">): Promise<void> {
    const error = await failureAtExit(this.#request.runtime, hostName, spec, this.#watching.signal);
    // Scrubbed here, because the error of a failed start is stored before anyone has `privateText`.
    error.message = scrubber(this.privateText)(error.message);
    if (!this.#watching.signal.aborted) this.#failure.abort(error);
  }

  get #dataNodes(): Container[] {
    return this.containers.filter(({ spec }) => spec.isDataNode);
  }

  /** Undefined for a set without data nodes. */
  get links(): Links | undefined {
    const nodes = this.#dataNodes;
    if (nodes.length === 0) return undefined;
    return {
      sentBytes: async () => sum(await Promise.all(nodes.map((node) => node.sentBytes()))),
      limiter: this.#sidecars.length > 0 ? limiterOf(this.#sidecars) : undefined,
    };
  }

  /** The container whose spec has this name. */
  get(name: string): Container {
    const found = this.containers.find(({ spec }) => spec.name === name);
    if (!found) throw new Error(`The set has no container "${name}".`);
    return found;
  }

  /** Called once the servers answer. Only then does `keep` take effect, so a cluster that failed to start is not kept. */
  ready(): void {
    this.#isKept = this.#request.keep === true;
    if (this.#isKept) this.#cancelRemovalAtExit();
  }

  /** With `keep`: these lines on how to connect, and one on how to remove it. */
  kept(...howToConnect: string[]): string[] | undefined {
    return this.#request.keep ? [...howToConnect, "Remove it with: layoutbench clean --kept"] : undefined;
  }

  /** Removes everything or, if it is kept, only lifts any limit. Safe to call twice. */
  stop(): Promise<void> {
    this.#watching.abort();
    this.#stopping ??= this.#isKept ? this.#removeSidecars() : this.#remove();
    return this.#stopping;
  }

  async #removeSidecars(): Promise<void> {
    // One that is gone has lifted its limit, or has failed the cluster.
    await Promise.allSettled(this.#sidecars.map((sidecar) => sidecar.remove()));
  }

  async #remove(): Promise<void> {
    for (const sidecar of this.#sidecars) sidecar.release();
    const { docker, name } = this.#request.runtime;
    try {
      // The first pass ends a start that is under way; the second takes what that start had yet to create.
      await removeCluster(docker, this.#id).catch(() => {});
      await Promise.allSettled(this.#starts);
      await removeCluster(docker, this.#id);
    } catch (error) {
      const problem = `${name} did not remove the containers: ${messageOf(error)}. Once it answers, run: layoutbench clean`;
      // A runtime that has gone is already the cluster's failure, which this must not hide.
      if (!this.failure.aborted) throw new EngineFailure(problem);
    } finally {
      this.#cancelRemovalAtExit();
    }
  }
}
