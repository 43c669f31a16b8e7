const MIB = 2 ** 20;
const MIN_HEAP_MIB = 1024;
const HEAP_PER_CORE_MIB = 3072;
const MIN_HEAP_PER_CORE_MIB = 512;
/** What a JVM takes beyond its heap. */
const JVM_OVERHEAD_MIB = 512;
/** The master and each worker only supervise. */
export const DAEMON_HEAP_MIB = 256;
/** The rest is for the harness and for the page cache, which keeps the tables off the disk. */
const MEMORY_SHARE = 0.7;

export interface Sizing {
  nodes: number;
  /** A master, workers and a driver, as opposed to one process. */
  standalone: boolean;
  coresPerNode: number;
  /** Of each JVM that runs tasks. A standalone driver gets as much. */
  heapMiB: number;
}

function footprint(nodes: number, standalone: boolean): { heaps: number; fixedMiB: number } {
  const [heaps, daemons] = standalone ? [nodes + 1, nodes + 1] : [1, 0];
  return { heaps, fixedMiB: heaps * JVM_OVERHEAD_MIB + daemons * DAEMON_HEAP_MIB };
}

function leastMemory(nodes: number, standalone: boolean): number {
  const { heaps, fixedMiB } = footprint(nodes, standalone);
  return (heaps * MIN_HEAP_MIB + fixedMiB) * MIB;
}

function size(nodes: number, standalone: boolean, cores: number, memoryBytes: number): Sizing {
  const { heaps, fixedMiB } = footprint(nodes, standalone);
  const coresPerNode = Math.max(1, Math.floor(cores / nodes));
  const affordable = Math.max(MIN_HEAP_MIB, Math.round(((memoryBytes / MIB) * MEMORY_SHARE - fixedMiB) / heaps));
  return { nodes, standalone, coresPerNode, heapMiB: Math.min(affordable, coresPerNode * HEAP_PER_CORE_MIB) };
}

export function footprintBytes({ nodes, standalone, heapMiB }: Sizing): number {
  const { heaps, fixedMiB } = footprint(nodes, standalone);
  return (heaps * heapMiB + fixedMiB) * MIB;
}

export const memoryNeeded = (nodes: number): number => leastMemory(nodes, nodes > 1) / MEMORY_SHARE;

/** Local processes. Undefined when that many nodes do not fit. */
export function sizeCluster(nodes: number, cores: number, memoryBytes: number): Sizing | undefined {
  return memoryBytes < memoryNeeded(nodes) ? undefined : size(nodes, nodes > 1, cores, memoryBytes);
}

export const standaloneMemory = (nodes: number): number => leastMemory(nodes, true);

/** `spareBytes` may all be used. Docker Desktop has all of a laptop's cores but little memory, so some may stay idle. */
export function sizeContainers(nodes: number, cores: number, spareBytes: number): Sizing | undefined {
  if (spareBytes < standaloneMemory(nodes)) return undefined;
  const sizing = size(nodes, true, cores, spareBytes);
  return { ...sizing, coresPerNode: Math.min(sizing.coresPerNode, Math.floor(sizing.heapMiB / MIN_HEAP_PER_CORE_MIB)) };
}
