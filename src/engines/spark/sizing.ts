const MIB = 2 ** 20;
const MIN_HEAP_MIB = 1024;
const HEAP_PER_CORE_MIB = 3072;
/** What a JVM takes beyond its heap. */
const JVM_OVERHEAD_MIB = 512;
/** The master and each worker only supervise. */
export const DAEMON_HEAP_MIB = 256;
/** The rest is for the harness and for the page cache, which keeps the tables off the disk. */
const MEMORY_SHARE = 0.7;

export interface Sizing {
  nodes: number;
  coresPerNode: number;
  /** Of each JVM that runs tasks. With several nodes the driver gets as much. */
  heapMiB: number;
}

function footprint(nodes: number): { heaps: number; fixedMiB: number } {
  const [heaps, daemons] = nodes === 1 ? [1, 0] : [nodes + 1, nodes + 1];
  return { heaps, fixedMiB: heaps * JVM_OVERHEAD_MIB + daemons * DAEMON_HEAP_MIB };
}

export function memoryNeeded(nodes: number): number {
  const { heaps, fixedMiB } = footprint(nodes);
  return ((heaps * MIN_HEAP_MIB + fixedMiB) * MIB) / MEMORY_SHARE;
}

/** Undefined when that many nodes do not fit. */
export function sizeCluster(nodes: number, cores: number, memoryBytes: number): Sizing | undefined {
  if (memoryBytes < memoryNeeded(nodes)) return undefined;
  const { heaps, fixedMiB } = footprint(nodes);
  const coresPerNode = Math.max(1, Math.floor(cores / nodes));
  const affordable = Math.round(((memoryBytes / MIB) * MEMORY_SHARE - fixedMiB) / heaps);
  return { nodes, coresPerNode, heapMiB: Math.min(affordable, coresPerNode * HEAP_PER_CORE_MIB) };
}
