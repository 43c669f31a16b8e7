import { type Exchange, type Operator, operatorsOf, type QueryFacts, SHUFFLE_KINDS, sumKnown } from "../../facts.ts";
import { byId } from "./graph.ts";
import type { Figure, PlanReading, ProfileReading } from "./reading.ts";

const NO_COUNTER: Record<Figure, string> = {
  networkBytes: "The profile has no readable count of the bytes sent.",
  shuffleBytes: "The profile has no readable count of the bytes shuffled.",
  rowsScanned: "One of the scans has no readable count of the rows it read.",
  cpuMs: "The profile has no readable CPU time.",
  peakMemoryBytes: "The profile has no readable peak memory.",
  spillBytes: "The profile has no readable count of the bytes spilled.",
};

const isCompared = ({ kind }: Operator) => kind === "join" || kind === "exchange" || kind === "scan";
const agree = (a: string | null, b: string | null) => a === b || [a, b].some((x) => x === null || x === "other");

function isSameOperator(planned: Operator | undefined, ran: Operator): boolean {
  if (planned?.kind === "join" && ran.kind === "join") return agree(planned.strategy, ran.strategy);
  if (planned?.kind === "scan" && ran.kind === "scan") return agree(planned.table, ran.table);
  return planned?.kind === ran.kind;
}

/** EXPLAIN and the profiled run are planned apart, and new statistics in between can change the plan. */
function isSamePlan(plan: PlanReading, profile: ProfileReading): boolean {
  const planned = byId(plan.operators);
  const ran = profile.operators.filter(isCompared);
  if (!ran.every((operator) => isSameOperator(planned.get(operator.id), operator))) return false;
  return profile.faults.length > 0 || ran.length === plan.operators.filter(isCompared).length;
}

/** Adds the time, and the rows and bytes where they are final. */
function measured(operator: Operator, ran: Operator | undefined, final: boolean): Operator {
  const timed = ran?.timeMs === undefined ? operator : { ...operator, timeMs: ran.timeMs };
  if (timed.kind === "scan") return { ...timed, rows: final && ran?.kind === "scan" ? ran.rows : null };
  if (timed.kind !== "exchange") return timed;
  const { rows = null, bytes = null, networkBytes = null } = final && ran?.kind === "exchange" ? ran : {};
  return { ...timed, rows, bytes, networkBytes };
}

function shuffled(exchanges: Exchange[], figure: "bytes" | "rows", kinds = SHUFFLE_KINDS): number | null {
  if (exchanges.some(({ distribution }) => distribution === "other")) return null;
  return sumKnown(exchanges.map((each) => (kinds.includes(each.distribution) ? each[figure] : 0)));
}

/** The plan gives the graph, as it names keys, phases and pruning. The profile gives the figures, by operator id. */
export function combine(plan: PlanReading | undefined, profile: ProfileReading | undefined): QueryFacts {
  const gaps = [...(plan?.faults ?? []), ...(profile?.faults ?? [])];
  const wholePlan = plan?.faults.length === 0;
  const differs = wholePlan && profile !== undefined && !isSamePlan(plan, profile);
  if (differs) gaps.push("The query ran with another plan than EXPLAIN gave, so only the profile was read.");
  const planHolds = wholePlan && !differs;
  const graph = planHolds || !profile?.operators.length ? plan : profile;

  const fragments = (profile?.fragments.length ? profile : graph)?.fragments ?? [];
  const whole = fragments.length > 0 && fragments.every(({ reported }) => reported);
  const final = new Set(fragments.flatMap(({ reported, scans, sends }) => (reported ? [...scans, ...sends] : [])));
  const ran = byId(profile?.operators ?? []);
  const operators = (graph?.operators ?? []).map((each) => measured(each, ran.get(each.id), final.has(each.id)));
  const exchanges = operatorsOf({ operators }, "exchange");
  const scans = operatorsOf({ operators }, "scan");
  const among = <Item extends Operator>(items: Item[], ids: string[]) => items.filter(({ id }) => ids.includes(id));

  const stages = fragments.map(({ name, reported, tasks, cpuMs, scans: scanIds, sends }) => {
    const sendsKnown = reported || (planHolds && fragments === plan.fragments);
    return {
      name,
      tasks: reported ? tasks : null,
      cpuMs: reported ? cpuMs : null,
      rowsScanned: reported ? sumKnown(among(scans, scanIds).map(({ rows }) => rows)) : null,
      shuffleBytes: sendsKnown ? shuffled(among(exchanges, sends), "bytes") : null,
      shuffleRows: sendsKnown ? shuffled(among(exchanges, sends), "rows") : null,
    };
  });

  // A whole plan with no shuffle exchange moved no rows through one, whatever became of the profile.
  const shufflesKnown = whole || (planHolds && !exchanges.some((each) => SHUFFLE_KINDS.includes(each.distribution)));
  const total = (figures: (number | null)[]) => (whole ? sumKnown(figures) : null);
  const totals = {
    shuffleBytes: shufflesKnown ? shuffled(exchanges, "bytes") : null,
    shuffleRows: shufflesKnown ? shuffled(exchanges, "rows") : null,
    broadcastBytes: whole || planHolds ? shuffled(exchanges, "bytes", ["broadcast"]) : null,
    networkBytes: total(exchanges.map(({ networkBytes }) => networkBytes)),
    rowsScanned: total(scans.map(({ rows }) => rows)),
    tasks: total(stages.map(({ tasks }) => tasks)),
    cpuMs: total(stages.map(({ cpuMs }) => cpuMs)),
    peakMemoryBytes: total([profile?.peakMemoryBytes ?? null]),
    spillBytes: total([profile?.spillBytes ?? null]),
  };

  const complete = profile?.faults.length === 0;
  const unclear = exchanges.filter(({ distribution }) => distribution === "other").map(({ id }) => id);
  if (unclear.length > 0 && (whole || planHolds)) {
    gaps.push(`It does not say how exchange ${unclear.join(", ")} distributes rows, so the shuffle is unknown.`);
  }
  for (const figure of Object.keys(NO_COUNTER) as Figure[]) {
    if (!complete || totals[figure] !== null || (figure === "shuffleBytes" && unclear.length > 0)) continue;
    gaps.push(profile.gaps[figure] ?? NO_COUNTER[figure]);
  }
  return { operators, stages, ...totals, complete, gaps: [...new Set(gaps)] };
}
