import { sum } from "../../common/lists.ts";
import type { RowEncoding } from "../../engines/movement-rules.ts";
import type { Equality, Field } from "../plan/plan.ts";
import { isUncast } from "./equal-fields.ts";
import {
  addDemands,
  addStep,
  afterShuffle,
  among,
  columnsByTable,
  decidingTables,
  type Flow,
  type Hashing,
  isRepeat,
  type Keys,
  namesOf,
  type Placed,
  positionsIn,
  type Spread,
  type Trace,
  tableKeys,
} from "./flow.ts";
import type { Move, Placements } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import type { SizedJoin } from "./size-plan.ts";

interface Side {
  flow: Flow;
  fields: Field[];
  /** Empty where a key is cast, or no layout can serve the join. */
  keys: Keys;
  shuffle: Move;
  broadcast: Move;
  /** Whether the join's type lets this side be the one that is copied. */
  copyable: boolean;
  /** As a planner that has seen the rows counts them. */
  memoryBytes: number;
}

/** A copy this much smaller than the other side is no reason to lay out either table. */
const NEGLIGIBLE = 0.01;
/** A runtime filter that passes more is dropped, and one that should pass less still lets this much through. */
const RUNTIME_FILTER = { most: 0.5, least: 0.05 };

async function sideOf(trace: Trace, join: SizedJoin, flows: [Flow, Flow], index: 0 | 1): Promise<Side> {
  const { tables, rules, shape, equal } = trace;
  const otherIndex = index === 0 ? 1 : 0;
  const [flow, other] = [flows[index], flows[otherIndex]];
  const fields = join.equalities.map((pair) => pair[index]);
  const traced = (side: 0 | 1) => tableKeys(join.equalities.map((pair) => equal.of(pair[side])));
  const move = { operator: "join", from: traced(index), to: traced(otherIndex) } as const;

  const matched = join.size.matched[index];
  const dropsUnmatched = join.type === "inner" || join.type === "semi" || (index === 1 && join.type !== "full");
  const thinned =
    rules.runtimeFilters && dropsUnmatched && flow.size.rows > other.size.rows && matched < RUNTIME_FILTER.most;
  const rows = flow.size.rows * (thinned ? Math.max(RUNTIME_FILTER.least, matched) : 1);
  const bytesAs = async (encoding: RowEncoding) => flow.size.rows * (await rowBytes(tables, flow.carried, encoding));
  const copyBytes = await bytesAs(rules.broadcasted);
  const mayStay = !(rules.onlyPlainSelects && join.type === "anti");
  return {
    flow,
    fields,
    keys: join.equalities.map((pair) => (mayStay && isUncast(pair) ? equal.of(pair[index]) : new Set())),
    shuffle: { ...move, kind: "shuffle", bytes: rows * (await rowBytes(tables, flow.carried, rules.shuffled)) },
    broadcast: { ...move, kind: "broadcast", bytes: copyBytes * shape.nodes },
    copyable:
      join.type === "inner" ||
      (join.type !== "full" && (index === 1 || (rules.broadcast.by === "cost" && join.type === "semi"))),
    memoryBytes: rules.broadcast.by === "file-size" ? await bytesAs(rules.broadcast.inMemory) : copyBytes,
  };
}

/** The move, unless the query makes it once already. */
function once(trace: Trace, { flow, fields }: Side, move: Move): Move[] {
  return isRepeat(trace, flow, `${move.kind} ${namesOf(fields)}`) ? [] : [move];
}

function liesTogether({ rules }: Trace, left: Hashing, right: Hashing): boolean {
  if (left.buckets !== right.buckets) return false;
  if (!rules.groupForJoins) return true;
  if (!left.stored || !right.stored) return !left.stored && !right.stored;
  return (
    left.stored.table === right.stored.table || (left.stored.group !== null && left.stored.group === right.stored.group)
  );
}

/** The sides that need not move when the two are joined by their keys. */
function staying(trace: Trace, sides: [Side, Side], placements: Placements): Side[] {
  const served = sides.flatMap((side) => {
    const { hashing } = side.flow.spread(placements);
    const positions = positionsIn(side.keys, hashing);
    return hashing && positions ? [{ side, hashing, order: positions.join() }] : [];
  });
  const [a, b] = served;
  if (a && b && a.order === b.order && liesTogether(trace, a.hashing, b.hashing)) return sides;
  if (!a || trace.rules.bucketShuffleSide === "neither") return [];
  if (trace.rules.bucketShuffleSide === "more-buckets")
    return [b && b.hashing.buckets > a.hashing.buckets ? b.side : a.side];
  const larger = sides[1].shuffle.bytes > sides[0].shuffle.bytes ? sides[1] : sides[0];
  const stays = served.find(({ side }) => side === larger) ?? served.find(({ hashing }) => !hashing.stored);
  return stays ? [stays.side] : [];
}

