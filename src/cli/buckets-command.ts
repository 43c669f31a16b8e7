import { type Command, InvalidArgumentError, Option } from "commander";
import { MAX_BUCKETS, type TableSize } from "../buckets/bucket-request.ts";
import { parseSize, splitSizes } from "../buckets/sizes.ts";
import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { BUCKET_RULES, type BucketRule } from "../engines/bucket-hash.ts";
import { bucketingOf } from "./bucketing.ts";
import { type Context, printResult } from "./context.ts";
import { command, positiveNumber, wholeNumber } from "./options.ts";

interface Partitions {
  count: number;
  /** How many sizes were typed before it. */
  after: number;
}

interface BucketsOptions {
  rule?: BucketRule;
  engine?: string;
  rawSize?: string[];
  partitions?: Partitions[];
  compression: number;
  targetSize?: string[];
  disks?: number;
  nodes?: number;
  distinct?: number;
  buckets?: number;
  json?: boolean;
}

const MAX_MACHINES = 10_000;

const sizesIn = (words?: string[]) => (words ? splitSizes(words) : []);

/** Counts pair with sizes in order. Sizes typed after the last count are of tables without partitions. */
function tablesOf({ rawSize, partitions = [] }: BucketsOptions): TableSize[] {
  const sizes = sizesIn(rawSize).map((size) => parseSize(size));
  if (partitions.length !== sizes.length && partitions.length !== (partitions.at(-1)?.after ?? 0)) {
    throw new InputError(
      `Cannot pair ${plural(partitions.length, "partition count")} with ${plural(sizes.length, "size")}. Give one for each, as in --raw-size 38.1GB 3.2GB --partitions 20 1.`,
    );
  }
  return sizes.map((rawBytes, index) => ({ rawBytes, partitions: partitions[index]?.count ?? 1 }));
}

async function ruleOf({ rule, engine, disks }: BucketsOptions): Promise<BucketRule> {
  const enginesRule = engine === undefined ? undefined : (await bucketingOf(engine)).rule;
  const chosen = rule ?? enginesRule ?? (disks === undefined ? undefined : "argodb");
  if (chosen) return chosen;
  throw new InputError(
    "Engines size buckets by very different rules. Name your --engine, or give --rule argodb or starrocks.",
  );
}

async function bucketsAction(context: Context, options: BucketsOptions): Promise<void> {
  const { adviseBuckets } = await import("../buckets/bucket-count.ts");
  const { bucketsText } = await import("../buckets/buckets-text.ts");
  const { compression, disks, nodes, distinct, targetSize } = options;
  const targetBytes = targetSize && parseSize(targetSize.join(" "));
  const request = { tables: tablesOf(options), compression, targetBytes, disks, nodes, distinct };
  const advice = adviseBuckets(await ruleOf(options), request, options.buckets);
  printResult(context, options, advice, () => bucketsText(advice));
}

function compressionRatio(text: string): number {
  if (positiveNumber(text) < 1)
    throw new InvalidArgumentError("Give the raw size divided by the stored size: 1 or more, such as 3.");
  return Number(text);
}

export function bucketsCommand(context: Context): Command {
  const example = "--rule argodb --raw-size 38.1GB --partitions 20";
  const buckets = command("buckets", "choose a bucket count from sizes and cluster shape", example);
  const addPartitions = (text: string, earlier: Partitions[] = []) => [
    ...earlier,
    { count: wholeNumber(1, 1_000_000)(text), after: sizesIn(buckets.opts<BucketsOptions>().rawSize).length },
  ];
  return buckets
    .addOption(new Option("--rule <RULE>", "the method (default: the engine's)").choices(BUCKET_RULES))
    .option("--engine <NAME>", "use this engine's rule")
    .option(
      "--raw-size <SIZE...>",
      "each table's size as uncompressed text, such as 38.1GB; several tables share one count",
    )
    .option("--partitions <N...>", "each table's partitions (default: 1)", addPartitions)
    .option("--compression <RATIO>", "raw size divided by stored size", compressionRatio, 3)
    .option("--target-size <SIZE...>", "stored size of a bucket (default: 50MB for argodb, 1GB for starrocks)")
    .option("--disks <N>", "data disks in the cluster, for argodb", wholeNumber(1, MAX_MACHINES))
    .option("--nodes <N>", "data nodes in the cluster", wholeNumber(1, MAX_MACHINES))
    .option(
      "--distinct <N>",
      "the number of distinct values of the distribution key",
      wholeNumber(1, Number.MAX_SAFE_INTEGER),
    )
    .option("--buckets <N>", "your own bucket count, to compare with the rule's", wholeNumber(1, MAX_BUCKETS))
    .action((options) => bucketsAction(context, options));
}
