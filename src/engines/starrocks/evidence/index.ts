import { readFragmentPlan } from "../../mpp/evidence/fragment-plan.ts";
import { evidenceReader } from "../../mpp/evidence/reader.ts";
import { isExplainAnalyze, readExplainAnalyze } from "./explain-analyze.ts";
import { isProfile, readProfile } from "./profile.ts";
import { slotResolver } from "./slots.ts";

/** Doris prints the same fragments, but with a V before its result sink and a line on colocation in each. */
const isPlan = (text: string) =>
  /^ *PLAN FRAGMENT \d/m.test(text) &&
  /^ *(RESULT SINK|OLAP TABLE SINK|STREAM DATA SINK|Input Partition:)/m.test(text) &&
  !/HAS_COLO_PLAN_NODE|VRESULT SINK|\d:V(OlapScanNode|EXCHANGE)/.test(text);

export const { readEvidence, inspect } = evidenceReader({
  isPlan,
  readPlan: (text) => readFragmentPlan(text, slotResolver(text)),
  isProfile: (text) => isProfile(text) || isExplainAnalyze(text),
  readProfile: (text) => (isProfile(text) ? readProfile(text) : readExplainAnalyze(text)),
});
