import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { type BucketRequest, divideBySize, partitionBytes, type RuleAnswer } from "./bucket-request.ts";
import { formatFigure, formatSize, GB } from "./sizes.ts";

/** The advice is 1 to 10 GB a tablet, and new buckets before 5 to 10 GB. The low ends leave room to grow. */
const TARGET_BYTES = GB;
const LARGEST_BYTES = 5 * GB;
const VALUES_PER_NODE = 1000;
const ASSUMED_NODES = 3;

/** The count that the sizes ask for, and the least that keeps the largest table's tablets in bounds. */
function byTabletSize(request: BucketRequest, steps: string[]): { wanted: number; least: number } {
  const { tables, compression, targetBytes = TARGET_BYTES } = request;
  if (tables.length === 0) {
    steps.push("Tablet size: not applied without --raw-size.");
    return { wanted: 1, least: 1 };
  }
  const counts = divideBySize(request, targetBytes).map(({ quotient, division }) => {
    const count = Math.max(1, Math.floor(quotient));
    steps.push(`${division} = ${formatFigure(quotient)}, so ${plural(count, "tablet")}.`);
    return count;
  });
  const limit = Math.max(LARGEST_BYTES, targetBytes);
  const least = Math.ceil(Math.max(...tables.map((table) => partitionBytes(table, compression))) / limit);
  const smallest = Math.min(...counts);
  if (tables.length > 1) steps.push(`Joined tables share the smallest count, to keep tablets few: ${smallest}.`);
  if (least > smallest)
    steps.push(`No tablet should be larger than ${formatSize(limit)}, which needs ${plural(least, "bucket")}.`);
  return { wanted: Math.max(smallest, least), least };
}

function byCardinality(count: number, distinct: number | undefined, nodes: number, steps: string[]): number {
  const advised = VALUES_PER_NODE * nodes;
  const rule = `Cardinality: the key should have ${formatFigure(VALUES_PER_NODE)} × ${plural(nodes, "node")} = ${formatFigure(advised)} distinct values`;
  if (distinct === undefined) {
    steps.push(`${rule}; not checked without --distinct.`);
    return count;
  }
  const outcome = distinct >= advised ? "" : " Choose another key, add a column to it, or use random buckets.";
  steps.push(`${rule}, and has ${outcome ? "only " : ""}${formatFigure(distinct)}.${outcome}`);
  if (distinct >= count) return count;
  const capped = distinct < nodes ? distinct : distinct - (distinct % nodes);
  steps.push(`More buckets than values would stay empty, so ${capped}.`);
  return capped;
}

/** Large tablets, as many on every node. */
export function starrocksRule(request: BucketRequest): RuleAnswer & { nodes: number } {
  if (request.disks !== undefined) {
    throw new InputError("The starrocks rule does not count disks. Give --nodes and --raw-size, or --rule argodb.");
  }
  if (request.tables.length === 0 && request.nodes === undefined) {
    throw new InputError(
      "The starrocks rule needs a size or a node count. Give --raw-size 38.1GB, --nodes 3, or both.",
    );
  }
  const { nodes = ASSUMED_NODES } = request;
  const steps = request.nodes === undefined ? [`Without --nodes, ${nodes} nodes are assumed.`] : [];
  const { wanted, least } = byTabletSize(request, steps);

  const parallel = Math.max(wanted, nodes);
  steps.push(`Parallelism: at least one tablet of a partition on each of ${plural(nodes, "node")}, so ${parallel}.`);

  const below = parallel - (parallel % nodes);
  const balanced = below >= least ? below : below + nodes;
  if (balanced !== parallel) {
    steps.push(`Balance: ${balanced < parallel ? "down" : "up"} to a multiple of ${nodes}, ${balanced}.`);
  }
  return { buckets: byCardinality(balanced, request.distinct, nodes, steps), steps, nodes };
}
