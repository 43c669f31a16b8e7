import type { Duplex } from "node:stream";
import type Docker from "dockerode";
import { ImageName } from "testcontainers";
import { EngineFailure } from "../../common/errors.ts";
import { LINK_RATES } from "../link-rate.ts";
import type { LinkLimiter } from "../links.ts";
import { type Container, SENT_BYTES_FILE } from "./container.ts";
import { execIn } from "./exec.ts";

/**
 * What may pass at once after a pause, as a time at the full rate. More would let a small shuffle through unlimited.
 * With less, a late timer would leave the link idle. From 300Mbit on, a whole TCP segment of 64 kB fits, so the kernel
 * need not spend the engines' processor time on cutting it into packets.
 */
const BURST_SECONDS = 0.002;
/** Long enough that a few streams lose no packets, and short enough for a heartbeat to wait behind it. */
const QUEUE = { seconds: 0.2, leastBytes: 1e6 };
const CLOSE_MS = 30_000;

const LIFT = "tc qdisc del dev eth0 root";

function limitScript(bitsPerSecond: number): string {
  const bytesIn = (seconds: number) => Math.round((bitsPerSecond / 8) * seconds);
  const queueBytes = Math.max(QUEUE.leastBytes, bytesIn(QUEUE.seconds));
  return `tc qdisc replace dev eth0 root tbf rate ${bitsPerSecond}bit burst ${bytesIn(BURST_SECONDS)} limit ${queueBytes}`;
}

/** Its input closes however layoutbench ends, even by `kill -9`, so no kept cluster stays limited. */
const UNTIL_INPUT_ENDS = `iperf3 --server > /dev/null & cat > /dev/null; ${LIFT}`;

/** Prints the clock and the byte counter twice, in the middle of a stream. Read from outside, they would be late. */
const measureScript = (peer: string) => `set -e
iperf3 --client ${peer} --time 2 >&2 &
for pause in 0.5 1; do sleep $pause; cat /proc/uptime ${SENT_BYTES_FILE}; done
wait $!`;

/** A container in a data node's network namespace. It has the tools and the right that the node's own lacks. */
export class Sidecar {
  readonly node: Container;
  readonly name: string;
  readonly title: string;
  readonly #container: Docker.Container;
  readonly #input: Duplex;

  private constructor(node: Container, name: string, container: Docker.Container, input: Duplex) {
    this.node = node;
    this.name = name;
    this.title = `The link limiter of ${node.spec.title}`;
    this.#container = container;
    this.#input = input;
  }

  static async start(docker: Docker, node: Container, image: string, labels: Record<string, string>): Promise<Sidecar> {
    const name = `${node.hostName}-tc`;
    const container = await docker.createContainer({
      name,
      Image: ImageName.fromString(image).string,
      Entrypoint: ["sh", "-c", UNTIL_INPUT_ENDS],
      User: "0",
      Labels: labels,
      OpenStdin: true,
      StdinOnce: true,
      HostConfig: { NetworkMode: `container:${node.hostName}`, CapDrop: ["ALL"], CapAdd: ["NET_ADMIN"] },
    });
    const input = (await container.attach({ stream: true, stdin: true, hijack: true })) as Duplex;
    // A broken input ends the container, and that is what is reported.
    input.on("error", () => {});
    await container.start().catch((error) => {
      input.destroy();
      throw error;
    });
    return new Sidecar(node, name, container, input);
  }

  async run(script: string, signal: AbortSignal, fix = ""): Promise<string> {
    const { exitCode, stdout, output } = await execIn(this.#container, ["sh", "-c", script], signal);
    if (exitCode === 0) return stdout;
    throw new EngineFailure(`${this.title} failed: ${output.trim().replace(/\.?$/, ".")} ${fix}`.trim());
  }

  /** Throws if the image or the kernel lacks what a limit needs. */
  async check(signal: AbortSignal): Promise<void> {
    await this.run("iperf3 --version > /dev/null && tc -V > /dev/null", signal, "Its image needs tc and iperf3.");
    const fix = "The kernel that runs the containers needs sch_tbf. Update Docker Desktop or WSL, or load that module.";
    await this.run(`${limitScript(LINK_RATES.most)} && ${LIFT}`, signal, fix);
  }

  /** Has it lift any limit and end. Until then its input keeps this process alive. */
  release(): void {
    this.#input.destroy();
  }

  /** Removes it once it has lifted any limit, and leaves the node running. */
  async remove(): Promise<void> {
    this.release();
    await this.#container.wait({ abortSignal: AbortSignal.timeout(CLOSE_MS) });
    await this.#container.remove();
  }
}

async function sendingRate(sender: Sidecar, receiver: Sidecar, signal: AbortSignal): Promise<number> {
  const lines = (await sender.run(measureScript(receiver.node.address), signal)).split("\n");
  const [start = 0, bytesBefore = 0, end = 0, bytesAfter = 0] = lines.map(Number.parseFloat);
  return (8 * (bytesAfter - bytesBefore)) / (end - start);
}

/** Limits links with the kernel's token bucket filter, which shapes only what is sent. */
export function limiterOf(sidecars: readonly Sidecar[]): LinkLimiter {
  const onEach = async (script: string, signal: AbortSignal) => {
    await Promise.all(sidecars.map((sidecar) => sidecar.run(script, signal)));
  };
  const nextTo = (index: number) => sidecars[(index + 1) % sidecars.length] as Sidecar;
  return {
    limit: (bitsPerSecond, signal) => onEach(limitScript(bitsPerSecond), signal),
    measure: (signal) => Promise.all(sidecars.map((sidecar, index) => sendingRate(sidecar, nextTo(index), signal))),
    lift: (signal) => onEach(LIFT, signal),
  };
}
