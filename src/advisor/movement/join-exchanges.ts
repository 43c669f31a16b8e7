import { sum } from "../../common/lists.ts";
import type { RowEncoding } from "../../engines/movement-rules.ts";
import type { Equality, Field } from "../plan/plan.ts";
import {
  addRequirements,
  addStep,
  afterShuffle,
  among,
  columnsByTable,
  type Distribution,
  decidingTables,
  type Flow,
  type HashDistribution,
  isReused,
  type Keys,
  namesOf,
  type OutputDistribution,
  positionsIn,
  type Trace,
  tableKeys,
} from "./distribution.ts";
import { isUncast } from "./equal-fields.ts";
import type { Exchange, Placements } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import type { SizedJoin } from "./size-plan.ts";

interface JoinInput {
  flow: Flow;
  fields: Field[];
  /** Empty where a key is cast, or no layout can serve the join. */
  keys: Keys;
  shuffle: Exchange;
  broadcast: Exchange;
  /** Whether the join's type lets this side be the one that is copied. */
  broadcastable: boolean;
  /** As a planner that has seen the rows counts them. */
  memoryBytes: number;
}

/** A copy this much smaller than the other side is no reason to lay out either table. */
const NEGLIGIBLE = 0.01;
/** A runtime filter that passes more is dropped, and one that should pass less still lets this much through. */
const RUNTIME_FILTER = { most: 0.5, least: 0.05 };

async function joinInputOf(trace: Trace, join: SizedJoin, flows: [Flow, Flow], index: 0 | 1): Promise<JoinInput> {
  const { tables, rules, cluster, equal } = trace;
  const otherIndex = index === 0 ? 1 : 0;
  const [flow, other] = [flows[index], flows[otherIndex]];
  const fields = join.equalities.map((pair) => pair[index]);
  const traced = (side: 0 | 1) => tableKeys(join.equalities.map((pair) => equal.of(pair[side])));
  const exchange = { operator: "join", from: traced(index), to: traced(otherIndex) } as const;

  const matched = join.size.matched[index];
  const dropsUnmatched = join.type === "inner" || join.type === "semi" || (index === 1 && join.type !== "full");
  const filteredSize =
    rules.runtimeFilters && dropsUnmatched && flow.size.rows > other.size.rows && matched < RUNTIME_FILTER.most;
  const rows = flow.size.rows * (filteredSize ? Math.max(RUNTIME_FILTER.least, matched) : 1);
  const bytesAs = async (encoding: RowEncoding) =>
    flow.size.rows * (await rowBytes(tables, flow.neededFields, encoding));
  const broadcastBytes = await bytesAs(rules.broadcasted);
  const mayStay = !(rules.onlyPlainSelects && join.type === "anti");
  return {
    flow,
    fields,
    keys: join.equalities.map((pair) => (mayStay && isUncast(pair) ? equal.of(pair[index]) : new Set())),
    shuffle: {
      ...exchange,
      kind: "shuffle",
      bytes: rows * (await rowBytes(tables, flow.neededFields, rules.shuffled)),
    },
    broadcast: { ...exchange, kind: "broadcast", bytes: broadcastBytes * cluster.nodes },
    broadcastable:
      join.type === "inner" ||
      (join.type !== "full" && (index === 1 || (rules.broadcast.by === "cost" && join.type === "semi"))),
    memoryBytes: rules.broadcast.by === "file-size" ? await bytesAs(rules.broadcast.inMemory) : broadcastBytes,
  };
}

/** The move, unless the query makes it once already. */
function unlessReused(trace: Trace, { flow, fields }: JoinInput, exchange: Exchange): Exchange[] {
  return isReused(trace, flow, `${exchange.kind} ${namesOf(fields)}`) ? [] : [exchange];
}

function isColocated({ rules }: Trace, left: HashDistribution, right: HashDistribution): boolean {
  if (left.buckets !== right.buckets) return false;
  if (!rules.groupForJoins) return true;
  if (!left.stored || !right.stored) return !left.stored && !right.stored;
  return (
    left.stored.table === right.stored.table || (left.stored.group !== null && left.stored.group === right.stored.group)
  );
}

