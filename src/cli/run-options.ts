import { type Command, InvalidArgumentError } from "commander";
import { MAX_ROUNDS } from "../analysis/verdict.ts";
import { formatLinkRate, parseLinkRate } from "../cluster/link-rate.ts";
import { thresholdOption } from "./gate-options.ts";
import {
  command,
  encodingOption,
  imageOption,
  layoutOption,
  nodesOption,
  oneOrList,
  outOption,
  positiveNumber,
  projectOption,
  repeatable,
  seedOption,
  timeoutOption,
  UNLIMITED,
  wholeNumber,
} from "./options.ts";

function share(text: string): number {
  if (Number(text) >= 0.000001 && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Give a share from 0.000001 to 1, such as 0.01 for 1%.");
}

const linkRate = (text: string): string =>
  text.toLowerCase() === UNLIMITED ? UNLIMITED : formatLinkRate(parseLinkRate(text));

export function runOptions(): Command {
  return command(
    "run",
    "load the data under each layout, check the answers, time the queries and report",
    "return-rate --scale 10",
  )
    .argument("[SCENARIO...]", "a shipped scenario's name or a path (default: return-rate)")
    .option(
      "--scale <S>",
      "data size; 1 is 2.9 million sales rows. A list such as 1,3,10 measures each",
      oneOrList(positiveNumber),
      1,
    )
    .option(
      "--sample <SHARE>",
      "for your own data: keep the rows of this share of the join keys, such as 0.01. A list measures each",
      oneOrList(share),
    )
    .addOption(projectOption())
    .option("--data <DIR>", "official TPC-DS files (.dat or Parquet) in place of generated data")
    .addOption(encodingOption("the encoding of the text files in --data (default: latin-1 for .dat, otherwise utf-8)"))
    .option(
      "--engine <NAME[@VERSION][,SETTING=VALUE…]>",
      "the engine to run on; repeatable (default: the first engine that can run here)",
      repeatable,
    )
    .addOption(nodesOption("data nodes to start (default: the engine's own)"))
    .option("--containers", "run in containers, for an engine that can also run without")
    .option(
      "--network <RATE>",
      "in containers: limit each data node's link while timing, such as 1Gbit. A list such as unlimited,1Gbit measures each",
      oneOrList(linkRate),
    )
    .addOption(imageOption("be=my/be:1"))
    .option(
      "--url <URL>",
      "your own cluster, such as starrocks://user@host:9030; repeatable. Its password is LAYOUTBENCH_PASSWORD",
      repeatable,
    )
    .option("--resource-group <NAME>", "on your own cluster: the resource group, workload group or pool to run in")
    .option("--yes", "do not ask before using your own cluster")
    .option("--keep", "leave the cluster and the loaded layouts, and print how to connect")
    .addOption(layoutOption())
    .option("--query <NAME>", "only this query; repeatable", repeatable)
    .option(
      "--rounds <N>",
      "timed rounds (default: a multiple of the layout count, at least 12); 0 collects only bytes and plans",
      wholeNumber(0, MAX_ROUNDS),
    )
    .option("--concurrency <N>", "also measure QPS and tail latency with N concurrent clients", wholeNumber(1, 256))
    .option(
      "--fail-on-regression",
      "exit with 1 if a later engine is worse than the first, and with 3 if noise could explain a large slowdown",
    )
    .addOption(thresholdOption())
    .addOption(seedOption())
    .addOption(timeoutOption("a query"))
    .addOption(outOption())
    .option("--resume <RUN>", "continue a run that was interrupted or killed");
}
