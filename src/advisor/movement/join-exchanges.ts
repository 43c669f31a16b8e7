import {
  addRequirements,
  addStep,
  afterShuffle,
  among,
  columnsByTable,
  type Distribution,
  type Flow,
  isReused,
  namesOf,
  type OutputDistribution,
  positionsIn,
  type Trace,
  tableKeys,
} from "./distribution.ts";
import { defeatsBuckets, type JoinInput, type JoinInputs, joinInputOf } from "./join-input.ts";
import {
  adaptiveBroadcast,
  isAlwaysBroadcast,
  localInputs,
  plannedBroadcast,
  strategyTables,
} from "./join-strategy.ts";
import type { Exchange, Placements } from "./movement.ts";
import type { SizedJoin } from "./size-plan.ts";
import { unusableKeysOf } from "./unusable-join-keys.ts";

/** A broadcast under this share of the other input's shuffle is no reason to give either table a key. */
const NEGLIGIBLE = 0.01;

/** The exchange, or nothing if the engine reuses an equal one from earlier in the query. */
function unlessReused(trace: Trace, { flow, fields }: JoinInput, exchange: Exchange): Exchange[] {
  return isReused(trace, flow, `${exchange.kind} ${namesOf(fields)}`) ? [] : [exchange];
}

function addJoinRequirements(trace: Trace, [left, right]: JoinInputs): void {
  const columns = ({ keys, flow }: JoinInput) => columnsByTable(keys, flow.keyable);
  addRequirements(trace, left.shuffle, columns(left), columns(right));
  addRequirements(trace, right.shuffle, columns(right), columns(left));
}

/** A join's output keeps the tasks of its input, so it no longer has the choice of reading by file split. */
const withoutSplits = (distribution: Distribution): Distribution => ({ ...distribution, splits: undefined });

/** `small` is broadcast, unless the layout gives a cost-based planner a cheaper colocate or bucket-shuffle join. */
function broadcastJoin(trace: Trace, join: SizedJoin, sides: JoinInputs, small: JoinInput): OutputDistribution {
  const big = small === sides[0] ? sides[1] : sides[0];
  const broadcast = unlessReused(trace, small, small.broadcast);
  const dependsOnLayout =
    trace.rules.broadcast.by === "cost" &&
    !isAlwaysBroadcast(trace, join) &&
    small.broadcast.bytes > NEGLIGIBLE * big.shuffle.bytes &&
    among(big.keys, big.flow.hashable).length > 0;
  if (dependsOnLayout) {
    addJoinRequirements(trace, sides);
  } else {
    const cause = isAlwaysBroadcast(trace, join) ? "not-in" : "broadcast";
    for (const key of tableKeys(big.keys, big.flow.keyable)) {
      trace.movement.unusableKeys.push({ ...key, cause, bytes: small.broadcast.bytes });
    }
  }

  function exchangesUnder(placements: Placements): Exchange[] {
    const local = dependsOnLayout ? localInputs(trace, join, sides, placements) : [];
    if (!local.includes(big)) return broadcast;
    return local.includes(small) ? [] : [small.shuffle];
  }
  const tables = dependsOnLayout ? strategyTables(trace, sides) : [];
  addStep(trace, tables, (placements) => ({
    exchanges: exchangesUnder(placements),
    distribution: big.flow.distribution(placements),
  }));
  return { ...big.flow, distribution: (placements) => withoutSplits(big.flow.distribution(placements)) };
}

function shuffleJoin(trace: Trace, join: SizedJoin, sides: JoinInputs): OutputDistribution {
  const { type, equalities } = join;
  const [left, right] = sides;
  addJoinRequirements(trace, sides);
  const shuffles = new Map(sides.map((side) => [side, unlessReused(trace, side, side.shuffle)]));
  const adaptive = adaptiveBroadcast(trace, join, sides);
  const broadcast = adaptive ? unlessReused(trace, adaptive, adaptive.broadcast) : [];
  const toCoordinator = trace.rules.exchangeTo === "coordinator";
  const tables = toCoordinator ? sides.flatMap(({ flow }) => flow.tables) : strategyTables(trace, sides);
  // The result is hashed on neither a key that is cast, nor one that is NULL in an outer join's unmatched rows.
  const withIntactKeys = { inner: sides, left: [left], semi: [left], anti: [left], full: [] }[type];
  const resultKeys = equalities.map((_, index) => withIntactKeys.find(({ keys }) => keys[index]?.size)?.fields[index]);

  const step = addStep(trace, tables, (placements) => {
    const distributionOf = ({ flow }: JoinInput) => flow.distribution(placements);
    const local = localInputs(trace, join, sides, placements);
    const shuffled = sides.filter((side) => !local.includes(side) && !distributionOf(side).onCoordinator);
    const exchanges = shuffled.flatMap((side) => shuffles.get(side) ?? []);
    if (adaptive && (shuffled.includes(adaptive) || distributionOf(adaptive).exchanged)) exchanges.push(...broadcast);
    const exchanged = shuffled.length > 0 || sides.some((side) => distributionOf(side).exchanged);

    const [kept] = local;
    const joined = kept
      ? distributionOf(kept)
      : afterShuffle(trace, left.fields, left.shuffle.bytes + right.shuffle.bytes);
    const positions = kept ? (positionsIn(kept.keys, joined.hashing) ?? []) : [...equalities.keys()];
    const fields = positions.flatMap((index) => resultKeys[index] ?? left.fields[index] ?? []);
    const keepsKeys = positions.every((index) => resultKeys[index]);
    const hashing = joined.hashing && keepsKeys ? { ...joined.hashing, fields } : undefined;
    const distributedBy = kept === left ? joined.distributedBy : fields;
    return { exchanges, distribution: { ...withoutSplits(joined), hashing, distributedBy, exchanged } };
  });

  const driving = type === "inner" && right.flow.size.rows > left.flow.size.rows ? right : left;
  const { drivingFields } = driving.flow;
  const keyable = withIntactKeys.flatMap(({ keys, flow }) => among(keys, flow.keyable));
  return { ...step, drivingFields, hashable: new Set(resultKeys.filter((field) => field !== undefined)), keyable };
}

export async function joinFlow(trace: Trace, join: SizedJoin, flows: [Flow, Flow]): Promise<OutputDistribution> {
  const sides: JoinInputs = [await joinInputOf(trace, join, flows, 0), await joinInputOf(trace, join, flows, 1)];
  const [left, right] = sides;
  const small = plannedBroadcast(trace, join, sides);
  const output = small ? broadcastJoin(trace, join, sides, small) : shuffleJoin(trace, join, sides);

  const bytes = small?.broadcast.bytes ?? left.shuffle.bytes + right.shuffle.bytes;
  for (const pair of join.equalities) {
    trace.movement.unusableKeys.push(...unusableKeysOf(pair, defeatsBuckets(trace, pair), bytes));
  }
  if (join.type === "inner") trace.equal.add(join.equalities);
  const [dimension, fact] = output.drivingFields === left.flow.drivingFields ? [right, left] : [left, right];
  if (join.size.hasUniqueKey[dimension === left ? 0 : 1]) {
    for (const field of dimension.flow.size.fields) trace.determinedBy.set(field, fact.fields);
  }
  return output;
}