/** The sides that need not move when the two are joined by their keys. */
function staying(trace: Trace, sides: [JoinInput, JoinInput], placements: Placements): JoinInput[] {
  const served = sides.flatMap((side) => {
    const { hashing } = side.flow.distribution(placements);
    const positions = positionsIn(side.keys, hashing);
    return hashing && positions ? [{ side, hashing, order: positions.join() }] : [];
  });
  const [a, b] = served;
  if (a && b && a.order === b.order && isColocated(trace, a.hashing, b.hashing)) return sides;
  if (!a || trace.rules.bucketShuffleSide === "neither") return [];
  if (trace.rules.bucketShuffleSide === "more-buckets")
    return [b && b.hashing.buckets > a.hashing.buckets ? b.side : a.side];
  const larger = sides[1].shuffle.bytes > sides[0].shuffle.bytes ? sides[1] : sides[0];
  const stays = served.find(({ side }) => side === larger) ?? served.find(({ hashing }) => !hashing.stored);
  return stays ? [stays.side] : [];
}

function addJoinRequirements(trace: Trace, [left, right]: [JoinInput, JoinInput]): void {
  const columns = ({ keys, flow }: JoinInput) => columnsByTable(keys, flow.keyable);
  addRequirements(trace, left.shuffle, columns(left), columns(right));
  addRequirements(trace, right.shuffle, columns(right), columns(left));
}

const joinedInPlace = (distribution: Distribution): Distribution => ({ ...distribution, splits: undefined });

/** `small` is copied to every node, unless the engine finds it cheaper to send it to the other side's buckets. */
function broadcastJoin(
  trace: Trace,
  sides: [JoinInput, JoinInput],
  small: JoinInput,
  big: JoinInput,
): OutputDistribution {
  const copy = unlessReused(trace, small, small.broadcast);
  const mayStay =
    trace.rules.broadcast.by === "cost" &&
    small.broadcast.bytes > NEGLIGIBLE * big.shuffle.bytes &&
    among(big.keys, big.flow.hashable).length > 0;
  if (mayStay) addJoinRequirements(trace, sides);
  for (const key of mayStay ? [] : tableKeys(big.keys, big.flow.keyable)) {
    trace.movement.unusableKeys.push({ ...key, cause: "broadcast", bytes: small.broadcast.bytes });
  }
  const tables = mayStay ? sides.flatMap(({ flow, keys }) => decidingTables(flow, keys)) : [];
  addStep(trace, tables, (placements) => {
    const stay = mayStay ? staying(trace, sides, placements) : [];
    const exchanges = stay.includes(big) ? (stay.includes(small) ? [] : [small.shuffle]) : copy;
    return { exchanges, distribution: big.flow.distribution(placements) };
  });
  return { ...big.flow, distribution: (placements) => joinedInPlace(big.flow.distribution(placements)) };
}

/** The side that the plan copies, whatever the layout. */
function plannedBroadcast({ rules: { broadcast } }: Trace, sides: [JoinInput, JoinInput]): JoinInput | undefined {
  if (broadcast.by === "never") return undefined;
  const weight = (side: JoinInput) => (broadcast.by === "cost" ? side.memoryBytes : side.flow.plannedBytes);
  const [small] = sides
    .filter(({ broadcastable }) => broadcastable)
    .toReversed()
    .sort((a, b) => weight(a) - weight(b));
  if (sides[0].fields.length === 0) return small ?? sides[1];
  if (!small) return undefined;
  const fits =
    broadcast.by === "file-size"
      ? small.flow.plannedBytes <= broadcast.maxBytes
      : small.flow.size.rows <= broadcast.maxRows &&
        small.broadcast.bytes < sum(sides.map(({ shuffle }) => shuffle.bytes));
  return fits ? small : undefined;
}

/** The side that turns out small enough to copy once both shuffles are written, so the copy saves nothing. */
function adaptiveBroadcast({ rules: { broadcast } }: Trace, sides: [JoinInput, JoinInput]): JoinInput | undefined {
  if (broadcast.by !== "file-size") return undefined;
  const small = sides.filter(({ broadcastable, memoryBytes }) => broadcastable && memoryBytes <= broadcast.maxBytes);
  return small.sort((a, b) => a.memoryBytes - b.memoryBytes)[0];
}

