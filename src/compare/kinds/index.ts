import type { AnyRun, RunKind } from "../run-kind.ts";
import { EXTRACTION } from "./extraction.ts";
import { LAYOUTS } from "./layouts.ts";

export const KINDS: Record<RunKind["name"], RunKind> = { layouts: LAYOUTS, extraction: EXTRACTION };

/** Only the record of an extraction names its kind. */
export const kindOf = ({ record }: AnyRun): RunKind => ("kind" in record ? KINDS.extraction : KINDS.layouts);
