import { mppContainers } from "../mpp/containers/mpp-containers.ts";
import type { Recipe } from "../mpp/containers/recipe.ts";
import type { MppContainers } from "../mpp/servers.ts";

const GIB = 2 ** 30;

export const recipe: Recipe = {
  name: "starrocks",
  title: "StarRocks",
  versions: {
    default: "3.5.14",
    lines: { "3.3": "3.3.12", "3.4": "3.4.3", "3.5": "3.5.14", "4.0": "4.0.8", "4.1": "4.1.7" },
    oldest: "3.3",
    broken: { "4.1.0": "its BE fails to start in a container" },
  },
  image: (role, tag) => `starrocks/${role}-ubuntu:${tag}`,
  home: "/opt/starrocks",
  startOptions: [],
  backEndPrelude: [],
  env: {},
  memory: {
    // A heap of 768 MiB, and a limit of 896 MiB.
    leastShare: { fe: 1536, be: 1280 },
    frontEndHeap: (share) => Math.max(share / 2, share - 1024),
    backEndLimit: (share) => Math.floor(share * 0.7),
    enforced: true,
  },
  // The FE's metadata store insists on this much, and no setting lowers it.
  reservedDiskBytes: 5 * GIB,
  // The retail tables take 0.98 of their Parquet size, and `conf` has replaced rowsets deleted at once.
  diskFactors: { stored: 1.1, lingering: 0 },
  conf: {
    fe: {
      // As shipped, a disk over 90% full must have 200 GB free.
      storage_usage_soft_limit_reserve_bytes: GIB,
      storage_usage_hard_limit_reserve_bytes: GIB,
      // ANALYZE fails until the statistics tables exist, which is this long after the start.
      statistic_manager_sleep_time_sec: 10,
      tablet_stat_update_interval_second: 5,
      tablet_sched_disable_balance: true,
      tablet_sched_disable_colocate_balance: true,
      enable_statistic_collect: false,
      enable_statistic_collect_on_first_load: false,
      tablet_create_timeout_second: 60,
      // As shipped, the FE profiles itself all the time.
      proc_profile_cpu_enable: false,
      proc_profile_mem_enable: false,
    },
    be: {
      storage_flood_stage_left_capacity_bytes: GIB,
      // A BE gets no tablets before its first disk report.
      report_disk_state_interval_seconds: 5,
      report_tablet_interval_seconds: 10,
      tablet_stat_cache_update_interval_second: 5,
      // As shipped, what compaction has replaced stays for over half an hour, and a dropped table for a day.
      tablet_rowset_stale_sweep_time_sec: 5,
      inc_rowset_expired_sec: 5,
      trash_file_expire_time_sec: 0,
      min_garbage_sweep_interval: 5,
      max_garbage_sweep_interval: 5,
      unused_rowset_monitor_interval: 5,
    },
  },
  confSummary:
    "disk reserves of 1 GiB, replaced files deleted within seconds, disk and tablet reports every 5 to 10 s, a longer timeout for creating tables, and no tablet balancing, automatic statistics or self-profiling",
};

export const containers: MppContainers = mppContainers(recipe);
