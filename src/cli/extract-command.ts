import { type Command, Option } from "commander";
import { MAX_ROUNDS } from "../analysis/verdict.ts";
import { DEFAULT_DATA, MAX_ROWS, MIN_ROWS } from "../extract/data/spec.ts";
import { DEFAULT_TUNING } from "../extract/strategies/strategy.ts";
import type { Context } from "./context.ts";
import {
  command,
  imageOption,
  outOption,
  positiveNumber,
  repeatable,
  seedOption,
  timeoutOption,
  wholeNumber,
} from "./options.ts";

/** Two whole blocks of the schedule for five variants, and enough for a verdict on every pair. */
const DEFAULT_ROUNDS = 10;

export function extractCommand(context: Context): Command {
  const { workers, batchSize, taskSize } = DEFAULT_TUNING;
  return command(
    "extract",
    "time ways to fetch all rows of one group from a sharded table, and compare shard keys",
    "--engine postgres --rows 200000",
  )
    .option(
      "--engine <NAME[@VERSION]>",
      "mariadb, mysql or postgres; repeatable (default: the first that can run here)",
      repeatable,
    )
    .option(
      "--url <URL>",
      "your own server, such as postgres://user@host:5432; repeatable. Its password is LAYOUTBENCH_PASSWORD",
      repeatable,
    )
    .option("--yes", "do not ask before using your own server")
    .option("--containers", "run the server in a container")
    .addOption(imageOption("my/postgres:17"))
    .option("--keep", "leave the server and the loaded tables, and print how to connect")
    .option(
      "--rows <N>",
      "rows to generate; each is the enrolment of an item in a promotion",
      wholeNumber(MIN_ROWS, MAX_ROWS),
      DEFAULT_DATA.rows,
    )
    .addOption(
      new Option("--scale <S>", "the row count, as a multiple of the default")
        .argParser(positiveNumber)
        .conflicts("rows"),
    )
    .option("--workers <N>", "workers, each with one connection", wholeNumber(1, 64), workers)
    .option("--batch <N>", "the most rows that one statement fetches", wholeNumber(1, 100_000), batchSize)
    .option(
      "--task-size <N>",
      "ids per task; a strategy with dynamic tasks starts at this size",
      wholeNumber(1, 1e9),
      taskSize,
    )
    .option("--strategy <NAME>", "only this strategy and the plain SELECT; repeatable", repeatable)
    .option("--group <NAME>", "only this group of rows, such as one seller's; repeatable", repeatable)
    .option(
      "--rounds <N>",
      "timed rounds; 0 only checks answers and counts the work",
      wholeNumber(0, MAX_ROUNDS),
      DEFAULT_ROUNDS,
    )
    .addOption(seedOption("strategies"))
    .addOption(timeoutOption("a fetch"))
    .addOption(outOption())
    .action(async (options) => (await import("./extract-action.ts")).extractAction(context, options));
}
