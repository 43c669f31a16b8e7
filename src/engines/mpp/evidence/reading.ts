import { InputError } from "../../../common/errors.ts";
import type { Operator } from "../../facts.ts";

export interface FragmentReading {
  name: string;
  /** Ids of its scans. */
  scans: string[];
  /** Ids of the exchanges that it feeds. */
  sends: string[];
  /** Whether its figures are final and cover all its instances. */
  reported: boolean;
  tasks: number | null;
  cpuMs: number | null;
}

export interface PlanReading {
  operators: Operator[];
  fragments: FragmentReading[];
  /** Why it is not complete, as sentences. */
  faults: string[];
}

/** Its operators carry the figures as printed, even where these are too low. */
export interface ProfileReading extends PlanReading {
  version: string | null;
  totalMs: number | null;
  peakMemoryBytes: number | null;
  spillBytes: number | null;
  /** Why a figure is unknown although the profile is complete. */
  gaps: Partial<Record<Figure, string>>;
}

export type Figure = "shuffleBytes" | "networkBytes" | "rowsScanned" | "cpuMs" | "peakMemoryBytes" | "spillBytes";

export function refuseSeveral(noun: "plan" | "profile"): never {
  throw new InputError(`It holds more than one ${noun}. Save each in a file of its own.`);
}
