import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";

/** How to reach a container runtime on this machine. */
export interface Endpoint {
  socketPath?: string;
  tcp?: { host: string; port: number; certificates?: string };
  /** The same, as the variables that Docker's clients read. */
  variables: Record<string, string>;
}

const homeIn = (env: NodeJS.ProcessEnv) => env.HOME || homedir();
const dockerFolder = (env: NodeJS.ProcessEnv) => env.DOCKER_CONFIG || join(homeIn(env), ".docker");

/** Undefined when Docker's client has never written the file. */
function readDockerFile(env: NodeJS.ProcessEnv, path: string) {
  try {
    return JSON.parse(readFileSync(join(dockerFolder(env), path), "utf8"));
  } catch {
    return undefined;
  }
}

function contextAddresses(name: string | undefined, env: NodeJS.ProcessEnv): string[] {
  if (!name) return [];
  if (name === "default") return ["unix:///var/run/docker.sock"];
  const folder = createHash("sha256").update(name).digest("hex");
  const address = readDockerFile(env, `contexts/meta/${folder}/meta.json`)?.Endpoints?.docker?.Host;
  return address ? [address] : [];
}

/** Where to look, in order. An address that the user has named is the only one. */
export function candidateAddresses(env: NodeJS.ProcessEnv): { addresses: string[]; namedBy?: string } {
  if (env.DOCKER_HOST) return { addresses: [env.DOCKER_HOST], namedBy: "DOCKER_HOST" };
  if (env.DOCKER_CONTEXT) return { addresses: contextAddresses(env.DOCKER_CONTEXT, env), namedBy: "DOCKER_CONTEXT" };
  const home = homeIn(env);
  const userRun = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const sockets = [
    "/var/run/docker.sock",
    join(home, ".docker/run/docker.sock"),
    join(home, ".docker/desktop/docker.sock"),
    join(userRun, "docker.sock"),
    join(env.COLIMA_HOME || join(home, ".colima"), "default/docker.sock"),
    join(env.XDG_CONFIG_HOME || join(home, ".config"), "colima/default/docker.sock"),
    join(home, ".orbstack/run/docker.sock"),
    join(home, ".rd/docker.sock"),
    join(userRun, "podman/podman.sock"),
    join(env.TMPDIR || tmpdir(), "podman/podman-machine-default-api.sock"),
    join(home, ".local/share/containers/podman/machine/podman.sock"),
    "/run/podman/podman.sock",
  ];
  const current = contextAddresses(readDockerFile(env, "config.json")?.currentContext, env);
  return { addresses: [...new Set([...current, ...sockets.map((path) => `unix://${path}`)])] };
}

/** Undefined for an address that is not a socket or a loopback port of this machine. */
export function endpointAt(address: string, env: NodeJS.ProcessEnv): Endpoint | undefined {
  const [, socketPath] = address.match(/^unix:\/\/(.+)$/) ?? [];
  if (socketPath) return { socketPath, variables: { DOCKER_HOST: address } };
  const [, host, port] = address.match(/^tcp:\/\/(localhost|127\.0\.0\.1):(\d+)\/?$/) ?? [];
  if (!host) return undefined;
  const certificates = env.DOCKER_TLS_VERIFY ? env.DOCKER_CERT_PATH || dockerFolder(env) : undefined;
  const tls = certificates && { DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH: certificates };
  return { tcp: { host, port: Number(port), certificates }, variables: { DOCKER_HOST: address, ...tls } };
}

/** Loads the client only now, so that a machine without a runtime never pays for it. */
export async function connect({ socketPath, tcp }: Endpoint): Promise<Docker> {
  const { default: Client } = await import("dockerode");
  const pem = (name: string) => tcp?.certificates && readFileSync(join(tcp.certificates, `${name}.pem`));
  // Every option is given, even as undefined, or the client fills it in from this process's environment.
  return new Client({
    socketPath,
    host: tcp?.host,
    port: tcp?.port,
    protocol: tcp?.certificates ? "https" : "http",
    ca: pem("ca"),
    cert: pem("cert"),
    key: pem("key"),
  });
}
