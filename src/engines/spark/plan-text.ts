import { onlyParentheses, splitOutermost } from "../../sql/brackets.ts";

/** An operator of a plan in Spark's "formatted" style: a tree of numbered names, then a paragraph on each number. */
export interface PlanNode {
  id: string;
  /** Its line in the tree, such as `SortMergeJoin Inner` or `Scan parquet spark_catalog.db.item`. */
  title: string;
  /** The first word of the title. */
  name: string;
  /** Its paragraph's `Label [n]: value` lines, by label. */
  details: Map<string, string>;
  /** A reused exchange is the same object wherever it is used. */
  children: PlanNode[];
  subqueries: PlanNode[];
}

/** They mark where adaptive execution paused, and do nothing themselves. */
const WRAPPER = /QueryStage$/;
const TREE_LINE = /^([ :|+-]*)(?:\* )?([^\s:|+-].*?) \((\d+|unknown)\)(?:, Statistics\(.*\))?$/;
const SECTION = /^([ :|]*)\+- == (\w+) Plan ==$/;

interface Paragraph {
  heading: string;
  details: Map<string, string>;
}

function readParagraphs(blocks: string[]): Map<string, Paragraph> {
  const paragraphs = new Map<string, Paragraph>();
  for (const block of blocks) {
    const [heading = "", ...lines] = block.split("\n");
    const id = /^\((\d+)\) /.exec(heading)?.[1];
    const entries = lines.flatMap((line): [string, string][] => {
      const [, label, value] = /^([A-Za-z ]+?)(?: \[\d+\])? ?: (.*)$/.exec(line) ?? [];
      return label && value ? [[label, value]] : [];
    });
    if (id) paragraphs.set(id, { heading, details: new Map(entries) });
  }
  return paragraphs;
}

/** Reads the trees of one plan, which share their numbers. */
class TreeReader {
  readonly nodes = new Map<string, PlanNode>();
  readonly #paragraphs: Map<string, Paragraph>;

  constructor(paragraphs: Map<string, Paragraph>) {
    this.#paragraphs = paragraphs;
  }

  /** Leaves out each "Initial Plan", which adaptive execution replaced. */
  read(lines: string[]): PlanNode | undefined {
    const path: { depth: number; node: PlanNode }[] = [];
    let root: PlanNode | undefined;
    let skippedDepth = Number.POSITIVE_INFINITY;
    let sectionDepth: number | undefined;
    for (const line of lines) {
      const [, sectionIndent, section] = SECTION.exec(line) ?? [];
      if (sectionIndent !== undefined) {
        if (sectionIndent.length > skippedDepth) continue;
        skippedDepth = section === "Initial" ? sectionIndent.length : Number.POSITIVE_INFINITY;
        sectionDepth = sectionIndent.length;
        continue;
      }
      const [, indent, title, id] = TREE_LINE.exec(line) ?? [];
      if (indent === undefined || !title || !id) throw new Error("a line of its tree is not an operator");
      if (indent.length > skippedDepth) continue;
      // An empty relation lists, without numbers, the operators that it replaced.
      skippedDepth = id === "unknown" ? indent.length : Number.POSITIVE_INFINITY;
      if (id === "unknown") continue;
      const depth = sectionDepth === undefined ? indent.length : Math.max(indent.length, sectionDepth + 1);
      sectionDepth = undefined;
      const node = this.#node(id, title);
      while ((path.at(-1)?.depth ?? -1) >= depth) path.pop();
      path.at(-1)?.node.children.push(node);
      path.push({ depth, node });
      root ??= node;
    }
    return root;
  }

