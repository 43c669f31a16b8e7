import type { Graph } from "@viz-js/viz";
import { formatBytes, formatCount } from "../../common/format.ts";
import { type Operator, type Scan, SHUFFLE_KINDS } from "../../engines/facts.ts";
import { html } from "../html/markup.ts";

const LINE_LENGTH = 36;
const MOST_KEYS = 3;

/** One box of a drawn plan. */
export interface Step {
  role: Operator["kind"] | "shuffle";
  /** The first is its title. */
  lines: string[];
  /** Positions of the steps that feed it. */
  inputs: number[];
}

const rowsText = (rows: number | null) => (rows === null ? "" : `${formatCount(rows)} rows`);

function keyLines(keys: string[]): string[] {
  if (keys.length <= MOST_KEYS) return keys;
  return [...keys.slice(0, MOST_KEYS - 1), `and ${keys.length - MOST_KEYS + 1} more`];
}

/** As in "4 of 21 partitions", for what a scan does not read in full. */
export function prunedTexts(scan: Scan): string[] {
  return (["partitions", "tablets"] as const).flatMap((unit) => {
    const [selected = 0, total = 0] = scan[unit] ?? [];
    return selected < total ? `${selected} of ${total} ${unit}` : [];
  });
}

function linesOf(operator: Operator): string[] {
  switch (operator.kind) {
    case "scan":
      return [operator.table ?? operator.name, rowsText(operator.rows), ...prunedTexts(operator)];
    case "join":
      return [
        operator.strategy === "other" ? "join" : `${operator.strategy} join`,
        ...keyLines(operator.keys.map((sides) => sides.join(" = "))),
      ];
    case "aggregate":
      return [operator.phase === "complete" ? "aggregate" : `${operator.phase} aggregate`, ...keyLines(operator.keys)];
    case "exchange": {
      const { distribution, bytes, rows, keys } = operator;
      const kind = distribution === "other" ? "exchange" : distribution;
      const title = SHUFFLE_KINDS.includes(distribution) ? `${kind} shuffle` : kind;
      if (bytes === null) return [title, "bytes unknown", rowsText(rows), ...keyLines(keys)];
      return [`${title} ${formatBytes(bytes)}`, rowsText(rows), ...keyLines(keys)];
    }
    case "other":
      return [operator.name];
  }
}

/** The plan without the operators that only carry rows from one input onwards. */
export function stepsOf(operators: readonly Operator[]): Step[] {
  const byId = new Map(operators.map((operator) => [operator.id, operator]));
  const carries = ({ kind, inputs }: Operator) => kind === "other" && inputs.length === 1;
  const kept = operators.filter((operator) => !carries(operator));
  const positions = new Map(kept.map(({ id }, position) => [id, position]));
  const source = (id: string): number[] => {
    // A set visits each once, even if the evidence holds a loop.
    const path = new Set([id]);
    for (const each of path) {
      const position = positions.get(each);
      if (position !== undefined) return [position];
      for (const input of byId.get(each)?.inputs ?? []) path.add(input);
    }
    return [];
  };
  return kept.map((operator) => ({
    role: operator.kind === "exchange" && SHUFFLE_KINDS.includes(operator.distribution) ? "shuffle" : operator.kind,
    lines: linesOf(operator).filter(Boolean),
    inputs: operator.inputs.flatMap(source),
  }));
}

/** Graphviz reads a label as XML, which has no control characters, and then expands its backslashes. */
export function labelText(line: string): string {
  const characters = [...line.replace(/[\p{C}\s]+/gu, " ")];
  const clipped = characters.length > LINE_LENGTH ? [...characters.slice(0, LINE_LENGTH - 1), "…"] : characters;
  return clipped.join("").replaceAll("\\", "\\\\");
}

const FRAMES: Partial<Record<Step["role"], string>> = { scan: "solid", exchange: "rounded,dashed" };

function nodeAttributes({ role, lines }: Step) {
  const [title, ...rest] = lines.map(labelText);
  return {
    class: role,
    label: { html: html`<b>${title || " "}</b>${rest.map((line) => html`<br/>${line}`)}`.toString() },
    style: FRAMES[role] ?? "rounded",
    penwidth: role === "shuffle" ? 2.5 : 1,
  };
}

export function planGraph(steps: Step[]): Graph {
  return {
    graphAttributes: { bgcolor: "transparent", nodesep: 0.12, ranksep: 0.2, ordering: "out" },
    nodeAttributes: { shape: "box", fontname: "Helvetica", fontsize: 12, height: 0.3, margin: "0.1,0.07" },
    edgeAttributes: { dir: "back", arrowsize: 0.5 },
    nodes: steps.map((step, position) => ({ name: `n${position}`, attributes: nodeAttributes(step) })),
    edges: steps.flatMap(({ inputs }, position) =>
      inputs.map((input) => ({ tail: `n${position}`, head: `n${input}` })),
    ),
  };
}
