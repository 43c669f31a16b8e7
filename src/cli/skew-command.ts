import { type Command, InvalidArgumentError, Option } from "commander";
import { RETAIL_TABLES } from "../../datagen/schema.ts";
import { MAX_BUCKETS } from "../advisor/buckets/question.ts";
import type { SkewSourceRequest } from "../advisor/skew/skew-source.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { bucketingOf } from "./bucketing.ts";
import { type Context, printResult } from "./context.ts";
import { skewOption } from "./generate-command.ts";
import { command, repeatable, scaleOption, seedOption, wholeNumber } from "./options.ts";

interface SkewOptions extends Pick<SkewSourceRequest, "table" | "scale" | "seed" | "skew" | "key"> {
  buckets: number;
  engine: string;
  type?: Record<string, string>;
  json?: boolean;
}

function addType(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, column, type] = text.match(/^(.+)=([^=]+)$/) ?? [];
  if (!column || !type) throw new InvalidArgumentError("Write COLUMN=TYPE, such as user_id=INTEGER.");
  return { ...earlier, [column.trim()]: type.trim() };
}

function checkSource(patterns: string[], skew: Command): void {
  const given = ["table", "scale", "seed", "skew"].find((name) => skew.getOptionValueSource(name) === "cli");
  if (patterns.length > 0 && given) {
    throw new InputError(`--${given} is for a generated table, and files are given. Remove one or the other.`);
  }
  if (patterns.length === 0 && given !== "table") {
    throw new InputError("Name the data: a file, a glob, or a generated table, as in --table store_sales.");
  }
}

async function skewAction(context: Context, patterns: string[], options: SkewOptions): Promise<void> {
  const { judgeSkew } = await import("../advisor/skew/judge-skew.ts");
  const { measureSkew } = await import("../advisor/skew/measure-skew.ts");
  const { openSkewSource } = await import("../advisor/skew/skew-source.ts");
  const { skewText } = await import("../report/skew.ts");
  const { createProgress } = await import("./progress.ts");
  const { engine, hash } = await bucketingOf(options.engine);
  const { buckets } = options;
  const progress = createProgress(context);

  const request = { ...options, patterns, types: options.type, cacheFolder: cacheFolder(context.env) };
  const { description, key, groups } = await progress.step("Open the data", (update) =>
    openSkewSource(request, { signal: context.signal, update }),
  );
  const skew = await progress.step("Count and hash the key", () => measureSkew(groups, { key, buckets, hash }));
  const result = { source: description, engine, hash: hash.name, key, buckets, ...judgeSkew(skew), ...skew };
  printResult(context, options, result, () => skewText(result));
}

export function skewCommand(context: Context): Command {
  return command(
    "skew",
    "show how a key would spread over buckets, by the engine's own hash",
    "orders.parquet --key customer_id --buckets 12 --engine starrocks",
  )
    .argument("[FILE...]", "Parquet, CSV or TSV files of one table, or a glob")
    .requiredOption("--key <A,B>", "the bucket columns, in order", repeatable)
    .requiredOption("--buckets <N>", "the bucket count", wholeNumber(1, MAX_BUCKETS))
    .requiredOption("--engine <NAME>", "whose hash to use; it need not be installed")
    .option("--type <COLUMN=TYPE>", "a column's type in your table; repeatable", addType)
    .addOption(new Option("--table <NAME>", "a generated table, in place of files").choices(Object.keys(RETAIL_TABLES)))
    .addOption(scaleOption())
    .addOption(seedOption())
    .addOption(skewOption())
    .action((patterns, options, skew) => {
      checkSource(patterns, skew);
      return skewAction(context, patterns, options);
    });
}
