import type { Forecast } from "../choice/choice.ts";
import { bytesOf, type Exchange, type ExchangeOperator, type TableKey } from "../movement/movement.ts";

/** The default threshold, as a share of all that moves today. */
const SMALL_SHARE = 0.005;
/** Beyond this a drawing is unreadable, and slow to lay out. */
const MOST_EDGES = 80;

/** All the moves of one kind between two keys. */
export interface GraphEdge {
  /** Null for a computed key. */
  from: TableKey | null;
  /** The other side of a join, or the target of a write. */
  to: TableKey | null;
  operator: ExchangeOperator;
  kind: Exchange["kind"];
  /** Runs × bytes. */
  bytes: number;
  /** The heaviest first. */
  queries: string[];
}

/** Tables that the shown edges connect. */
export interface Component {
  tables: string[];
  bytes: number;
  edges: GraphEdge[];
}

export interface ShuffleGraph {
  /** Hidden edges included. */
  bytes: number;
  minEdgeBytes: number;
  /** The heaviest first. */
  components: Component[];
  hidden: GraphEdge[];
}

export interface ShuffleGraphs {
  before: ShuffleGraph;
  after: ShuffleGraph;
}

const heaviestFirst = (a: { bytes: number }, b: { bytes: number }) => b.bytes - a.bytes;

/** Joined rows have a key in several tables, and must count once: with the longest key, then the largest table. */
function nodeOf(keys: readonly TableKey[], rowsOf: (table: string) => number): TableKey | null {
  const [key] = keys.toSorted((a, b) => b.columns.length - a.columns.length || rowsOf(b.table) - rowsOf(a.table));
  return key ? { table: key.table, columns: [...new Set(key.columns)].sort() } : null;
}

function edgesOf(forecasts: readonly Forecast[], side: keyof ShuffleGraphs, rowsOf: (table: string) => number) {
  const edges = new Map<string, { ends: Omit<GraphEdge, "bytes" | "queries">; byQuery: Map<string, number> }>();
  for (const { name, runs, [side]: moves } of forecasts) {
    for (const { operator, kind, bytes, from, to } of moves.filter(({ bytes }) => runs * bytes > 0)) {
      const ends = { from: nodeOf(from, rowsOf), to: nodeOf(to, rowsOf), operator, kind };
      const edge = edges.get(JSON.stringify(ends)) ?? { ends, byQuery: new Map<string, number>() };
      edge.byQuery.set(name, (edge.byQuery.get(name) ?? 0) + runs * bytes);
      edges.set(JSON.stringify(ends), edge);
    }
  }
  const summed = [...edges.values()].map(({ ends, byQuery }): GraphEdge => {
    const parts = [...byQuery].map(([name, bytes]) => ({ name, bytes })).sort(heaviestFirst);
    return { ...ends, bytes: Math.round(bytesOf(parts)), queries: parts.map(({ name }) => name) };
  });
  return summed.sort(heaviestFirst);
}

/** A table's keys compete, so they share a component. Edges between computed keys make one without tables. */
function componentsOf(edges: readonly GraphEdge[]): Component[] {
  let components: Component[] = [];
  for (const edge of edges) {
    const own = [edge.from, edge.to].flatMap((key) => key?.table ?? []);
    const met = components.filter(({ tables }) =>
      own.length > 0 ? own.some((table) => tables.includes(table)) : tables.length === 0,
    );
    const merged = [...met.flatMap((component) => component.edges), edge].sort(heaviestFirst);
    const tables = [...new Set([...met.flatMap((component) => component.tables), ...own])].sort();
    components = [
      ...components.filter((component) => !met.includes(component)),
      { tables, bytes: bytesOf(merged), edges: merged },
    ];
  }
  return components.sort(heaviestFirst);
}

function graphOf(edges: GraphEdge[], asked: number): ShuffleGraph {
  const minEdgeBytes = Math.max(asked, (edges[MOST_EDGES]?.bytes ?? -1) + 1);
  return {
    bytes: bytesOf(edges),
    minEdgeBytes,
    components: componentsOf(edges.filter(({ bytes }) => bytes >= minEdgeBytes)),
    hidden: edges.filter(({ bytes }) => bytes < minEdgeBytes),
  };
}

/** What the workload moves today and as advised. Both graphs hide edges by one threshold. */
export function shuffleGraphs(
  forecasts: readonly Forecast[],
  tables: readonly { name: string; rows: number }[],
  minEdgeBytes?: number,
): ShuffleGraphs {
  const rows = new Map(tables.map(({ name, rows }) => [name, rows]));
  const edges = (side: keyof ShuffleGraphs) => edgesOf(forecasts, side, (table) => rows.get(table) ?? 0);
  const before = edges("before");
  const threshold = minEdgeBytes ?? Math.round(SMALL_SHARE * bytesOf(before));
  return { before: graphOf(before, threshold), after: graphOf(edges("after"), threshold) };
}