function shuffleJoin(trace: Trace, { type }: SizedJoin, sides: [JoinInput, JoinInput]): OutputDistribution {
  const [left, right] = sides;
  addJoinRequirements(trace, sides);
  const shuffles = new Map(sides.map((side) => [side, unlessReused(trace, side, side.shuffle)]));
  const late = adaptiveBroadcast(trace, sides);
  const copy = late ? unlessReused(trace, late, late.broadcast) : [];
  const everyTable = trace.rules.exchangeTo === "coordinator";
  const tables = sides.flatMap(({ flow, keys }) => (everyTable ? flow.tables : decidingTables(flow, keys)));

  const step = addStep(trace, tables, (placements) => {
    const at = ({ flow }: JoinInput) => flow.distribution(placements);
    const stay = staying(trace, sides, placements);
    const moving = sides.filter((side) => !stay.includes(side) && !at(side).onCoordinator);
    const copied = late && (moving.includes(late) || at(late).exchanged);
    const exchanged = moving.length > 0 || sides.some((side) => at(side).exchanged);
    const [kept] = stay;
    const met = kept ? at(kept) : afterShuffle(trace, left.fields, left.shuffle.bytes + right.shuffle.bytes);
    // The right side's keys are NULL in a left join's unmatched rows, so only the left side's describe the result.
    const fields = kept
      ? (positionsIn(kept.keys, met.hashing) ?? []).flatMap((index) => left.fields[index] ?? [])
      : left.fields;
    const hashing = met.hashing && type !== "full" ? { ...met.hashing, fields } : undefined;
    const distributedBy = kept === left ? met.distributedBy : fields;
    return {
      exchanges: [...moving.flatMap((side) => shuffles.get(side) ?? []), ...(copied ? copy : [])],
      distribution: { ...joinedInPlace(met), hashing, distributedBy, exchanged },
    };
  });

  const reaching = type === "full" ? [] : type === "inner" ? sides : [left];
  return {
    ...step,
    drivingFields: (type === "inner" && right.flow.size.rows > left.flow.size.rows ? right : left).flow.drivingFields,
    hashable: new Set(type === "full" ? [] : left.fields),
    keyable: reaching.flatMap(({ keys, flow }) => among(keys, flow.keyable)),
  };
}

const CAST_ORDER = ["VARCHAR", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "FLOAT", "DATE"];

function noteCast(trace: Trace, pair: Equality, bytes: number): void {
  const bare = (field: Field): Field => (field.cast && field.from[0] ? bare(field.from[0]) : field);
  const label = ({ stored, name, type }: Field) =>
    `${stored ? `${stored.table}.${stored.column}` : name} (${type ?? "unknown type"})`;
  const rank = ({ type }: Field) => CAST_ORDER.findIndex((name) => type?.startsWith(name)) >>> 0;
  const spelt = pair.filter(({ cast }) => cast);
  const comparison = pair.map((field) => label(bare(field))).join(" = ");
  for (const field of spelt.length > 0 ? spelt : [rank(pair[0]) <= rank(pair[1]) ? pair[0] : pair[1]]) {
    const { stored } = bare(field);
    if (stored) trace.movement.casts.push({ ...stored, comparison, bytes });
  }
}

function noteComputed(trace: Trace, { stored, cast, from }: Field, bytes: number): void {
  const source = !stored && !cast && from.length === 1 && from[0]?.stored;
  if (source)
    trace.movement.unusableKeys.push({ table: source.table, columns: [source.column], cause: "computed", bytes });
}

export async function joinFlow(trace: Trace, join: SizedJoin, flows: [Flow, Flow]): Promise<OutputDistribution> {
  const sides: [JoinInput, JoinInput] = [
    await joinInputOf(trace, join, flows, 0),
    await joinInputOf(trace, join, flows, 1),
  ];
  const [left, right] = sides;
  const small = plannedBroadcast(trace, sides);
  const placed = small
    ? broadcastJoin(trace, sides, small, small === left ? right : left)
    : shuffleJoin(trace, join, sides);

  const bytes = small?.broadcast.bytes ?? left.shuffle.bytes + right.shuffle.bytes;
  for (const pair of join.equalities) if (!isUncast(pair)) noteCast(trace, pair, bytes);
  for (const field of join.equalities.flat()) noteComputed(trace, field, bytes);
  if (join.type === "inner") trace.equal.add(join.equalities);
  const [dimension, fact] = placed.drivingFields === left.flow.drivingFields ? [right, left] : [left, right];
  if (join.size.hasUniqueKey[dimension === left ? 0 : 1]) {
    for (const field of dimension.flow.size.fields) trace.determinedBy.set(field, fact.fields);
  }
  return placed;
}
