import { quoteIdentifier, quoteString } from "../../common/duckdb.ts";
import type { Settings } from "../settings.ts";

/** For every layout, on the coordinator and the shards. docs/engines/postgres.md gives the reasons. */
const SESSION: Settings = {
  enable_partitionwise_join: "on",
  enable_partitionwise_aggregate: "on",
  jit: "off",
  cursor_tuple_fraction: 1,
  default_statistics_target: 10,
};

/** A setting with this prefix is an option of every foreign server. */
const FDW = "fdw.";
const FOREIGN: Settings = { use_remote_estimate: true, async_capable: true, fetch_size: 10_000, fdw_tuple_cost: 0.2 };

type Pairs = [name: string, value: string][];
const pairs = (settings: Settings): Pairs => Object.entries(settings).map(([name, value]) => [name, String(value)]);

export const sessionSettings = (own: Settings): Pairs =>
  pairs({ ...SESSION, ...own }).filter(([name]) => !name.startsWith(FDW));

export function foreignSettings(own: Settings): Pairs {
  const given = pairs(own).flatMap(([name, value]) => (name.startsWith(FDW) ? [[name.slice(FDW.length), value]] : []));
  return pairs({ ...FOREIGN, ...Object.fromEntries(given) });
}

export const shownForeignSettings = (own: Settings): Pairs =>
  foreignSettings(own).map(([name, value]) => [FDW + name, value]);

/** The first three decide where a quoted value ends, and so whether it stays text. */
const FIXED =
  /^(standard_conforming_strings|backslash_quote|client_encoding|search_path|(default_)?transaction_read_only|datestyle)$/i;

/** Of a foreign server, only planning and batching may be tuned: other options would send the coordinator elsewhere. */
export function refusedSetting(own: Settings): string | undefined {
  const fixed = Object.keys(own).find((name) => FIXED.test(name));
  if (fixed) return `layoutbench relies on its own value of ${fixed}. Remove that setting.`;
  const known = [...Object.keys(FOREIGN), "fdw_startup_cost"];
  const [name] = foreignSettings(own).find(([each]) => !known.includes(each)) ?? [];
  return name && `${FDW}${name} is no setting. Use one of ${known.map((each) => FDW + each).join(", ")}.`;
}

/** For the report's notes. */
export function changedSettings(sharded: boolean): string {
  const changed = [...sessionSettings({}), ...(sharded ? shownForeignSettings({}) : [])];
  return `Unless a layout or --engine says otherwise, every session had ${changed.map((pair) => pair.join("=")).join(", ")}.`;
}

export const setStatements = (own: Settings): string[] =>
  sessionSettings(own).map(([name, value]) => `SET ${quoteIdentifier(name)} = ${quoteString(value)}`);

/** The session's settings as libpq's `options`, which is how they reach the coordinator's sessions on the shards. */
export const startupOptions = (own: Settings): string =>
  sessionSettings(own)
    .map(([name, value]) => `-c ${`${name}=${value}`.replace(/[\s\\]/g, "\\$&")}`)
    .join(" ");
