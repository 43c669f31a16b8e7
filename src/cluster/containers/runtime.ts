import { existsSync, realpathSync } from "node:fs";
import { hostname, release } from "node:os";
import type Docker from "dockerode";
import { messageOf, Unavailable } from "../../common/errors.ts";
import { formatBytes, formatList } from "../../common/format.ts";
import { freeDiskBytes } from "../machine.ts";
import { candidateAddresses, connect, type Endpoint, endpointAt } from "./endpoints.ts";

/** A container runtime on this machine that has answered. */
export interface Runtime {
  /** "Docker Desktop 28.3.2". */
  name: string;
  docker: Docker;
  /** The environment variables that lead to it. */
  variables: Record<string, string>;
  /** As images spell it: `amd64`, `arm64`. */
  architecture: string;
  cpus: number;
  /** Of the machine or virtual machine that runs the containers. */
  memoryBytes: number;
  /** What a cluster may take: `memoryBytes`, less the system's share and what running containers hold. */
  spareMemoryBytes: number;
  /** Null inside a virtual machine, which cannot be asked without starting a container. */
  freeDiskBytes: number | null;
}

/** Docker Desktop takes several seconds to wake from its resource saver. A missing socket fails at once. */
const ANSWER_MS = 10_000;
const MIB = 2 ** 20;

/** What running containers hold and cannot give back. */
async function heldMemoryBytes(docker: Docker, abortSignal: AbortSignal): Promise<number> {
  const held = async ({ Id }: Docker.ContainerInfo) => {
    const options = { stream: false, "one-shot": true, abortSignal } as const;
    const { stats } = (await docker.getContainer(Id).stats(options)).memory_stats;
    const { anon, total_rss } = stats as { anon?: number; total_rss?: number };
    return anon ?? total_rss ?? 0;
  };
  const running = await docker.listContainers({ abortSignal });
  // A container may end while it is asked.
  const amounts = await Promise.all(running.map((container) => held(container).catch(() => 0)));
  return amounts.reduce((total, bytes) => total + bytes, 0);
}

/** Published ports are on the loopback of the runtime's machine, which a container beside ours cannot reach. */
async function runsUsInOwnNetwork(docker: Docker, abortSignal: AbortSignal): Promise<boolean> {
  if (!existsSync("/.dockerenv")) return false;
  const self = await docker
    .getContainer(hostname())
    .inspect({ abortSignal })
    .catch(() => undefined);
  return self?.Config.Hostname === hostname() && self.HostConfig.NetworkMode !== "host";
}

async function describe(endpoint: Endpoint): Promise<Runtime> {
  const docker = await connect(endpoint);
  const abortSignal = AbortSignal.timeout(ANSWER_MS);
  const ask = (question: "info" | "version") => Reflect.apply(docker[question], docker, [{ abortSignal }]);
  const [info, version] = await Promise.all([ask("info"), ask("version") as Promise<Docker.DockerVersion>]);
  if (info.OSType !== "linux") {
    throw new Unavailable(`Docker is set to run ${info.OSType} containers.`, "Switch it to Linux containers.");
  }
  if (await runsUsInOwnNetwork(docker, abortSignal)) {
    throw new Unavailable(
      "layoutbench is itself in a container, from which ports on the host's loopback cannot be reached.",
      "Run it on the host, or start its container with --network host.",
    );
  }
  const desktop = info.OperatingSystem === "Docker Desktop";
  const product = version.Components?.some(({ Name }) => Name.startsWith("Podman")) ? "Podman" : "Docker";
  const native = !desktop && info.KernelVersion === release() && info.Name === hostname();
  // A virtual machine only has to keep its kernel and daemon going; this machine also runs the harness and the user's work.
  const systemBytes = native ? Math.max(1536 * MIB, info.MemTotal / 5) : Math.max(512 * MIB, info.MemTotal / 16);
  return {
    name: `${desktop ? "Docker Desktop" : product} ${version.Version}`,
    docker,
    variables: endpoint.variables,
    architecture: version.Arch,
    cpus: info.NCPU,
    memoryBytes: info.MemTotal,
    spareMemoryBytes: Math.max(0, info.MemTotal - systemBytes - (await heldMemoryBytes(docker, abortSignal))),
    freeDiskBytes: native ? await freeDiskBytes(info.DockerRootDir) : null,
  };
}

function whyNoAnswer(address: string, error: unknown): Unavailable {
  const { code, name } = error as NodeJS.ErrnoException;
  if (code === "EACCES") {
    return new Unavailable(`This user may not open ${address}.`, "Join the docker group, or use rootless Docker.");
  }
  const cause = name === "AbortError" ? `no answer in ${ANSWER_MS / 1000} s` : (code ?? messageOf(error).trim());
  return new Unavailable(
    `No container runtime answers at ${address} (${cause}).`,
    "Start Docker, or correct DOCKER_HOST.",
  );
}

/**
 * The first runtime that answers. With `DOCKER_HOST` or `DOCKER_CONTEXT` in `env`, no other is tried.
 * It starts and changes nothing. Without a runtime it throws `Unavailable`.
 */
export async function findRuntime(env: NodeJS.ProcessEnv): Promise<Runtime> {
  if (process.platform === "win32" && !env.DOCKER_HOST?.startsWith("tcp://")) {
    throw new Unavailable(
      "layoutbench does not reach Docker through a Windows named pipe.",
      "Run it in WSL 2, with Docker Desktop's WSL integration turned on.",
    );
  }
  const { addresses, namedBy } = candidateAddresses(env);
  let refusal: Unavailable | undefined;
  const asked = new Set<string>();
  for (const address of addresses) {
    const endpoint = endpointAt(address, env);
    if (!endpoint) {
      refusal ??= new Unavailable(
        `The container runtime at ${address.replace(/\/\/.*@/, "//")} is not a socket or loopback port of this machine, and servers without a password are never published to a network.`,
        "Run layoutbench on that machine, set DOCKER_HOST to a local runtime (unix:///PATH), or use your own cluster with --url.",
      );
    } else if (endpoint.socketPath && !existsSync(endpoint.socketPath)) {
      if (namedBy) refusal = whyNoAnswer(address, { code: "there is no such socket" });
    } else {
      // Several of the usual paths are links to one socket, which may take its time to fail.
      const target = endpoint.socketPath ? realpathSync(endpoint.socketPath) : address;
      if (asked.has(target)) continue;
      asked.add(target);
      try {
        return await describe(endpoint);
      } catch (error) {
        refusal ??= error instanceof Unavailable ? error : whyNoAnswer(address, error);
      }
    }
  }
  if (namedBy) throw refusal ?? new Unavailable(`${namedBy} names no Docker context.`, "Correct it, or unset it.");
  const known = formatList(["Docker Desktop", "Docker Engine", "Colima", "Podman"], "disjunction");
  throw refusal ?? new Unavailable("No container runtime is running.", `Start ${known}, or set DOCKER_HOST.`);
}

/** The runtime as a phrase: "Docker Desktop 28.3.2 with 8 cores and 8.22 GB". */
export function runtimeText({ name, cpus, memoryBytes }: Runtime): string {
  return `${name} with ${cpus} cores and ${formatBytes(memoryBytes)}`;
}