  #node(id: string, title: string): PlanNode {
    const details = this.#paragraphs.get(id)?.details;
    if (!details) throw new Error(`operator ${id} is not described`);
    const node = { id, title, name: /^\w*/.exec(title)?.[0] ?? "", details, children: [], subqueries: [] };
    if (!this.nodes.has(id)) this.nodes.set(id, node);
    return node;
  }

  /** The operator that does the work that `node` stands for. */
  resolve(node: PlanNode): PlanNode {
    const reusedId = /\[Reuses operator id: (\d+)\]/.exec(this.#paragraphs.get(node.id)?.heading ?? "")?.[1];
    const target = WRAPPER.test(node.name) ? node.children[0] : this.nodes.get(reusedId ?? node.id);
    return target && target !== node ? this.resolve(target) : node;
  }
}

const KEY_LABELS = ["Left keys", "Right keys", "Keys", "Arguments"];
/** Aliases of aliases are followed this far, and not into longer expressions than this. */
const ALIAS_LIMITS = { depth: 8, length: 300 };

/** Rewrites keys in terms of stored columns, so that they can be set beside a table's bucket columns. */
function resolveAliases(nodes: PlanNode[]): void {
  const definitions = new Map<string, string>();
  for (const { details } of nodes) {
    for (const item of ["Output", "Results"].flatMap((label) => splitList(details.get(label)?.slice(1, -1) ?? ""))) {
      const [, expression, alias] = /^(.*) AS (\w+#\d+L?)$/.exec(item) ?? [];
      if (expression && alias && expression.length <= ALIAS_LIMITS.length) definitions.set(alias, expression);
    }
  }
  const resolve = (text: string, depth: number): string =>
    text.replace(/\b\w+#\d+L?/g, (alias) => {
      const expression = depth < ALIAS_LIMITS.depth && definitions.get(alias);
      const resolved = expression && resolve(expression, depth + 1);
      if (!resolved || resolved.length > ALIAS_LIMITS.length) definitions.delete(alias);
      return definitions.has(alias) && resolved ? resolved : alias;
    });
  for (const { details } of nodes) {
    for (const label of KEY_LABELS) {
      const value = details.get(label);
      if (value) details.set(label, resolve(value, 0));
    }
  }
}

/** The root of the plan that ran. Throws when the text is not a whole plan. */
export function parsePlan(text: string): PlanNode {
  const blocks = text.split(/(?:\r?\n){2,}/).map((block) => block.replaceAll("\r", "").trim());
  const reader = new TreeReader(readParagraphs(blocks));
  const [heading, ...tree] = blocks[0]?.split("\n") ?? [];
  const root = heading === "== Physical Plan ==" ? reader.read(tree) : undefined;
  if (!root) throw new Error("it does not start with a physical plan");

  for (const block of blocks) {
    const lines = block.split("\n");
    // A reused subquery has a heading and no tree.
    const start = lines.findLastIndex((line) => line.startsWith("Subquery:"));
    const hostId = /Hosting operator id = (\d+)/.exec(lines[start] ?? "")?.[1];
    const subquery = hostId && reader.read(lines.slice(start + 1));
    if (subquery) (reader.nodes.get(hostId) ?? root).subqueries.push(subquery);
  }
  resolveAliases([...reader.nodes.values()]);
  for (const node of reader.nodes.values()) {
    node.children = node.children.map((child) => reader.resolve(child));
    node.subqueries = node.subqueries.map((subquery) => reader.resolve(subquery));
  }
  return root;
}

/** Each operator once, parents first. */
export function planNodes(root: PlanNode): PlanNode[] {
  const seen = new Set([root]);
  for (const node of seen) for (const input of [...node.children, ...node.subqueries]) seen.add(input);
  return [...seen];
}

/** The items of `a#1, f(b#2, 3)`, without Spark's expression ids. */
export function expressions(list: string): string[] {
  return splitList(list.replace(/#\d+L?/g, ""));
}

/** Spark prints literals without quotes, so other brackets may stand unpaired. */
function splitList(list: string): string[] {
  const items = splitOutermost(list.split(/(, |[()])/), onlyParentheses, (piece) => piece === ", ");
  return items.map((pieces) => pieces.join("")).filter(Boolean);
}
