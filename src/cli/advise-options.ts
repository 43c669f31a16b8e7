import { type Command, InvalidArgumentError } from "commander";
import type { RetailSpec } from "../../datagen/spec.ts";
import { MAX_ROUNDS } from "../analysis/verdict.ts";
import { parseSize } from "../buckets/sizes.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import type { Encoding } from "../dataset/table-options.ts";
import {
  command,
  encodingOption,
  imageOption,
  positiveNumber,
  repeatable,
  scaleOption,
  seedOption,
  skewOption,
  wholeNumber,
} from "./options.ts";

export interface AdviseOptions extends RetailSpec {
  data?: string;
  encoding?: Encoding;
  url?: string;
  database?: string;
  resourceGroup?: string;
  yes?: boolean;
  scenario?: string;
  ddl?: string[];
  stats?: string;
  engine?: string;
  nodes?: number;
  cores?: number;
  containers?: boolean;
  image?: string[];
  out?: string;
  minEdge?: number;
  payback: number;
  timeLimit: number;
  whatIf: boolean;
  verify?: boolean;
  rounds?: number;
  timeout: number;
  rivals?: boolean;
  json?: boolean;
}

type Name = keyof AdviseOptions;

const ONE_SOURCE = "The tables must come from one source.";

const CONFLICTS: [Name, Name[], why: string][] = [
  ["data", ["url", "scenario", "stats", "scale", "seed", "skew"], ONE_SOURCE],
  ["stats", ["url", "scenario", "scale", "seed", "skew"], ONE_SOURCE],
  ["ddl", ["url", "scenario", "scale", "seed", "skew"], ONE_SOURCE],
  ["scenario", ["skew", "database"], "A scenario describes its own data."],
  ["url", ["containers", "image"], "--url uses a running cluster, so no containers are started."],
  ["stats", ["verify", "containers", "image"], "Statistics hold no rows to run queries on."],
];
/** A scenario may send generated data to the user's cluster. Without one, the cluster's tables are the source. */
const WITHOUT_SCENARIO: typeof CONFLICTS = [["url", ["scale", "seed", "skew"], ONE_SOURCE]];

const NEEDS: [Name, Name[]][] = [
  ["encoding", ["data"]],
  ["database", ["url"]],
  ["resourceGroup", ["url"]],
  ["stats", ["ddl"]],
  ["ddl", ["stats", "data"]],
  ["rounds", ["verify"]],
  ["timeout", ["verify"]],
];

const flag = (name: Name) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function checkAdviseOptions(advise: Command): void {
  const given = (name: Name) => advise.getOptionValueSource(name) === "cli";
  for (const [name, others, why] of [...CONFLICTS, ...(given("scenario") ? [] : WITHOUT_SCENARIO)]) {
    const other = given(name) && others.find(given);
    if (other) throw new InputError(`${flag(name)} and ${flag(other)} do not go together. ${why} Remove one.`);
  }
  for (const [name, others] of NEEDS) {
    if (!given(name) || others.some(given)) continue;
    throw new InputError(`${flag(name)} needs ${formatList(others.map(flag), "disjunction")}. Add that, or remove it.`);
  }
}

/** Commander would keep the last of several. */
function once(text: string, earlier?: string): string {
  if (earlier === undefined) return text;
  throw new InvalidArgumentError("It is given twice. Give it once.");
}

export function adviseOptions(): Command {
  return command(
    "advise",
    "choose keys, buckets, partitions and sort keys for a workload",
    "examples/retail-workload --engine starrocks",
  )
    .argument("<WORKLOAD...>", ".sql files, audit logs, CSV exports of an audit table, or folders of them")
    .optionsGroup("Tables (default: the generated retail ones):")
    .option("--data <DIR>", "a file or folder per table", once)
    .addOption(encodingOption("the encoding of the text files in --data (default: latin-1 for .dat, otherwise utf-8)"))
    .option("--ddl <FILE>", "CREATE TABLE statements, with --stats or --data; repeatable", repeatable)
    .option("--stats <FILE>", "row counts and distinct values, when the data cannot leave the warehouse", once)
    .option("--scenario <SCENARIO>", "the dataset of a shipped scenario or a scenario file", once)
    .option("--url <URL>", "the tables on your own cluster. Its password is LAYOUTBENCH_PASSWORD")
    .option("--database <NAME>", "with --url: the database of tables that are named without one")
    .option("--resource-group <NAME>", "with --url: the resource group, workload group or pool to work in")
    .option("--yes", "do not ask before using your own cluster")
    .addOption(scaleOption())
    .addOption(seedOption())
    .addOption(skewOption())
    .optionsGroup("Engine:")
    .option("--engine <NAME[@VERSION]>", "the engine to advise for; it need not be installed", once)
    .option(
      "--nodes <N>",
      "data nodes in the cluster (default: those of --url, or the engine's usual count)",
      wholeNumber(1, 10_000),
    )
    .option(
      "--cores <N>",
      "cores in the whole cluster (default: those of --url, 8 a node with --stats, or this machine's)",
      wholeNumber(1, 1e6),
    )
    .option("--containers", "run in containers, for an engine that can also run without")
    .addOption(imageOption("be=my/be:1"))
    .option("--no-what-if", "do not ask the engine's optimiser whether it would use the advised keys")
    .optionsGroup("Verification:")
    .option(
      "--verify",
      "run the workload under the current layout and the advised one, and compare with the prediction",
    )
    .option("--rivals", "add two naive baselines to the scenario: hash on the first column, and on the most joined one")
    .option("--rounds <N>", "with --verify: timed rounds; 0 measures only bytes", wholeNumber(0, MAX_ROUNDS))
    .option("--timeout <SECONDS>", "with --verify: cancel a query after this long", positiveNumber, 600)
    .optionsGroup("Options:")
    .option(
      "--payback <DAYS>",
      "advise a change only if its saving repays the time to rewrite the table within this many days",
      wholeNumber(1, 36_500),
      30,
    )
    .option("--out <DIR>", "where to write the advice (default: a new folder under results/)")
    .option(
      "--min-edge <SIZE>",
      "hide smaller edges of the shuffle graph (default: 0.5% of all exchanged bytes)",
      (text) => (text === "0" ? 0 : parseSize(text, 1000)),
    )
    .option(
      "--time-limit <SECONDS>",
      "stop the search after this long, and take the best layout found",
      positiveNumber,
      20,
    );
}
