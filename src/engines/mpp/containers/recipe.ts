import type { DiskFactors } from "../../engine.ts";

export type Role = "fe" | "be";
export type Conf = Record<string, string | number | boolean>;

/** All that differs between two engines of one FE and several BEs, as far as containers go. */
export interface Recipe {
  /** As `--engine` takes it. */
  name: string;
  title: string;
  versions: Versions;
  image(role: Role, tag: string): string;
  /** Holds `fe/` and `be/`, each with `bin/start_ROLE.sh`, `conf/ROLE.conf` and `log/`. */
  home: string;
  startOptions: string[];
  /** Shell commands that a BE runs before its start script. */
  backEndPrelude: string[];
  env: Record<string, string>;
  memory: MemoryRules;
  /** Free disk below which the servers refuse to start or to write. */
  reservedDiskBytes: number;
  /** Where `conf` makes the tables take less room than they would on a cluster as shipped. */
  diskFactors?: DiskFactors;
  /** Appended to the shipped conf files. */
  conf: Record<Role, Conf>;
  /** What `conf` does, as the end of a sentence. */
  confSummary: string;
}

export interface Versions {
  default: string;
  /** The tag that each line stands for, oldest first. Only tags that are known to be published. */
  lines: Record<string, string>;
  oldest: string;
  /** Releases that cannot be used, each with the reason. */
  broken?: Record<string, string>;
}

/** In MiB. A share is what one container is expected to take in all. */
export interface MemoryRules {
  leastShare: Record<Role, number>;
  frontEndHeap(share: number): number;
  backEndLimit(share: number): number;
  /** Whether each container is held to its share. */
  enforced: boolean;
}