function demand(trace: Trace, [left, right]: [Side, Side]): void {
  const columns = ({ keys, flow }: Side) => columnsByTable(keys, flow.keyable);
  addDemands(trace, left.shuffle, columns(left), columns(right));
  addDemands(trace, right.shuffle, columns(right), columns(left));
}

const joinedInPlace = (spread: Spread): Spread => ({ ...spread, splits: undefined });

/** `small` is copied to every node, unless the engine finds it cheaper to send it to the other side's buckets. */
function broadcastJoin(trace: Trace, sides: [Side, Side], small: Side, big: Side): Placed {
  const copy = once(trace, small, small.broadcast);
  const mayStay =
    trace.rules.broadcast.by === "cost" &&
    small.broadcast.bytes > NEGLIGIBLE * big.shuffle.bytes &&
    among(big.keys, big.flow.hashable).length > 0;
  if (mayStay) demand(trace, sides);
  for (const key of mayStay ? [] : tableKeys(big.keys, big.flow.keyable)) {
    trace.movement.idleKeys.push({ ...key, cause: "broadcast", bytes: small.broadcast.bytes });
  }
  const tables = mayStay ? sides.flatMap(({ flow, keys }) => decidingTables(flow, keys)) : [];
  addStep(trace, tables, (placements) => {
    const stay = mayStay ? staying(trace, sides, placements) : [];
    const moves = stay.includes(big) ? (stay.includes(small) ? [] : [small.shuffle]) : copy;
    return { moves, spread: big.flow.spread(placements) };
  });
  return { ...big.flow, spread: (placements) => joinedInPlace(big.flow.spread(placements)) };
}

/** The side that the plan copies, whatever the layout. */
function plannedCopy({ rules: { broadcast } }: Trace, sides: [Side, Side]): Side | undefined {
  if (broadcast.by === "never") return undefined;
  const weight = (side: Side) => (broadcast.by === "cost" ? side.memoryBytes : side.flow.plannedBytes);
  const [small] = sides
    .filter(({ copyable }) => copyable)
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
function lateCopy({ rules: { broadcast } }: Trace, sides: [Side, Side]): Side | undefined {
  if (broadcast.by !== "file-size") return undefined;
  const small = sides.filter(({ copyable, memoryBytes }) => copyable && memoryBytes <= broadcast.maxBytes);
  return small.sort((a, b) => a.memoryBytes - b.memoryBytes)[0];
}

function shuffleJoin(trace: Trace, { type }: SizedJoin, sides: [Side, Side]): Placed {
  const [left, right] = sides;
  demand(trace, sides);
  const shuffles = new Map(sides.map((side) => [side, once(trace, side, side.shuffle)]));
  const late = lateCopy(trace, sides);
  const copy = late ? once(trace, late, late.broadcast) : [];
  const everyTable = trace.rules.exchangeTo === "coordinator";
  const tables = sides.flatMap(({ flow, keys }) => (everyTable ? flow.tables : decidingTables(flow, keys)));

  const step = addStep(trace, tables, (placements) => {
    const at = ({ flow }: Side) => flow.spread(placements);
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
    const dealtBy = kept === left ? met.dealtBy : fields;
    return {
      moves: [...moving.flatMap((side) => shuffles.get(side) ?? []), ...(copied ? copy : [])],
      spread: { ...joinedInPlace(met), hashing, dealtBy, exchanged },
    };
  });

  const reaching = type === "full" ? [] : type === "inner" ? sides : [left];
  return {
    ...step,
    lead: (type === "inner" && right.flow.size.rows > left.flow.size.rows ? right : left).flow.lead,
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
  if (source) trace.movement.idleKeys.push({ table: source.table, columns: [source.column], cause: "computed", bytes });
}

export async function joinFlow(trace: Trace, join: SizedJoin, flows: [Flow, Flow]): Promise<Placed> {
  const sides: [Side, Side] = [await sideOf(trace, join, flows, 0), await sideOf(trace, join, flows, 1)];
  const [left, right] = sides;
  const small = plannedCopy(trace, sides);
  const placed = small
    ? broadcastJoin(trace, sides, small, small === left ? right : left)
    : shuffleJoin(trace, join, sides);

  const bytes = small?.broadcast.bytes ?? left.shuffle.bytes + right.shuffle.bytes;
  for (const pair of join.equalities) if (!isUncast(pair)) noteCast(trace, pair, bytes);
  for (const field of join.equalities.flat()) noteComputed(trace, field, bytes);
  if (join.type === "inner") trace.equal.add(join.equalities);
  const [dimension, fact] = placed.lead === left.flow.lead ? [right, left] : [left, right];
  if (join.size.keyed[dimension === left ? 0 : 1]) {
    for (const field of dimension.flow.size.fields) trace.decidedBy.set(field, fact.fields);
  }
  return placed;
}
