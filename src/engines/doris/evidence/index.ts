import { readFragmentPlan } from "../../mpp/evidence/fragment-plan.ts";
import { evidenceReader } from "../../mpp/evidence/reader.ts";
import { withoutSlots } from "./planner-tree.ts";
import { isProfile, readProfile } from "./profile.ts";
import { isShapePlan, readShapePlan } from "./shape-plan.ts";

const isFragmentPlan = (text: string) =>
  /^ *PLAN FRAGMENT \d/m.test(text) && /HAS_COLO_PLAN_NODE|VRESULT SINK|\d:V[A-Z]/.test(text);

export const { readEvidence, inspect } = evidenceReader({
  isPlan: (text) => isFragmentPlan(text) || isShapePlan(text),
  readPlan: (text) => (isFragmentPlan(text) ? readFragmentPlan(text, withoutSlots) : readShapePlan(text)),
  isProfile,
  readProfile,
});
