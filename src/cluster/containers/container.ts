import {
  GenericContainer,
  getContainerRuntimeClient,
  type StartedTestContainer,
  type WaitStrategy,
} from "testcontainers";
import { EngineFailure } from "../../common/errors.ts";
import { LOOPBACK } from "../ports.ts";
import { unlessAborted } from "../waiting.ts";
import { execIn } from "./exec.ts";

/** A local file or a text, and its absolute path in the container. Missing folders are made. */
export type FileCopy = { target: string; mode?: number } & ({ source: string } | { content: string });

export interface ContainerSpec {
  /** Unique in its set: lower-case letters, digits and hyphens. */
  name: string;
  /** As it should start a sentence: "StarRocks BE 2". */
  title: string;
  image: string;
  /** Replaces both the image's entry point and its command. */
  command: string[];
  env?: Record<string, string>;
  /** In place of the image's user. */
  user?: string;
  /** Published on this machine's loopback. Inside the container the server must listen on every interface. */
  ports?: number[];
  /** A hard limit, with no swap. */
  memoryBytes?: number;
  /** The size of /dev/shm, where Docker's 64 MB is too little. */
  sharedMemoryBytes?: number;
  /** True for one that holds a share of the tables. Its link is counted, and can be limited. */
  isDataNode?: boolean;
  /** Copied in before it starts. */
  files?: FileCopy[];
  /** Absolute paths whose last lines are shown, after its output, when it dies. */
  logFiles?: string[];
}

/** Where a container stands in its set. */
export interface Placement {
  hostName: string;
  network: string;
  labels: Record<string, string>;
  volumes: { name: string; path: string }[];
}

export const SENT_BYTES_FILE = "/sys/class/net/eth0/statistics/tx_bytes";

const READABLE = 0o644;
const withModes = (files: FileCopy[]) => files.map((file) => ({ mode: READABLE, ...file }));
const localFiles = (files: FileCopy[]) => withModes(files).filter((file) => "source" in file);
const texts = (files: FileCopy[]) => withModes(files).filter((file) => "content" in file);

/** Each engine proves its own readiness, and a server that dies meanwhile must keep its logs. */
const NO_WAITING: WaitStrategy = {
  waitUntilReady: async () => {},
  withStartupTimeout: () => NO_WAITING,
  isStartupTimeoutSet: () => true,
  getStartupTimeout: () => 0,
};

class ConfiguredContainer extends GenericContainer {
  constructor(spec: ContainerSpec, { hostName, network, labels, volumes }: Placement) {
    super(spec.image);
    const { ports = [], files = [], memoryBytes } = spec;
    // No network aliases: with them testcontainers joins the default bridge too, and a server may pick that address.
    this.withName(hostName)
      .withHostname(hostName)
      .withNetworkMode(network)
      .withLabels(labels)
      .withEntrypoint(spec.command)
      .withEnvironment(spec.env ?? {})
      .withExposedPorts(...ports)
      .withCopyFilesToContainer(localFiles(files))
      .withCopyContentToContainer(texts(files))
      .withWaitStrategy(NO_WAITING);
    if (spec.user) this.withUser(spec.user);
    // What testcontainers has no option for. Left alone, it publishes ports on every interface.
    Object.assign(this.hostConfig, {
      PortBindings: Object.fromEntries(ports.map((port) => [`${port}/tcp`, [{ HostIp: LOOPBACK, HostPort: "0" }]])),
      Mounts: volumes.map(({ name, path }) => ({ Type: "volume", Source: name, Target: path })),
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      ShmSize: spec.sharedMemoryBytes,
    });
  }
}

/** A running member of a `ContainerSet`. */
export class Container {
  readonly spec: ContainerSpec;
  /** Its name for Docker, which the other containers can look up. */
  readonly hostName: string;
  /** Its only IP address. The other containers can reach it; this machine may not. */
  readonly address: string;
  readonly #started: StartedTestContainer;

  private constructor(spec: ContainerSpec, placement: Placement, started: StartedTestContainer) {
    this.spec = spec;
    this.hostName = placement.hostName;
    this.address = started.getIpAddress(placement.network);
    this.#started = started;
  }

  static async start(spec: ContainerSpec, placement: Placement): Promise<Container> {
    return new Container(spec, placement, await new ConfiguredContainer(spec, placement).start());
  }

  /** The port on `LOOPBACK` that leads to one of `spec.ports`. It may accept and drop connections until the server is up. */
  port(inside: number): number {
    return this.#started.getMappedPort(inside);
  }

  /** The command's standard output. Rejects unless it exits with 0. After an abort the command itself goes on. */
  async exec(command: string[], signal?: AbortSignal): Promise<string> {
    const client = await getContainerRuntimeClient();
    const { exitCode, stdout, output } = await execIn(client.container.getById(this.hostName), command, signal);
    if (exitCode === 0) return stdout;
    throw new EngineFailure(
      `${this.spec.title} ran ${command[0]}, which exited with code ${exitCode}: ${output.trim()}`,
    );
  }

  /** Streams the files in. A target under one of the set's `sharedFolders` reaches every container. */
  async copyIn(files: FileCopy[], signal: AbortSignal): Promise<void> {
    const [local, written] = [localFiles(files), texts(files)];
    if (local.length > 0) await unlessAborted(this.#started.copyFilesToContainer(local), signal);
    if (written.length > 0) await unlessAborted(this.#started.copyContentToContainer(written), signal);
  }

  /** What its network interface has sent since it started, headers included. */
  async sentBytes(): Promise<number> {
    return Number(BigInt(await this.exec(["cat", SENT_BYTES_FILE])));
  }
}
