import { checkOperatorCount } from "../../evidence-limits.ts";
import type { Operator } from "../../facts.ts";
import { equalities, splitOutside } from "../../mpp/evidence/expressions.ts";
import { byId, distributionOf, joinTypeOf, namedOperator, strategyOf } from "../../mpp/evidence/graph.ts";
import { CUT_SHORT, unfinished, unreported } from "../../mpp/evidence/profile-text.ts";
import { type ProfileReading, refuseSeveral } from "../../mpp/evidence/reading.ts";
import { parseCount, parseMs } from "../../mpp/evidence/units.ts";
import { slotResolver } from "./slots.ts";

/** A plan node, or the sink at the top of a fragment. */
interface Node {
  name: string;
  id: string | undefined;
  /** What stands in brackets after the name: a join's strategy and type, or an aggregate's phase. */
  attributes: string[];
  details: Map<string, string>;
  inputs: Node[];
}

const NODE_LINE = /^[│ ]*[└├]──(?:<\w+> )?\W*([A-Z_]+)(?: \(id=(\d+)\))?(?: \[(.*)\])?/;
const DETAIL_LINE = /^[│ ]*(\w+):[ :]*(.*)/;
const LEFT_OUT =
  "EXPLAIN ANALYZE leaves out bytes, rows scanned and resource use. For those, inspect the query's profile.";

export const isExplainAnalyze = (text: string): boolean => /^ *QueryId: /m.test(text) && /^Fragment 0 *$/m.test(text);

const clean = slotResolver();

/** Each fragment's nodes, its sink first. */
function parseFragments(lines: string[]): Node[][] {
  const fragments: Node[][] = [];
  let unfilled: Node[] = [];
  let count = 0;
  for (const line of lines) {
    const nodes = fragments.at(-1);
    const [, name, id, attributes = ""] = NODE_LINE.exec(line) ?? [];
    const [, key, value = ""] = DETAIL_LINE.exec(line) ?? [];
    if (/^Fragment \d+ *$/.test(line)) {
      checkOperatorCount(fragments.push([]));
      unfilled = [];
    } else if (nodes && name) {
      checkOperatorCount(++count);
      const node: Node = { name, id, attributes: attributes.split(", "), details: new Map(), inputs: [] };
      // Pasting changes the indentation, so the tree is read from its branches: └ marks a node's last input.
      const parent = line.includes("└") ? unfilled.pop() : unfilled.at(-1);
      parent?.inputs.push(node);
      if (!/EXCHANGE|SCAN|EMPTY/.test(name)) unfilled.push(node);
      nodes.push(node);
    } else if (key) {
      nodes?.at(-1)?.details.set(key, value.trim());
    }
  }
  return fragments;
}

/** Long lists end in "...", and part of a key would mislead. */
function listed(node: Node | undefined, key: string): string[] {
  const items = splitOutside(node?.details.get(key)?.slice(1, -1) ?? "", ", ");
  return items.includes("...") ? [] : items;
}

function toOperator(node: Node, sink: Node | undefined): Operator {
  const { name, id = "", attributes, details } = node;
  const inputs = (sink ?? node).inputs.flatMap((input) => input.id ?? []);
  const operator = namedOperator(id, name, inputs);
  const timeMs = parseMs(details.get("TotalTime")?.split(" ")[0]);
  if (timeMs !== null) operator.timeMs = timeMs;

  if (operator.kind === "join") {
    operator.strategy = attributes.map(strategyOf).find((strategy) => strategy !== "other") ?? "other";
    operator.type = joinTypeOf(attributes.find((attribute) => attribute.endsWith("JOIN")));
    operator.keys = equalities(listed(node, "EqJoinConjuncts"), clean);
  } else if (operator.kind === "aggregate") {
    operator.keys = listed(node, "GroupingExprs").map(clean);
    if (attributes.includes("serialize")) operator.phase = "partial";
    else if (attributes.includes("merge")) operator.phase = "final";
  } else if (operator.kind === "scan") {
    operator.table = details.get("Table") ?? null;
  } else if (operator.kind === "exchange") {
    const unpartitioned = attributes.includes("BROADCAST") ? "broadcast" : "gather";
    operator.distribution = distributionOf(sink?.details.get("PartitionType") ?? "", unpartitioned);
    operator.keys = listed(sink, "PartitionExprs").map(clean);
    // These are the rows received, and a broadcast row is received once by each BE.
    if (operator.distribution !== "broadcast") operator.rows = parseCount(details.get("OutputRows"));
  }
  return operator;
}

/** Reads the summary of a profile that `EXPLAIN ANALYZE` and `ANALYZE PROFILE` print. */
export function readExplainAnalyze(text: string): ProfileReading {
  if (text.split(/^ *QueryId: /m).length > 2) refuseSeveral("profile");
  const stated = (key: string) => new RegExp(`^ *${key}: (.*)`, "m").exec(text)?.[1]?.trim();
  const fragments = parseFragments(text.split("\n"));
  const sinks = new Map(fragments.map(([sink]) => [sink?.id, sink]));
  const nodes = fragments.flatMap((fragment) => fragment.slice(1));
  const operators = nodes.map((node) => toOperator(node, sinks.get(node.id)));
  const graph = byId(operators);

  const state = stated("State") ?? "Finished";
  const missing = text
    .split(/^Fragment \d+ *$/m)
    .slice(1)
    .flatMap((fragment, number) => (fragment.includes("MissingInstanceIds") ? number : []));
  const lacksInput = ({ kind, name, inputs }: Operator) =>
    kind === "join" ? inputs.length !== 2 : inputs.length === 0 && kind !== "scan" && !/EMPTY|UNION/.test(name);
  const faults: string[] = [];
  if (state !== "Finished") faults.push(unfinished(state));
  if (missing.length > 0) faults.push(unreported(missing));
  if (operators.length === 0 || operators.some(lacksInput)) faults.push(CUT_SHORT);

  return {
    version: stated("Version") ?? null,
    totalMs: parseMs(stated("TotalTime")),
    operators,
    fragments: fragments.map(([sink, ...own], number) => ({
      name: `fragment ${number}`,
      scans: own.flatMap(({ id = "" }) => (graph.get(id)?.kind === "scan" ? id : [])),
      sends: sink?.id === undefined ? [] : [sink.id],
      reported: faults.length === 0,
      tasks: null,
      cpuMs: null,
    })),
    peakMemoryBytes: null,
    spillBytes: null,
    faults,
    gaps: {
      shuffleBytes: LEFT_OUT,
      networkBytes: LEFT_OUT,
      rowsScanned: LEFT_OUT,
      cpuMs: LEFT_OUT,
      peakMemoryBytes: LEFT_OUT,
      spillBytes: LEFT_OUT,
    },
  };
}
