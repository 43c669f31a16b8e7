import { mppContainers } from "../mpp/containers/mpp-containers.ts";
import type { Recipe } from "../mpp/containers/recipe.ts";
import type { MppContainers } from "../mpp/servers.ts";
import { flavor } from "./flavor.ts";

const MIB = 2 ** 20;
const MINUTES_IN_A_YEAR = 525_600;

export const recipe: Recipe = {
  name: "doris",
  title: "Doris",
  versions: {
    default: "4.1.3",
    lines: { "2.1": "2.1.11", "3.0": "3.0.8", "3.1": "3.1.4", "4.0": "4.0.6", "4.1": "4.1.3" },
    oldest: flavor.oldestVersion,
  },
  image: (role, tag) => `apache/doris:${role}-${tag}`,
  home: "/opt/apache-doris",
  startOptions: ["--console"],
  // start_be.sh wants a host with no swap and a vm.max_map_count of 2000000, which no container can arrange. The
  // image's own entry point skips its checks with this variable, and the edit does the same for scripts that lack it.
  env: { SKIP_CHECK_ULIMIT: "true" },
  backEndPrelude: [
    "grep -q SKIP_CHECK_ULIMIT bin/start_be.sh || sed -i -E 's/-lt (2000000|60000|65536)/-lt 0/; s/swapon -s/true/' bin/start_be.sh",
  ],
  memory: {
    // Doris' own cluster of containers has a heap of 1024 MiB and limits of about 1920 MiB. A BE counts all its
    // resident memory against the limit, so ours get no less, and 8 GB hold only two.
    leastShare: { fe: 1792, be: 2048 },
    frontEndHeap: (share) => Math.max(1024, share - 1024),
    backEndLimit: (share) => Math.max(1920, Math.floor(share * 0.85)),
    // That cluster has no container limits either. A BE takes what its cgroup uses, which can include cached
    // files, from the memory it thinks is free, and cancels queries when little is left.
    enforced: false,
  },
  // Tablets are placed only on a disk with this much left.
  reservedDiskBytes: 2 * 2 ** 30,
  conf: {
    fe: {
      tablet_stat_update_interval_second: 5,
      disable_balance: true,
      disable_colocate_balance: true,
      // The conf file has no switch for automatic statistics, only this interval.
      auto_check_statistics_in_minutes: MINUTES_IN_A_YEAR,
      tablet_create_timeout_second: 30,
      // As shipped, 64 idle threads for exports each wake every 10 ms, which takes CPU from the queries.
      async_task_consumer_thread_num: 1,
    },
    be: {
      // Its JVM serves only external catalogs and Java functions, and would count against the memory limit.
      enable_java_support: false,
      // A BE gets no tablets before its first disk report.
      report_disk_state_interval_seconds: 5,
      report_tablet_interval_seconds: 2,
      report_random_wait: false,
      // The shipped reserves suit a server. Under a limit of 2 GiB they would stall loads and stop compaction.
      memtable_limiter_reserved_memory_bytes: 128 * MIB,
      max_sys_mem_available_low_water_mark_bytes: 128 * MIB,
      load_process_max_memory_limit_percent: 25,
      enable_compaction_pause_on_high_memory: false,
      // As shipped it is 50, at which three idle BEs spend a fifth of a core on their allocator's statistics.
      memory_maintenance_sleep_time_ms: 200,
      // A stack trace would read the binary's debug data into memory.
      dwarf_location_info_mode: "DISABLED",
    },
  },
  confSummary:
    "no JVM in the BEs, smaller memory reserves, memory checks every 200 ms, compaction also when memory is short, disk and tablet reports every 2 to 5 s, a longer timeout for creating tables, one thread for exports, and no tablet balancing or automatic statistics",
};

export const containers: MppContainers = mppContainers(recipe);
