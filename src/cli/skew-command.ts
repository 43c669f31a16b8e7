import { type Command, InvalidArgumentError } from "commander";
import { TABLE_NAMES } from "../../datagen/schema.ts";
import { MAX_BUCKETS } from "../buckets/bucket-request.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { suggest } from "../common/suggest.ts";
import type { SkewSourceRequest } from "../skew/skew-source.ts";
import { bucketingOf } from "./bucketing.ts";
import { type Context, printResult } from "./context.ts";
import { orShippedExample } from "./examples.ts";
import { command, repeatable, scaleOption, seedOption, skewOption, wholeNumber } from "./options.ts";

interface SkewOptions extends Pick<SkewSourceRequest, "table" | "scale" | "seed" | "skew" | "key"> {
  buckets: number;
  engine?: string;
  url?: string;
  resourceGroup?: string;
  type?: Record<string, string>;
  json?: boolean;
}

function addType(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, column, type] = text.match(/^(.+)=([^=]+)$/) ?? [];
  if (!column || !type) throw new InvalidArgumentError("Write COLUMN=TYPE, such as user_id=INTEGER.");
  return { ...earlier, [column.trim()]: type.trim() };
}

function checkSource(patterns: string[], skew: Command): void {
  const { url, table, resourceGroup } = skew.opts<SkewOptions>();
  const firstGiven = (...names: string[]) => names.find((name) => skew.getOptionValueSource(name) === "cli");
  if (url !== undefined) {
    if (table !== undefined && patterns.length === 0 && !firstGiven("scale", "seed", "skew")) return;
    throw new InputError(
      "--url counts a table on your cluster. Give --table DB.TABLE, and no file, --scale, --seed or --skew.",
    );
  }
  if (resourceGroup !== undefined)
    throw new InputError("--resource-group applies to your own cluster. Add --url, or remove it.");
  const given = firstGiven("table", "scale", "seed", "skew");
  if (patterns.length > 0 && given) {
    throw new InputError(`--${given} is for a generated table, and files are given. Remove one or the other.`);
  }
  if (patterns.length === 0 && given !== "table") {
    throw new InputError("Name the data: a file, a glob, or a generated table, as in --table store_sales.");
  }
  if (table !== undefined && !TABLE_NAMES.some((name) => name === table)) {
    const hint = suggest(table, TABLE_NAMES);
    throw new InputError(`There is no generated table "${table}". ${hint} For a table on your cluster, add --url.`);
  }
}

async function skewAction(context: Context, patterns: string[], options: SkewOptions): Promise<void> {
  const { judgeSkew } = await import("../skew/judge-skew.ts");
  const { measureSkew } = await import("../skew/measure-skew.ts");
  const { openSkewSource } = await import("../skew/skew-source.ts");
  const { skewText } = await import("../skew/skew-text.ts");
  const { createProgress } = await import("./progress.ts");
  const { engineForUrl } = await import("../engines/choose-engine.ts");
  const { buckets, url, table = "", type: types } = options;
  const name = url === undefined ? options.engine : engineForUrl(url, options.engine).name;
  if (name === undefined) throw new InputError("Each engine has its own hash. Name one, as in --engine starrocks.");
  const { engine, hash } = await bucketingOf(name);
  const progress = createProgress(context);

  async function inFiles() {
    const request = { ...options, patterns, types, cacheFolder: cacheFolder(context.env) };
    const { description, key, notes, groups } = await progress.step("Open the data", (update) =>
      openSkewSource(request, { signal: context.signal, update }),
    );
    for (const note of notes) progress.notice(note);
    const skew = await progress.step("Count and hash the key", () => measureSkew(groups, { key, buckets, hash }));
    return { description, key, skew };
  }
  async function onServer(url: string) {
    const { measureServerSkew } = await import("../skew/server-skew.ts");
    const { serverAccess } = await import("./server-access.ts");
    using access = serverAccess(context, { names: [options.engine ?? engine], urls: [url] }, options.resourceGroup);
    const server = await access.open();
    const request = { table, key: options.key, types, buckets, hash };
    return await progress.step("Count the key on the server", () => measureServerSkew(server, request));
  }

  const { description, key, skew } = await (url === undefined ? inFiles() : onServer(url));
  const result = { source: description, engine, hash: hash.name, key, buckets, ...judgeSkew(skew), ...skew };
  printResult(context, options, result, () => skewText(result));
}

export function skewCommand(context: Context): Command {
  return command(
    "skew",
    "show how a key distributes rows over buckets, using the engine's own hash",
    "examples/shop/orders.csv --key customer_id --buckets 12 --engine starrocks",
  )
    .argument("[FILE...]", "Parquet, CSV or TSV files of one table, or a glob")
    .requiredOption("--key <A,B>", "the distribution columns, in order", repeatable)
    .requiredOption("--buckets <N>", "the bucket count", wholeNumber(1, MAX_BUCKETS))
    .option("--engine <NAME>", "use this engine's hash; it need not be installed (default: the engine at --url)")
    .option("--type <COLUMN=TYPE>", "a column's type in your table; repeatable", addType)
    .option("--table <NAME>", "in place of files: a generated table, or with --url one of yours, as DB.TABLE")
    .option("--url <URL>", "your own cluster, which does the counting. Its password is LAYOUTBENCH_PASSWORD")
    .option("--resource-group <NAME>", "with --url: the resource group, workload group or pool to count in")
    .addOption(scaleOption())
    .addOption(seedOption())
    .addOption(skewOption())
    .action((patterns, options, skew) => {
      checkSource(patterns, skew);
      return skewAction(context, patterns.map(orShippedExample), options);
    });
}
